"""Dual coordinate methods: the weights are a sum of training rows, and each row's share is set in turn.

A learner gives a `sweep` kernel, which visits rows and returns two sums over them: the duality gap, which
bounds the distance to the best objective, and the objective itself. Both are taken on the way, at no cost.

The bias is in every row, so left alone it would jerk at each step and slow the rest. It takes only a share of
each step, and is drawn after each epoch to where its penalty, or the lack of one, wants it. This is the
method of multipliers, and it changes no optimum.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import new_table, slices, sparse, squared_lengths
from workbench.engine.learners.solvers.objective import Iterate, Objective
from workbench.engine.learners.solvers.stopping import Watch

Sweep = Callable[..., tuple[float, float]]


def _bias_share(objective: Objective, lengths: Array) -> float:
    """Small beside a row's squared length, unless the loss is too weak to hold the bias in place."""
    typical = float(lengths.mean()) or 1.0
    share = max(typical * max(0.03, 30 / len(lengths)), 30 / objective.costs.sum())
    return share if objective.free_bias else min(share, 1.0)


def solve_dual(
    objective: Objective,
    sweep: Sweep,
    settings: tuple[Any, ...],
    epochs: int,
    tolerance: float,
    progress: Progress,
    lengths: Array | None = None,
) -> Iterator[Iterate]:
    """Sweep the rows in a new random order each epoch. `settings` are the kernel's last arguments."""
    dataset = objective.dataset
    X, rows = dataset.X, len(dataset.y)
    table = new_table(X.shape[1], objective.columns)
    duals = np.zeros((rows, objective.columns))
    scores, step = np.zeros((2, table.shape[1]), np.float32)
    lengths = squared_lengths(X, progress) if lengths is None else lengths
    share = _bias_share(objective, lengths)
    data = (sparse(X), dataset.y, objective.costs, lengths, table, duals, scores, step, share, *settings)
    bias = table[-1, : objective.columns]
    totals = np.zeros(objective.columns)
    random = np.random.default_rng(dataset.seed)
    watch = Watch(0.0, None, epochs, tolerance, progress)
    for epoch in watch.epochs():
        bias[:] = share * totals + (1 if objective.free_bias else 1 - share) * bias
        order = random.permutation(rows)
        sums = [sweep(order[part], *data) for part in slices(X, table.shape[1], progress)]
        gap, value = np.sum(sums, axis=0).tolist()
        totals = duals.sum(axis=0)
        if objective.free_bias:
            gap += float(np.abs(totals) @ (np.abs(bias) + share * np.abs(totals)))
        else:
            gap += float(np.square(totals - bias).sum()) / 2
        watch.note(value, gap)
        yield Iterate(epoch, table, watch.last, watch.warnings)
