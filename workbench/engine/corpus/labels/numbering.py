"""Class ids. A corpus, a model and each of the model's tasks number only the classes that they have."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.corpus.labels.sense_table import ClassTable, SenseTable

NO_CLASS = -1


class ClassMap:
    """From the numbering of some classes to that of a wider list, which has them all."""

    def __init__(self, own: Sequence[str], wider: Sequence[str]) -> None:
        id_of = {name: index for index, name in enumerate(wider)}
        # NO_CLASS indexes the last entry, and so maps to itself.
        self._ids = np.array([*(id_of[name] for name in own), NO_CLASS], dtype=np.int32)
        self._width = len(wider)

    @property
    def ids(self) -> Array:
        """Each of the own classes' id in the wider list."""
        return self._ids[:-1]

    def widen_ids(self, ids: Array) -> Array:
        return self._ids[ids]

    def widen_table(self, table: ClassTable, fill: float) -> ClassTable:
        """As `widen_columns`. A table by target word has its own value for the other classes."""
        if isinstance(table, SenseTable):
            return SenseTable(table.values, self._ids[table.ids], self._width)
        return self.widen_columns(table, fill)

    def widen_columns(self, table: Array, fill: float) -> Array:
        """Rows by own classes as rows by all classes, with `fill` for the others."""
        wide = np.full((len(table), self._width), fill, dtype=table.dtype)
        wide[:, self.ids] = table
        return wide


def strata_of(y: Array) -> Array:
    """One id for each row. Of several labels it is the rarest, and having none comes last."""
    if y.ndim == 1:
        return y
    by_size = np.argsort(y.sum(axis=0), kind="stable")
    return np.where(y.any(axis=1), by_size[y[:, by_size].argmax(axis=1)], y.shape[1]).astype(np.int32)
