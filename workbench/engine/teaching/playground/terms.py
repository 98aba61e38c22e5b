"""What a learner is given for a point: its coordinates, or their products up to some degree."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, scipy_sparse

HIGHEST_DEGREE = 10


def monomials(xy: Array, degree: int) -> Array:
    """x, y, x², xy, y², x³ and so on, by point."""
    x, y = (np.vander(xy[:, axis], degree + 1, increasing=True).T for axis in (0, 1))
    return np.array([x[total - up] * y[up] for total in range(1, degree + 1) for up in range(total + 1)]).T


@dataclass(frozen=True, eq=False)
class Terms:
    degree: int
    scale: Array
    # Subtracted for a learner that takes no negative values.
    floor: Array | None = None

    @classmethod
    def fitted(cls, xy: Array, degree: int) -> Self:
        """Plain coordinates stay as they are; products get one scale, so that a penalty is fair to all."""
        size = np.sqrt(np.mean(monomials(xy, degree) ** 2, axis=0))
        return cls(degree, np.where((size > 1e-9) & (degree > 1), size, 1.0))

    @property
    def plain(self) -> bool:
        """Whether a weight vector is a direction in the plane."""
        return self.degree == 1 and self.floor is None

    def shifted(self, xy: Array) -> Self:
        return replace(self, floor=(monomials(xy, self.degree) / self.scale).min(axis=0))

    def matrix(self, xy: Array) -> Matrix:
        values = monomials(xy, self.degree) / self.scale
        if self.floor is not None:
            values = np.maximum(values - self.floor, 0)
        rows, width = values.shape
        columns = np.tile(np.arange(width, dtype=np.int32), rows)
        starts = np.arange(rows + 1, dtype=np.int32) * width
        X = scipy_sparse().csr_matrix(
            (values.astype(np.float32).ravel(), columns, starts), shape=values.shape
        )
        X.eliminate_zeros()
        return X
