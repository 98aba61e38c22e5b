"""Optimisers that see all the data at each step: gradient, conjugate gradient, L-BFGS, iterative scaling.

scipy's cannot be paused after a step, nor do they reach the exact zeros of an L1 penalty. That penalty is
handled orthant by orthant (Andrew and Gao, 2007): a weight that would cross zero stops there.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import blocks, slices
from workbench.engine.learners.solvers.objective import Iterate, Objective, add_row_totals
from workbench.engine.learners.solvers.stopping import StoppingRule
from workbench.engine.learners.weights import signs

_MEMORY_STEPS = 10
_MEMORY_BYTES = 600_000_000
_HALVINGS = 40
# A step must gain this share of what the slope promises.
_SUFFICIENT = 1e-4


@dataclass(frozen=True, eq=False)
class _Point:
    table: Array
    value: float
    gradient: Array
    # The gradient with the L1 penalty's least steep sub-gradient added.
    slope: Array


def _dot(first: Array, second: Array) -> float:
    return float(np.einsum("ij,ij->", first, second))


class _Surface:
    """The objective, with a count of the passes over the data."""

    def __init__(self, objective: Objective, progress: Progress) -> None:
        self.objective, self.progress = objective, progress
        self.sparse = objective.penalty == "l1"
        self.passes = 0

    def origin(self) -> _Point:
        return self.at(np.zeros((self.objective.dataset.X.shape[1] + 1, self.objective.columns)))

    def at(self, table: Array) -> _Point:
        self.passes += 1
        slope = gradient = np.zeros(table.shape)
        value = self.objective.value(table, self.progress, gradient)
        if self.sparse:
            slope = gradient.copy()
            for weights, gradients in self._penalised_blocks(table, slope):
                gradients += np.where(weights == 0, -gradients.clip(-1, 1), np.sign(weights))
        return _Point(table, value, gradient, slope)

    def moved(self, start: _Point, direction: Array, length: float) -> _Point:
        table = direction * length
        table += start.table
        self.progress.check()
        if self.sparse:
            for new, old, gradients in self._penalised_blocks(table, start.table, start.slope):
                new *= new * np.where(old == 0, -gradients, old) > 0
        return self.at(table)

    def search(self, start: _Point, direction: Array, length: float) -> tuple[_Point, float]:
        """Halve the step until it gains enough. Gives back `start` when no step does."""
        for _ in range(_HALVINGS):
            end = self.moved(start, direction, length)
            promised = _dot(start.slope, end.table) - _dot(start.slope, start.table)
            if end.value < start.value + _SUFFICIENT * min(promised, 0):
                return end, length
            length /= 2
        return start, length

    def _penalised_blocks(self, *tables: Array) -> Iterator[list[Array]]:
        views = [self.objective.penalised(table) for table in tables]
        for block in blocks(views[0], self.progress):
            yield [view[block] for view in views]


def _first_length(point: _Point) -> float:
    return 1 / (np.sqrt(_dot(point.slope, point.slope)) or 1.0)


def _gradient(surface: _Surface, point: _Point, rate: float | None) -> Iterator[_Point]:
    length = _first_length(point)
    while True:
        if rate is None:
            point, length = surface.search(point, -point.slope, 1.5 * length)
        else:
            point = surface.moved(point, point.slope, -rate / surface.objective.costs.sum())
        yield point


def _conjugate_gradient(surface: _Surface, point: _Point) -> Iterator[_Point]:
    """Polak and Ribière's directions. They need a close line search, so a secant step follows a trial one."""
    direction, length = -point.slope, _first_length(point)
    while True:
        before = _dot(point.slope, direction)
        after = _dot(surface.moved(point, direction, length).slope, direction)
        length *= min(before / (before - after), 10.0) if after > before else 10.0
        old = point
        point, length = surface.search(old, direction, length)
        yield point
        keep = (_dot(point.slope, point.slope) - _dot(point.slope, old.slope)) / _dot(old.slope, old.slope)
        direction = max(keep, 0.0) * direction - point.slope
        if _dot(direction, point.slope) >= 0:
            direction = -point.slope


