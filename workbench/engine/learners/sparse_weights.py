"""A linear model that holds only the weights that are not zero."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved, scipy_sparse
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import Sparse, sparse
from workbench.engine.learners.parameters import Parameters, saved_array
from workbench.engine.learners.weights import Linear
from workbench.engine.learners.weights_by_class import SparseWeightsByClass, WeightsByClass


@kernel
def _add_products(X: Sparse, weights: Sparse, scores: Array) -> None:
    starts, columns, values = X
    firsts, labels, sizes = weights
    for row in range(len(scores)):
        own = scores[row]
        for at in range(starts[row], starts[row + 1]):
            value, column = np.float64(values[at]), columns[at]
            for each in range(np.uint64(firsts[column]), np.uint64(firsts[column + 1])):
                own[np.uint64(labels[each])] += value * sizes[each]


@dataclass(frozen=True, eq=False)
class SparseLinear(Parameters):
    kind = "sparse-linear"

    # float32, features by classes.
    weights: Matrix
    # float64, by class.
    bias: Array

    def scores(self, X: Matrix) -> Array:
        if X.shape[1] != self.weights.shape[0]:
            raise ValueError(f"the matrix has {X.shape[1]} features and the model {self.weights.shape[0]}")
        scores = np.tile(self.bias, (X.shape[0], 1))
        _add_products(sparse(X), sparse(self.weights), scores)
        return scores

    def class_weights(self) -> Array:
        """This may take many gigabytes, so Workbench's own code reads `by_class` instead."""
        return self.weights.toarray()

    def by_class(self) -> WeightsByClass:
        return SparseWeightsByClass(self.weights)

    def mixed(self, mix: Array) -> Linear:
        """The result is dense, so `mix` should have few columns."""
        return Linear(self.weights @ mix.astype(np.float32), self.bias @ mix)

    def weights_of(self, columns: Array) -> Array:
        """Some features by all the classes."""
        return self.weights[columns].toarray()

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        return self.bias, x.data.astype(np.float64)[:, None] * self.weights_of(x.indices)

    def to_saved(self) -> Saved:
        starts, classes, weights = sparse(self.weights)
        return {}, {"starts": starts, "classes": classes, "weights": weights, "bias": self.bias}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        starts = saved_array(saved, "starts", np.int32, (features + 1,))
        if starts[0] or (starts[1:] < starts[:-1]).any():
            raise ValueError('the array "starts" is out of order')
        labels = saved_array(saved, "classes", np.int32, (int(starts[-1]),))
        if len(labels) and not 0 <= labels.min() <= labels.max() < classes:
            raise ValueError('the array "classes" names a class that the model lacks')
        weights = saved_array(saved, "weights", np.float32, labels.shape)
        return cls(
            scipy_sparse().csr_matrix((weights, labels, starts), shape=(features, classes)),
            saved_array(saved, "bias", np.float64, (classes,)),
        )
