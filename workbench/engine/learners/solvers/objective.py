"""What the linear learners minimise: a penalty on the weights plus the weighted sum of a loss."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import Sparse, fetch_ahead, slices, sparse
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.weights import columns_for, signs

Loss = Literal["hinge", "squared-hinge", "logistic", "softmax", "crammer-singer"]


@kernel
def _multiply(X: Sparse, first: int, table: Array, scores: Array) -> None:
    starts, columns, values = X
    for row in range(len(scores)):
        for label in range(scores.shape[1]):
            scores[row, label] = table[-1, label]
        for at in range(starts[first + row], starts[first + row + 1]):
            fetch_ahead(columns, at, table)
            value, column = np.float64(values[at]), np.uint64(columns[at])
            for label in range(scores.shape[1]):
                scores[row, label] += value * table[column, label]


@kernel
def _multiply_back(X: Sparse, first: int, gradients: Array, totals: Array) -> None:
    starts, columns, values = X
    for row in range(len(gradients)):
        for label in range(gradients.shape[1]):
            totals[-1, label] += gradients[row, label]
        for at in range(starts[first + row], starts[first + row + 1]):
            fetch_ahead(columns, at, totals)
            value, column = np.float64(values[at]), np.uint64(columns[at])
            for label in range(gradients.shape[1]):
                totals[column, label] += value * gradients[row, label]


def add_row_totals(dataset: Dataset, part: slice, amounts: Array, totals: Array) -> None:
    """Add to a float64 table each of these rows, with a 1 for the bias, times its amounts by column."""
    _multiply_back(sparse(dataset.X), part.start, np.ascontiguousarray(amounts), totals)


def losses_and_gradients(loss: Loss, scores: Array, y: Array, classes: int) -> tuple[Array, Array]:
    """Each row's loss, and its derivative by each of the row's scores."""
    if loss in ("softmax", "crammer-singer"):
        own = y[:, None] == np.arange(classes)
        excess = scores - scores[own][:, None] + (~own if loss == "crammer-singer" else 0)
        most = excess.max(axis=1)
        if loss == "crammer-singer":
            return most, 1.0 * (excess.argmax(axis=1)[:, None] == np.arange(classes)) - own
        odds = np.exp(excess - most[:, None])
        total = odds.sum(axis=1)
        return most + np.log(total), odds / total[:, None] - own
    sign = signs(y, classes)
    if loss == "logistic":
        losses = np.logaddexp(0, -sign * scores)
        return losses.sum(axis=1), sign * np.expm1(-losses)
    slack = np.maximum(0, 1 - sign * scores)
    if loss == "hinge":
        return slack.sum(axis=1), -sign * (slack > 0)
    return np.square(slack).sum(axis=1), -2 * sign * slack


@dataclass(frozen=True, eq=False)
class Objective:
    """penalty(w) + Σ cost × loss, of a table of weights whose last row is the bias."""

    dataset: Dataset
    loss: Loss
    # By row: C times the class weight.
    costs: Array
    # Whether the bias escapes the penalty.
    free_bias: bool
    penalty: str = "l2"

    @property
    def classes(self) -> int:
        return len(self.dataset.classes)

    @property
    def columns(self) -> int:
        return self.classes if self.loss in ("softmax", "crammer-singer") else columns_for(self.classes)

    def penalised(self, table: Array) -> Array:
        """A view of the rows that the penalty covers."""
        return table[:-1] if self.free_bias else table

    def scores(self, table: Array, progress: Progress) -> Iterator[tuple[slice, Array]]:
        X = self.dataset.X
        for part in slices(X, self.columns, progress):
            scores = np.empty((part.stop - part.start, self.columns))
            _multiply(sparse(X), part.start, table, scores)
            yield part, scores

    def value(self, table: Array, progress: Progress, gradient: Array | None = None) -> float:
        """The objective. A float64 `gradient` of zeros is filled too, with all but the L1 penalty's."""
        total = 0.0
        for part, scores in self.scores(table, progress):
            losses, gradients = losses_and_gradients(self.loss, scores, self.dataset.y[part], self.classes)
            total += (self.costs[part] * losses).sum()
            if gradient is not None:
                add_row_totals(self.dataset, part, self.costs[part, None] * gradients, gradient)
        weights = self.penalised(table)
        if self.penalty == "l1":
            total += np.abs(weights).sum(dtype=np.float64)
        elif self.penalty == "l2":
            total += np.einsum("ij,ij->", weights, weights, dtype=np.float64) / 2
            if gradient is not None:
                self.penalised(gradient)[:] += weights
        return float(total)

    def of_step(self, step: "Iterate", progress: Progress) -> float:
        if step.value is not None:
            return step.value
        return self.value(step.table if step.rest is None else np.hstack([step.table, step.rest]), progress)


@dataclass(frozen=True)
class Iterate:
    """Where an optimiser stands after an epoch. The table is live: it changes with the next step."""

    epoch: int
    table: Array
    last: bool = False
    warnings: tuple[str, ...] = ()
    # The objective, if the optimiser had to compute it anyway.
    value: float | None = None
    # Passes over the data so far, where an epoch can take several.
    passes: int | None = None
    # The columns that follow those of `table`, if a second thread learns them in a table of its own.
    rest: Array | None = None
