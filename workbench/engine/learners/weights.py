"""A weight for each feature and class, and a bias for each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, CsrArrays, Matrix, Saved
from workbench.engine.base.parallel import in_halves
from workbench.engine.jit.kernels import small_kernel
from workbench.engine.jit.sparse_rows import Sparse, fetch_ahead
from workbench.engine.learners.parameters import Parameters, saved_array

# Multiplications.
_WORTH_A_THREAD = 3_000_000


@small_kernel(lambda X, scores: len(X[1]) * scores.shape[1] // 4)
def _add_products(X: Sparse, weights: Array, scores: Array) -> None:
    starts, columns, values = X
    for row in range(len(scores)):
        for at in range(starts[row], starts[row + 1]):
            fetch_ahead(columns, at, weights)
            value, column = np.float64(values[at]), np.uint64(columns[at])
            # A weight may be infinite, and a stored zero times that is not a number.
            if value != 0:
                for label in range(scores.shape[1]):
                    scores[row, label] += value * weights[column, label]


def linear_scores(X: "Matrix | CsrArrays", weights: Array, bias: Array) -> Array:
    """X times the weights, plus the bias, summed in float64 and row by row."""
    if X.shape[1] != len(weights):
        raise ValueError(f"the matrix has {X.shape[1]} features and the model {len(weights)}")
    scores = np.empty((X.shape[0], weights.shape[1]))
    scores[:] = bias

    def add(rows: slice) -> None:
        _add_products((X.indptr[rows.start : rows.stop + 1], X.indices, X.data), weights, scores[rows])

    if len(X.data) * weights.shape[1] > _WORTH_A_THREAD:
        in_halves(add, len(scores))
    else:
        add(slice(0, len(scores)))
    return scores


def columns_for(classes: int) -> int:
    """Two classes need one weight vector."""
    return 1 if classes == 2 else classes


def signs(y: Array, classes: int) -> Array:
    """Rows by weight vectors: +1 where the row belongs to that vector's class, else -1."""
    if y.ndim == 2:
        return np.where(y, 1.0, -1.0)
    own = np.arange(classes)[-columns_for(classes) :]
    return np.where(y[:, None] == own, 1.0, -1.0)


@dataclass(frozen=True, eq=False)
class Linear(Parameters):
    kind = "linear"

    # float32, features by classes.
    weights: Array
    # float64, by class.
    bias: Array

    @classmethod
    def from_table(cls, table: Array, classes: int, scale: float = 1.0, rest: Array | None = None) -> Self:
        """Copy weights whose last row is the bias. Of two classes, the table holds only the second.

        `rest` holds the classes after those of `table`, if they were learnt apart.
        """
        weights = np.empty((len(table), classes), np.float32)
        if rest is not None:
            np.concatenate([table, rest[:, : classes - table.shape[1]]], axis=1, out=weights)
            weights *= scale
        elif classes == 2:
            np.multiply(table[:, 0], scale, out=weights[:, 1])
            np.subtract(0, weights[:, 1], out=weights[:, 0])
        else:
            np.multiply(table[:, :classes], scale, out=weights)
        return cls(weights[:-1], weights[-1].astype(np.float64))

    def scores(self, X: "Matrix | CsrArrays") -> Array:
        if not len(self.weights):
            # Raw texts have no features, so the answer is the same for all.
            return np.tile(self.bias, (X.shape[0], 1))
        return linear_scores(X, self.weights, self.bias)

    def class_weights(self) -> Array:
        return self.weights

    def weights_of(self, columns: Array) -> Array:
        """Some features by all the classes."""
        return self.weights[columns]

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        values = x.data.astype(np.float64)[:, None]
        return self.bias, values * np.where(values == 0, 0, self.weights[x.indices])

    def to_saved(self) -> Saved:
        return {}, {"weights": self.weights, "bias": self.bias}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        return cls(
            saved_array(saved, "weights", np.float32, (features, classes)),
            saved_array(saved, "bias", np.float64, (classes,)),
        )