def _lbfgs(surface: _Surface, point: _Point) -> Iterator[_Point]:
    size = int(np.clip(_MEMORY_BYTES // (2 * point.table.nbytes), 2, _MEMORY_STEPS))
    memory: deque[tuple[Array, Array, float]] = deque(maxlen=size)
    scale = _first_length(point)
    while True:
        direction, shares = -point.slope, []
        surface.progress.check()
        for step, change, curvature in reversed(memory):
            shares.append(_dot(step, direction) / curvature)
            _add_multiple(direction, -shares[-1], change, surface.progress)
        direction *= scale
        for step, change, curvature in memory:
            share = shares.pop() - _dot(change, direction) / curvature
            _add_multiple(direction, share, step, surface.progress)
        old, (point, _) = point, surface.search(point, direction, 1.0)
        if point is old and memory:
            memory.clear()
            continue
        yield point
        step, change = np.empty_like(direction), np.empty_like(direction)
        for block in blocks(step, surface.progress):
            step[block] = point.table[block] - old.table[block]
            change[block] = point.gradient[block] - old.gradient[block]
            if surface.sparse:
                # Weights that stay at zero are no part of the problem that is left.
                change[block] *= step[block] != 0
        if (curvature := _dot(step, change)) > 0:
            memory.append((step, change, curvature))
            scale = curvature / _dot(change, change)
        surface.progress.check()


def _add_multiple(target: Array, factor: float, source: Array, progress: Progress) -> None:
    for block in blocks(target, progress):
        target[block] += factor * source[block]


def _iterative_scaling(surface: _Surface, point: _Point) -> Iterator[_Point]:
    """Each weight moves by the δ that solves empirical = expected × exp(M δ) + λ(w + δ).

    M is the largest sum of a row's values, the bias among them.
    """
    objective, progress = surface.objective, surface.progress
    dataset = objective.dataset
    empirical = np.zeros(point.table.shape)
    most = 1.0
    for part in slices(dataset.X, objective.columns, progress):
        own = signs(dataset.y[part], objective.classes) > 0
        add_row_totals(dataset, part, objective.costs[part, None] * own, empirical)
        most = max(most, 1 + float(dataset.X[part].sum(axis=1).max()))
    ridge = np.zeros((len(empirical), 1))
    objective.penalised(ridge)[:] = objective.penalty == "l2"
    while True:
        table = point.table.copy()
        for block in blocks(table, progress):
            gradient, pull = point.gradient[block], ridge[block] / most
            expected = (gradient - ridge[block] * table[block] + empirical[block]).clip(1e-300)
            move = np.zeros(gradient.shape)
            for _ in range(3):
                extra = expected * np.expm1(move)
                move -= ((gradient + extra + pull * move) / (expected + extra + pull)).clip(-1, 1)
            table[block] += move / most
        point = surface.at(table)
        yield point


def descend(
    objective: Objective, method: str, rate: float | None, epochs: int, tolerance: float, progress: Progress
) -> Iterator[Iterate]:
    """One step an epoch. `rate` is for the gradient method, which otherwise searches along each line."""
    surface = _Surface(objective, progress)
    point = surface.origin()
    if method == "gradient":
        points = _gradient(surface, point, rate)
    else:
        methods = {
            "conjugate-gradient": _conjugate_gradient,
            "lbfgs": _lbfgs,
            "iterative-scaling": _iterative_scaling,
        }
        points, rate = methods[method](surface, point), None
    stopping = StoppingRule(point.value, rate, epochs, tolerance, progress)
    for epoch in stopping.epochs():
        with np.errstate(over="ignore", invalid="ignore"):
            old, point = point, next(points)
            # Under L2 the objective is at most half the squared slope above its minimum.
            bound = _dot(point.slope, point.slope) / 2
        if point is old or bound == 0:
            stopping.note(point.value, 0.0)
        else:
            stopping.note(point.value, bound if objective.penalty == "l2" else None)
        yield Iterate(epoch, point.table, stopping.last, stopping.warnings, point.value, surface.passes)
