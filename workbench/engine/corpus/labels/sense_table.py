"""Scores by row and class, for a corpus in which each target word has classes of its own.

SemCor has 33,000 senses, but one use of a word can have only that word's few. So a row stores only those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from workbench.engine.base.arrays import Array

_NONE = -1


@dataclass(frozen=True, eq=False)
class SenseTable:
    """It is indexed like an array of rows by classes, and `np.asarray` makes that array.

    A row's `values` belong to the classes in its `ids`. The rest of the row, which always includes its last
    place, has the id -1 and the value of every other class.
    """

    values: Array
    ids: Array
    classes: int

    @classmethod
    def empty(cls, rows: int, most_senses: int, classes: int) -> "SenseTable":
        shape = rows, most_senses + 1
        return cls(np.full(shape, -np.inf), np.full(shape, _NONE, np.int32), classes)

    def put(self, rows: Array, ids: Array, values: Array) -> None:
        """Fill in some rows of one word, whose senses are `ids`."""
        self.values[rows, : len(ids)], self.ids[rows, : len(ids)] = values, ids

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.classes

    def astype(self, dtype: Any) -> "SenseTable":
        return replace(self, values=self.values.astype(dtype))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        whole = np.repeat(self.values[:, -1:], self.classes, axis=1)
        own = self.ids != _NONE
        whole[np.nonzero(own)[0], self.ids[own]] = self.values[own]
        return whole.astype(dtype or whole.dtype, copy=False)

    def __getitem__(self, key: Any) -> Any:
        """Several whole rows give another table. One row, or some of the columns, give an array."""
        if not isinstance(key, tuple):
            if isinstance(key, int | np.integer):
                return np.asarray(self[[key]])[0]
            return replace(self, values=self.values[key], ids=self.ids[key])
        rows, columns = key[0], np.asarray(key[1])
        if isinstance(rows, slice):
            rows = np.arange(len(self))[rows].reshape(-1, *[1] * columns.ndim)
        same = self.ids[rows] == columns[..., None]
        return self.values[rows, np.where(same.any(axis=-1), same.argmax(axis=-1), -1)]


# Rows by classes, in either form.
ClassTable: TypeAlias = Array | SenseTable


def stored(table: ClassTable) -> tuple[Array, Array]:
    """The values that a table holds and the class id of each, both by row. An id of -1 is no class."""
    if isinstance(table, SenseTable):
        return table.values, table.ids
    return table, np.broadcast_to(np.arange(table.shape[1]), table.shape)


def as_probabilities(scores: ClassTable, convert: Callable[[Array], Array]) -> ClassTable:
    """`convert` works row by row. In a row with no target word, every class is equally likely."""
    if not isinstance(scores, SenseTable):
        return convert(scores)
    values = convert(scores.values)
    values[scores.ids[:, 0] == _NONE] = 1 / scores.classes
    return replace(scores, values=values)


def stacked(tables: Sequence[Any]) -> Any:
    """As `np.concatenate`, for tables of either form."""
    if not isinstance(tables[0], SenseTable):
        return np.concatenate(tables)
    width = max(each.ids.shape[1] for each in tables)

    def joined(arrays: list[Array]) -> Array:
        return np.concatenate([each[:, np.arange(width).clip(max=each.shape[1] - 1)] for each in arrays])

    values, ids = joined([each.values for each in tables]), joined([each.ids for each in tables])
    return replace(tables[0], values=values, ids=ids)
