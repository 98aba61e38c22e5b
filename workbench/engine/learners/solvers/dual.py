"""Dual coordinate methods: the weights are a sum of training rows, and each row's share is set in turn.

A learner gives a `sweep` kernel, which visits rows and returns two sums over them: the duality gap, which
bounds the distance to the best objective, and the objective itself. Both are taken on the way, at no cost.

The bias is in every row, so left alone it would jerk at each step and slow the rest. It takes only a share of
each step, and is drawn after each epoch to where its penalty, or the lack of one, wants it. This is the
method of multipliers, and it changes no optimum.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.parallel import has_one_thread, side_by_side
from workbench.engine.base.progress import Progress
from workbench.engine.jit.hardware import VECTOR_WIDTH
from workbench.engine.jit.sparse_rows import new_table, slices, sparse, squared_lengths
from workbench.engine.learners.solvers.objective import Iterate, Objective
from workbench.engine.learners.solvers.stopping import StoppingRule

SweepKernel = Callable[..., tuple[float, float]]

# Multiplications in one epoch.
_WORTH_A_THREAD = 3_000_000


def _bias_share(objective: Objective, lengths: Array) -> float:
    """Small beside a row's squared length, unless the loss is too weak to hold the bias in place."""
    typical = float(lengths.mean()) or 1.0
    share = max(typical * max(0.03, 30 / len(lengths)), 30 / objective.costs.sum())
    return share if objective.free_bias else min(share, 1.0)


class _Columns:
    """The weights and dual variables of some neighbouring columns, which no other column affects."""

    def __init__(
        self, objective: Objective, span: range, sweep: SweepKernel, settings: tuple[Any, ...], lengths: Array
    ) -> None:
        dataset, self._objective, self._sweep = objective.dataset, objective, sweep
        X, y = dataset.X, dataset.y
        if len(span) < objective.columns:
            y = y - span.start if y.ndim == 1 else np.ascontiguousarray(y[:, span.start : span.stop])
        self.table = new_table(X.shape[1], len(span))
        self._duals, self._totals = np.zeros((len(y), len(span))), np.zeros(len(span))
        self._share = _bias_share(objective, lengths)
        scores, step = np.zeros((2, self.table.shape[1]), np.float32)
        state = (self.table, self._duals, scores, step, self._share)
        self._data = (sparse(X), y, objective.costs, lengths, *state, *settings)

    def epoch(self, order: Array, progress: Progress) -> tuple[float, float]:
        """Visit the rows in this order. Gives these columns' part of the objective and of the gap."""
        free, share, bias = self._objective.free_bias, self._share, self.table[-1, : len(self._totals)]
        bias[:] = share * self._totals + (1 if free else 1 - share) * bias
        parts = slices(self._objective.dataset.X, self.table.shape[1], progress)
        gap, value = np.sum([self._sweep(order[part], *self._data) for part in parts], axis=0).tolist()
        totals = self._totals = self._duals.sum(axis=0)
        if free:
            return value, gap + float(np.abs(totals) @ (np.abs(bias) + share * np.abs(totals)))
        return value, gap + float(np.square(totals - bias).sum()) / 2


def _spans(objective: Objective) -> list[range]:
    """The columns in two halves, if a second thread would pay. The first half needs no padding."""
    columns = objective.columns
    first = round(columns / 2 / VECTOR_WIDTH) * VECTOR_WIDTH
    if columns < 2 * VECTOR_WIDTH or objective.dataset.X.nnz * columns < _WORTH_A_THREAD or has_one_thread():
        return [range(columns)]
    return [range(first), range(first, columns)]


def solve_dual(
    objective: Objective,
    sweep: SweepKernel,
    settings: tuple[Any, ...],
    epochs: int,
    tolerance: float,
    progress: Progress,
    lengths: Array | None = None,
    *,
    in_halves: bool = False,
) -> Iterator[Iterate]:
    """SweepKernel the rows in a new random order each epoch. `settings` are the kernel's last arguments.

    Where each class is learnt against the rest, the classes may be swept `in_halves`, on two threads.
    """
    dataset = objective.dataset
    lengths = squared_lengths(dataset.X, progress) if lengths is None else lengths
    spans = _spans(objective) if in_halves else [range(objective.columns)]
    halves = [_Columns(objective, span, sweep, settings, lengths) for span in spans]
    random = np.random.default_rng(dataset.seed)
    stopping = StoppingRule(0.0, None, epochs, tolerance, progress)
    for epoch in stopping.epochs():
        once = partial(_Columns.epoch, order=random.permutation(len(dataset.y)), progress=progress)
        stopping.note(*np.sum(side_by_side(once, halves), axis=0).tolist())
        table, *rest = (half.table for half in halves)
        yield Iterate(epoch, table, stopping.last, stopping.warnings, rest=rest[0] if rest else None)
