"""Stochastic (sub-)gradient descent on any linear objective with an L2 penalty or none."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import (
    Sparse,
    new_table,
    score_row,
    slices,
    sparse,
    squared_lengths,
    update_row,
)
from workbench.engine.learners.solvers.objective import Iterate, Objective
from workbench.engine.learners.solvers.stopping import StoppingRule

_LOSSES = ("hinge", "squared-hinge", "logistic", "softmax")
_HINGE, _SQUARED_HINGE, _LOGISTIC, _SOFTMAX = range(4)
# However weak the penalty, the rate has halved after this many epochs.
_HALF_LIFE = 10


@kernel
def _visit(
    order: Array,
    rates: Array,
    scale: float,
    X: Sparse,
    y: Array,
    weights: Array,
    table: Array,
    columns: int,
    loss: int,
    decay: float,
    free_bias: bool,
) -> float:
    """The weights are `scale` times the table, so that shrinking them all is one division. Returns it."""
    scores, step = np.zeros(table.shape[1], np.float32), np.zeros(table.shape[1], np.float32)
    for at in range(len(order)):
        row = order[at]
        score_row(X, row, table, scores)
        own = y[row] - (columns == 1)
        most, total = -np.inf, 0.0
        if loss == _SOFTMAX:
            for column in range(columns):
                most = max(most, scale * scores[column])
            for column in range(columns):
                total += math.exp(scale * scores[column] - most)
        for column in range(columns):
            sign, score = 1.0 if column == own else -1.0, scale * scores[column]
            if loss == _SOFTMAX:
                push = (column == own) - math.exp(score - most) / total
            elif loss == _LOGISTIC:
                push = sign / (1 + math.exp(sign * score))
            elif sign * score >= 1:
                push = 0.0
            else:
                push = sign if loss == _HINGE else 2 * (sign - score)
            step[column] = rates[at] * weights[row] * push / scale
        update_row(X, row, table, step, 1.0)
        shrink = 1 + rates[at] * decay
        scale /= shrink
        if free_bias:
            for column in range(columns):
                table[-1, column] *= shrink
    return scale


def solve_stochastic(
    objective: Objective, rate: float | None, epochs: int, tolerance: float, progress: Progress
) -> Iterator[Iterate]:
    """Step t has the rate η / (1 + t × max(ηλ, 1 / ten epochs)), on the objective over its summed costs."""
    dataset = objective.dataset
    X, rows = dataset.X, len(dataset.y)
    table = new_table(X.shape[1], objective.columns)
    weights = objective.costs / objective.costs.mean()
    decay = 1 / objective.costs.sum() if objective.penalty == "l2" else 0.0
    first = rate
    if first is None:
        lengths = weights * (squared_lengths(X, progress) + 1)
        # The squared hinge's slope has no bound, so its longest row must not overshoot.
        first = 0.5 / lengths.max() if objective.loss == "squared-hinge" else 1 / lengths.mean()
    slowing = max(first * decay, 1 / (_HALF_LIFE * rows))
    data = (sparse(X), dataset.y, weights, table, objective.columns, _LOSSES.index(objective.loss))
    random = np.random.default_rng(dataset.seed)
    stopping = StoppingRule(objective.value(table, progress), rate, epochs, tolerance, progress)
    for epoch in stopping.epochs():
        order = random.permutation(rows)
        rates = first / (1 + slowing * np.arange((epoch - 1) * rows, epoch * rows))
        scale = 1.0
        for part in slices(X, table.shape[1], progress):
            scale = _visit(order[part], rates[part], scale, *data, decay, objective.free_bias)
        with np.errstate(over="ignore", invalid="ignore"):
            table *= scale
            value = objective.value(table, progress)
        stopping.note(value)
        yield Iterate(epoch, table, stopping.last, stopping.warnings, value)
