"""Dual coordinate descent for the SVM (Hsieh and others, 2008), with every class in one pass over a row."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.jit.hardware import CACHE_LINE
from workbench.engine.jit.kernels import inline_kernel, kernel, prefetch
from workbench.engine.jit.sparse_rows import Sparse, fetch_ahead, score_row, update_row

# Values at the start of the next row that are asked for early.
_FETCHED = 128


@inline_kernel
def _solve(
    old: float, margin: float, cost: float, length: float, squared: bool
) -> tuple[float, float, float]:
    """The best value of one dual variable, and the gap and objective that it stood at."""
    slack = 1 - margin if margin < 1 else 0.0
    ridge = 0.5 / cost if squared else 0.0
    # A hard margin's infinite cost would hide all progress, so its slack is priced by the dual instead.
    loss = slack * (cost * slack if squared else cost if cost < np.inf else 2 * old + 1 / length)
    new = old + (1 - margin - ridge * old) / (length + ridge)
    new = 0.0 if new < 0 else cost if new > cost and not squared else new
    return new, loss + old * (margin - 1 + ridge * old / 2), loss + old * margin / 2


@kernel
def sweep(
    order: Array,
    X: Sparse,
    y: Array,
    costs: Array,
    lengths: Array,
    table: Array,
    duals: Array,
    scores: Array,
    step: Array,
    bias_share: float,
    squared: bool,
) -> tuple[float, float]:
    columns = duals.shape[1]
    gap = value = 0.0
    for visit, row in enumerate(order):
        # Rows come in random order, so the processor cannot guess which is next.
        coming = order[min(visit + 1, len(order) - 1)]
        prefetch(X[0], order[min(visit + 2, len(order) - 1)])
        for at in range(X[0][coming], min(X[0][coming + 1], X[0][coming] + _FETCHED), CACHE_LINE):
            prefetch(X[1], at)
            prefetch(X[2], at)
        for at in range(0, min(columns + 7, _FETCHED), CACHE_LINE // 2):
            prefetch(duals, coming * columns + at)
        score_row(X, row, table, scores)
        cost, length = costs[row], lengths[row] + bias_share
        moved = 0.0
        for column in range(columns):
            sign = 1.0 if (y[row, column] if y.ndim == 2 else column == y[row] - (columns == 1)) else -1.0
            old = sign * duals[row, column]
            new, its_gap, its_value = _solve(old, sign * scores[column], cost, length, squared)
            gap += its_gap
            value += its_value
            duals[row, column] = sign * new
            step[column] = sign * (new - old)
            moved += (new - old) * (new - old)
        if moved > 0:
            update_row(X, row, table, step, bias_share)
    return gap, value


@kernel
def scaled_sweep(
    order: Array,
    X: Sparse,
    y: Array,
    costs: Array,
    lengths: Array,
    table: Array,
    duals: Array,
    scores: Array,
    step: Array,
    bias_share: float,
    squares: Array,
) -> tuple[float, float]:
    """For the squared hinge when each column scales the features by its own r, where `squares` holds r².

    The table holds r × w, which applies to the rows as they are. `lengths` is by row and column.
    """
    starts, features, values = X
    columns = duals.shape[1]
    gap = value = 0.0
    for row in order:
        score_row(X, row, table, scores)
        for column in range(columns):
            sign = 1.0 if (y[row, column] if y.ndim == 2 else column == y[row] - (columns == 1)) else -1.0
            old, length = sign * duals[row, column], lengths[row, column] + bias_share
            new, its_gap, its_value = _solve(old, sign * scores[column], costs[row], length, True)
            gap += its_gap
            value += its_value
            duals[row, column] = sign * new
            step[column] = sign * (new - old)
            table[-1, column] += bias_share * step[column]
        for at in range(starts[row], starts[row + 1]):
            fetch_ahead(features, at, squares)
            feature, size = np.uint64(features[at]), values[at]
            for column in range(columns):
                table[feature, column] += step[column] * size * squares[feature, column]
    return gap, value
