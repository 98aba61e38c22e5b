"""What is fitted to one block: the features that are kept, and how each is scaled."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse, unit_rows
from workbench.engine.base.chunks import ranges, slices_of
from workbench.engine.base.progress import Progress
from workbench.engine.features.blocks import Block, Nature
from workbench.engine.features.text.strings import Strings, Vocabulary
from workbench.engine.jit.kernels import small_kernel

ENTRIES_AT_ONCE = 1_000_000
# Numbers are centred unless that would fill in a wide, mostly empty table.
_WIDE, _MOSTLY_EMPTY = 100, 0.2
# Standard deviations. Far beyond any real value, and well inside float32 when squared and summed.
_FURTHEST = 1e6


@dataclass(frozen=True, eq=False)
class Part:
    """Columns are in the order in which the training rows gave them, so no other row affects it."""

    template: str
    kind: str
    nature: Nature
    # Shared with the block, and so with every other fold. Only the `kept` features are ever saved.
    vocabulary: Vocabulary
    kept: Array
    document_frequency: Array
    scale: Array = field(default_factory=lambda: np.zeros(0))
    # Empty for counts and for sparse numbers.
    centre: Array = field(default_factory=lambda: np.zeros(0))
    # A factor for the whole part, which counts take only under a weighting of unit length.
    emphasis: float = 1.0
    # Whether each vector is first scaled to length 1.
    unit_length: bool = False

    @property
    def size(self) -> int:
        return len(self.kept)

    def only(self, mask: Array) -> "Part":
        """Fewer features, before any scale is fitted."""
        if mask.all():
            return self
        return replace(self, kept=self.kept[mask], document_frequency=self.document_frequency[mask])

    def names(self, columns: Array) -> list[str]:
        return [f"{self.kind}:{name}" for name in self.vocabulary.strings[self.kept[columns]].tolist()]

    def own_columns(self) -> Array:
        """The column of each feature of the vocabulary, or -1. One more -1 at the end answers for -1."""
        columns = np.full(len(self.vocabulary) + 1, -1, dtype=np.int32)
        columns[self.kept] = np.arange(self.size, dtype=np.int32)
        return columns

    @cached_property
    def _lasting_columns(self) -> Array:
        return self.own_columns()

    def _columns(self) -> Array:
        # Remembered only if that costs little beside the part itself: 57 words by 5 folds add up.
        return self._lasting_columns if len(self.vocabulary) < 4 * self.size else self.own_columns()

    def find(self, names: Strings) -> Array:
        """The column of each name, given without its kind, or -1."""
        return self._columns()[self.vocabulary.find(names)]

    def columns_for(self, block: Block, rows: Rows, progress: Progress) -> Array:
        """The column of each feature that these rows of a block hold, whichever corpus it came from."""
        if block.vocabulary is self.vocabulary:
            return self._columns()
        used, _ = tally(block, rows, progress)
        columns = np.full(len(block.vocabulary), -1, dtype=np.int32)
        for start in range(0, len(used), ENTRIES_AT_ONCE):
            progress.check()
            some = used[start : start + ENTRIES_AT_ONCE]
            columns[some] = self.find(block.vocabulary.strings[some])
        return columns

    def without_absent(self, block: Block) -> "Part":
        """With a scale of 0 for each number that the block has no column for."""
        present = block.vocabulary.find(self.vocabulary.strings[self.kept]) >= 0
        return self if present.all() else replace(self, scale=self.scale * present)

    def raw(self, block: Block, columns: Array, rows: Rows) -> Matrix:
        """Rows of the kept features as they are in the block."""
        entries, bounds = ranges(block.bounds[rows], block.bounds[rows + 1])
        found = columns[block.ids[entries]]
        known = found >= 0
        bounds = np.append(0, np.cumsum(known))[bounds]
        values = block.values[entries[known]].astype(np.float64)
        return scipy_sparse().csr_matrix((values, found[known], bounds), shape=(len(rows), self.size))

    def _dense(self, block: Block, columns: Array, rows: Rows) -> Array:
        if self.nature == "vector":
            vectors = block.values.reshape(-1, self.size)[rows]
            return (unit_rows(vectors) if self.unit_length else vectors).astype(np.float64)
        return self.raw(block, columns, rows).toarray()

    def standardised(self, block: Block, columns: Array, rows: Rows) -> Matrix:
        """A missing number becomes 0, which is the training mean if the column is centred."""
        with np.errstate(over="ignore", invalid="ignore"):
            if len(self.centre):
                values = ((self._dense(block, columns, rows) - self.centre) * self.scale).ravel()
                indices = np.tile(np.arange(self.size, dtype=np.int32), len(rows))
                bounds = np.arange(len(rows) + 1) * self.size
            else:
                table = self.raw(block, columns, rows)
                values, indices, bounds = table.data * self.scale[table.indices], table.indices, table.indptr
        values = np.where(np.isfinite(values), values, 0).clip(-_FURTHEST, _FURTHEST).astype(np.float32)
        return scipy_sparse().csr_matrix((values, indices, bounds), shape=(len(rows), self.size))

    def as_unit_vectors(self) -> "Part":
        """With values about as large as standardised ones, but with nothing fitted to the training rows."""
        scale = np.full(self.size, self.size**0.5)
        return replace(self, centre=np.zeros(self.size), scale=scale, unit_length=True)

    def standardised_on(self, block: Block, rows: Rows, progress: Progress) -> "Part":
        """With the mean and deviation of the training rows, or for sparse numbers one overall scale."""
        columns, sizes = self.own_columns(), block.sizes(rows)
        with np.errstate(over="ignore", invalid="ignore"):
            if self.size > _WIDE and sizes.sum() < _MOSTLY_EMPTY * self.size * len(rows):
                squares = 0.0
                for some in slices_of(sizes + 1, ENTRIES_AT_ONCE):
                    progress.check()
                    squares += np.nansum(self.raw(block, columns, rows[some]).data ** 2)
                scale = (len(rows) / squares) ** 0.5 if 0 < squares < np.inf else 1.0
                return replace(self, scale=np.full(self.size, scale))

            def mean_of(change: Callable[[Array], Array]) -> Array:
                total, count = np.zeros(self.size), np.zeros(self.size)
                for some in slices_of(np.full(len(rows), self.size), ENTRIES_AT_ONCE // 4):
                    progress.check()
                    values = self._dense(block, columns, rows[some])
                    known = np.isfinite(values)
                    total += change(values).sum(axis=0, where=known)
                    count += known.sum(axis=0)
                return np.nan_to_num(total / np.maximum(count, 1))

            mean = mean_of(lambda values: values)
            deviation = np.sqrt(mean_of(lambda values: (values - mean) ** 2))
        varies = deviation > 1e-12 * np.abs(mean)
        return replace(self, centre=mean, scale=np.divide(1, deviation, np.zeros(self.size), where=varies))


def tally(block: Block, rows: Rows, progress: Progress) -> tuple[Array, Array]:
    """The features that some rows hold, in the order met, and the number of rows that hold each."""
    frequency = np.zeros(len(block.vocabulary), dtype=np.int32)
    met = np.empty(len(block.vocabulary) + 1, dtype=np.int32)
    count = 0
    for some in slices_of(block.sizes(rows) + 1, 4 * ENTRIES_AT_ONCE):
        progress.check()
        count = _tally(block.bounds, block.ids, rows[some], frequency, met, count)
    return met[:count].copy(), frequency[met[:count]]


@small_kernel(lambda ids: len(ids))
def _tally(bounds: Array, ids: Array, rows: Array, frequency: Array, met: Array, count: int) -> int:
    for row in rows:
        for at in range(bounds[row], bounds[row + 1]):
            met[count] = ids[at]
            count += frequency[ids[at]] == 0
            frequency[ids[at]] += 1
    return count
