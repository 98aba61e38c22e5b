"""Dual coordinate ascent for MaxEnt. A row's duals are its cost × (its class minus a distribution)."""

import math

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import Sparse, score_row, update_row

_NEWTON_STEPS = 50
# Once Newton's method moves no score by more than this, its next step would be negligible.
_CLOSE = 0.2


@kernel
def _settle(work: Array, count: int, own: int, pull: float) -> tuple[float, float]:
    """Replace a row's distribution p by the one that equals softmax(scores - pull × (p - the old p)).

    `work` holds the scores, then p, then scratch rows. Returns the row's gap and objective at the old p.
    """
    scores, shares, logs, odds = 0, 1, 2, 3
    most = work[scores, 0]
    for k in range(count):
        most = max(most, work[scores, k])
    total = 0.0
    for k in range(count):
        work[odds, k] = math.exp(work[scores, k] - most)
        total += work[odds, k]
    level = most + math.log(total)
    gap = 0.0
    value = level - work[scores, own] / 2
    for k in range(count):
        share = work[shares, k]
        work[logs, k] = work[scores, k] - level
        work[odds, k] /= total
        if share > 0:
            gap += share * (math.log(share) - work[logs, k])
        value -= share * work[scores, k] / 2
        work[scores, k] += pull * share
    for _ in range(_NEWTON_STEPS):
        excess, weight = -1.0, 0.0
        for k in range(count):
            p = work[odds, k]
            excess += p + p * (work[scores, k] - work[logs, k] - pull * p) / (1 + pull * p)
            weight += p / (1 + pull * p)
        level = excess / weight
        largest = 0.0
        for k in range(count):
            p = work[odds, k]
            residual = work[scores, k] - work[logs, k] - pull * p - level
            largest = max(largest, abs(residual))
            change = residual / (1 + pull * p)
            work[logs, k] = min(work[logs, k] + change, 0.0)
            work[shares, k] = max(p * (1 + change), 0.0)
        if largest < _CLOSE:
            break
        for k in range(count):
            work[odds, k] = math.exp(work[logs, k])
    return gap, value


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
    joint: bool,
) -> tuple[float, float]:
    columns = duals.shape[1]
    work = np.empty((4, columns + 1))
    # One softmax over all the columns, or for each column a softmax of (s/2, -s/2).
    size, count, half = (columns, columns, 1.0) if joint else (1, 2, 0.5)
    gap = value = 0.0
    for row in order:
        score_row(X, row, table, scores)
        cost = costs[row]
        for first in range(0, columns, size):
            own = (first if y[row, first] else -1) if y.ndim == 2 else y[row] - (columns == 1)
            for k in range(size):
                work[0, k] = half * scores[first + k]
                work[1, k] = (first + k == own) - duals[row, first + k] / cost
            if not joint:
                work[0, 1], work[1, 1] = -work[0, 0], 1 - work[1, 0]
            right = own if joint else 0 if first == own else 1
            row_gap, row_value = _settle(work, count, right, half * cost * (lengths[row] + bias_share))
            gap += cost * row_gap
            value += cost * row_value
            for k in range(size):
                new = cost * ((first + k == own) - work[1, k])
                step[first + k] = new - duals[row, first + k]
                duals[row, first + k] = new
        update_row(X, row, table, step, bias_share)
    return gap, value
