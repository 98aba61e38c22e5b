"""One template's features for a whole corpus, before anything is fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.chunks import GrowableArray, running_total
from workbench.engine.base.progress import Progress
from workbench.engine.features.text.strings import Strings, Vocabulary
from workbench.engine.jit.kernels import small_kernel

# Counts are weighted. Numbers are standardised one by one; a vector is too, and is shown as one group.
Nature = Literal["counts", "numbers", "vector"]


@dataclass(frozen=True, eq=False)
class Block:
    """Sparse rows, one for each document. A row lists its features in the order that the text gave them."""

    # What stands before the colon in the features' names.
    kind: str
    nature: Nature
    vocabulary: Vocabulary
    bounds: Array
    ids: Array
    # float32 for counts; NaN is a missing number.
    values: Array
    # Where a row is slow to make, it holds zeros until this has been asked for it.
    fill: Callable[[Rows, Progress], None] | None = None

    @classmethod
    def of_numbers(cls, kind: str, names: list[str], table: Matrix) -> "Block":
        """From a sparse matrix with a column for each of the distinct, non-empty names."""
        vocabulary = Vocabulary()
        ids = vocabulary.add(Strings.of(names))[table.indices]
        return cls(kind, "numbers", vocabulary, table.indptr.astype(np.int64), ids, table.data)

    @classmethod
    def of_vectors(cls, kind: str, vectors: Array) -> "Block":
        count, width = vectors.shape
        vocabulary = Vocabulary()
        ids = vocabulary.add(Strings.of([str(column + 1) for column in range(width)]))
        return cls(
            kind, "vector", vocabulary, np.arange(count + 1) * width, np.tile(ids, count), vectors.ravel()
        )

    @property
    def nbytes(self) -> int:
        return self.vocabulary.nbytes + self.bounds.nbytes + self.ids.nbytes + self.values.nbytes

    def sizes(self, rows: Rows) -> Array:
        return self.bounds[rows + 1] - self.bounds[rows]

    def row(self, row: int) -> dict[str, float]:
        entries = slice(self.bounds[row], self.bounds[row + 1])
        names = self.vocabulary.strings[self.ids[entries]].tolist()
        pairs = zip(names, self.values[entries].tolist(), strict=True)
        return {f"{self.kind}:{name}": value for name, value in pairs if not np.isnan(value)}


class FeatureCounter:
    """Builds a block of counts from the occurrences in one chunk of documents after another."""

    def __init__(self, kind: str, vocabulary: Vocabulary | None = None, room: int = 0) -> None:
        self._kind = kind
        self._vocabulary = Vocabulary() if vocabulary is None else vocabulary
        self._sizes = GrowableArray(np.int64)
        self._ids, self._values = GrowableArray(np.int32, room), GrowableArray(np.float32, room)
        self._latest = np.zeros(0, np.int64)

    def add(self, found: Strings | Array, bounds: Array) -> None:
        """Count names, or numbers in the vocabulary. Empty names and -1 are skipped."""
        found = self._vocabulary.add(found) if isinstance(found, Strings) else found
        if len(self._latest) < len(self._vocabulary):
            self._latest = np.full(len(self._vocabulary) * 3 // 2, -1, dtype=np.int64)
        sizes = np.empty(len(bounds) - 1, dtype=np.int64)
        ids, values = np.empty(len(found), dtype=np.int32), np.empty(len(found), dtype=np.float32)
        count = _count(found, bounds, self._latest, self._ids.size, sizes, ids, values)
        self._sizes.extend(sizes)
        self._ids.extend(ids[:count])
        self._values.extend(values[:count])

    def take_over(self, later: "FeatureCounter") -> None:
        """Append the documents of a counter that has the same vocabulary."""
        self._sizes.take_over(later._sizes)
        self._ids.take_over(later._ids)
        self._values.take_over(later._values)

    def block(self) -> Block:
        bounds = running_total(self._sizes.finish())
        return Block(
            self._kind, "counts", self._vocabulary, bounds, self._ids.finish(), self._values.finish()
        )


@small_kernel(lambda found: len(found))
def _count(
    found: Array, bounds: Array, latest: Array, earlier: int, sizes: Array, ids: Array, values: Array
) -> int:
    """`latest` holds each feature's newest entry, counted over this chunk and the `earlier` entries."""
    count = 0
    for row in range(len(sizes)):
        first = count
        for at in range(bounds[row], bounds[row + 1]):
            feature = found[at]
            if feature >= 0:
                # Written without a branch on whether it is new, which no processor can predict.
                ids[count], values[count] = feature, 0
                entry = latest[feature] - earlier
                new = entry < first
                entry = count if new else entry
                latest[feature] = entry + earlier
                values[entry] += 1
                count += new
        sizes[row] = count - first
    return count
