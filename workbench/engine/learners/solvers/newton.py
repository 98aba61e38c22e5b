"""Newton's method for a soft-margin SVM with a free bias, on a table with few columns.

Where classes overlap in a few dimensions, dual methods need a number of steps that grows with C. Newton's
method does not. The hinge's corner is rounded off, and the rounding is narrowed until it no longer matters.
"""

from collections.abc import Iterator

import numpy as np

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.progress import Progress
from workbench.engine.learners.solvers.objective import Iterate, Objective
from workbench.engine.learners.solvers.stopping import unconverged
from workbench.engine.learners.weights import signs

MOST_FEATURES = 100
_MOST_CELLS = 5_000_000
_BISECTIONS = 30


def is_narrow(X: Matrix) -> bool:
    return X.shape[1] <= MOST_FEATURES and X.shape[0] * X.shape[1] <= _MOST_CELLS


class _BinaryObjective:
    """One class against the rest. The loss's slope is slack / width, up to `steepest`."""

    def __init__(self, objective: Objective, points: Array, sign: Array, tolerance: float) -> None:
        self.points, self.sign, self.costs = points, sign, objective.costs
        self.weights = np.zeros(points.shape[1])
        self.ridge = np.append(np.ones(points.shape[1] - 1), 0)
        hinge = objective.loss == "hinge"
        self.width, self.steepest = (2.0, 1.0) if hinge else (0.5, np.inf)
        self.narrowest = max(tolerance / 10, 1e-8) if hinge else self.width
        self.done = False

    def _pushes(self, slack: Array) -> Array:
        return self.costs * (slack / self.width).clip(0, self.steepest)

    def step(self, progress: Progress) -> None:
        slack = 1 - self.sign * (self.points @ self.weights)
        pushes = self._pushes(slack)
        gradient = self.ridge * self.weights - (self.sign * pushes) @ self.points
        curved = (slack > 0) & (slack < self.steepest * self.width)
        some = self.points[curved]
        curvature = (some.T * (self.costs[curved] / self.width)) @ some + np.diag(self.ridge)
        # With no row on the curve the bias has no curvature, and the line search sets the step's length.
        curvature[-1, -1] = curvature[-1, -1] or self.costs.mean() / self.width
        curvature += np.diag(1e-12 * curvature.diagonal())
        direction = -np.linalg.solve(curvature, gradient)
        length = self._search(slack, direction, progress)
        self.weights += length * direction
        if -length * (gradient @ direction) <= 1e-10 * (pushes.sum() + self.ridge @ self.weights**2):
            self.done = self.width <= self.narrowest
            self.width = max(self.width / 8, self.narrowest)

    def _search(self, slack: Array, direction: Array, progress: Progress) -> float:
        """The step at which the objective stops falling."""
        gains, pulled = self.sign * (self.points @ direction), self.ridge * direction

        def slope(length: float) -> float:
            progress.check()
            return pulled @ (self.weights + length * direction) - self._pushes(slack - length * gains) @ gains

        if abs(slope(1.0)) <= 1e-6 * abs(slope(0.0)):
            return 1.0
        low, high = 1e-15, 1e9
        for _ in range(_BISECTIONS):
            middle = (low * high) ** 0.5
            low, high = (middle, high) if slope(middle) < 0 else (low, middle)
        return low


def solve_newton(
    objective: Objective, epochs: int, tolerance: float, progress: Progress
) -> Iterator[Iterate]:
    dataset = objective.dataset
    points = np.column_stack([dataset.X.toarray(), np.ones(len(dataset.y))])
    columns = [
        _BinaryObjective(objective, points, sign, tolerance) for sign in signs(dataset.y, objective.classes).T
    ]
    for epoch in range(1, epochs + 1):
        progress.update(f"Epoch {epoch}", epoch / (epoch + 20))
        for column in columns:
            if not column.done:
                column.step(progress)
        done = all(column.done for column in columns)
        table = np.column_stack([column.weights for column in columns])
        cut_short = epoch == epochs and not done
        yield Iterate(epoch, table, done or cut_short, (unconverged(epoch),) if cut_short else ())
        if done:
            return
