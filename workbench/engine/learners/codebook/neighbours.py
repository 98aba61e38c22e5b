"""Texts joined to those most like them. No label is read, so one graph serves every edit of a codebook."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, scipy_sparse, unit_rows
from workbench.engine.base.progress import Progress

NEIGHBOURS = 10
_AT_ONCE = 500
_STEPS = 10
# In each step, the share of a text's vector that comes from its neighbours.
_SMOOTHING = 0.8


@dataclass(frozen=True, eq=False)
class NeighbourGraph:
    # Of length 1, a row for each text.
    vectors: Array
    # Texts by `NEIGHBOURS`: the positions of the nearest others.
    nearest: Array
    # Symmetric, and normalised by the square roots of the rows' sums.
    links: Matrix
    # Each vector averaged with its neighbours, which takes out much that is peculiar to one text.
    smoothed: Array
    # The vectors' transpose times the vectors.
    gram: Array

    @classmethod
    def of(cls, vectors: Array, progress: Progress) -> "NeighbourGraph":
        """It needs more than `NEIGHBOURS` vectors."""
        count, centred = len(vectors), unit_rows(vectors - vectors.mean(axis=0))
        nearest, likeness = np.empty((count, NEIGHBOURS), np.int32), np.empty((count, NEIGHBOURS), np.float32)
        for start in range(0, count, _AT_ONCE):
            progress.update("Finding which texts are alike", start / count)
            some = slice(start, start + _AT_ONCE)
            cosines = centred[some] @ centred.T
            np.fill_diagonal(cosines[:, some], -1)
            nearest[some] = np.argpartition(cosines, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
            likeness[some] = np.take_along_axis(cosines, nearest[some], axis=1)
        sparse, starts = scipy_sparse(), np.arange(count + 1) * NEIGHBOURS
        links = sparse.csr_matrix((likeness.clip(0).ravel() ** 3, nearest.ravel(), starts), (count, count))
        links = links + links.T
        scale = sparse.diags(np.maximum(links @ np.ones(count), 1e-9) ** -0.5)
        links = (scale @ links @ scale).astype(np.float32).tocsr()
        smoothed = unit_rows(spread(links, vectors, _SMOOTHING, progress))
        return cls(vectors, nearest, links, smoothed, vectors.T @ vectors)

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def nbytes(self) -> int:
        return 2 * self.vectors.nbytes + 5 * self.nearest.nbytes + self.gram.nbytes

    def agreement(self, guesses: Array) -> float:
        """Kappa between the guesses for neighbours: 1 if they are always the same, and 0 at chance."""
        chance = float(np.square(np.bincount(guesses) / len(guesses)).sum())
        return (float((guesses[self.nearest] == guesses[:, None]).mean()) - chance) / max(1 - chance, 1e-9)

    def closest(self, vectors: Array, progress: Progress) -> Array:
        """For each vector, the position of the text most like it, which is often the very same text."""
        found = np.empty(len(vectors), np.intp)
        for start in range(0, len(vectors), _AT_ONCE):
            progress.check()
            found[start : start + _AT_ONCE] = (vectors[start : start + _AT_ONCE] @ self.vectors.T).argmax(
                axis=1
            )
        return found


def spread(links: Matrix, values: Array, share: float, progress: Progress) -> Array:
    """Label spreading (Zhou and others, 2004). In each step, a row takes this share from its neighbours."""
    found, own = values, (1 - share) * values
    for _ in range(_STEPS):
        progress.check()
        found = links @ found
        found *= share
        found += own
    return found
