"""The support vector machine, with each class against the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from workbench.engine.arrays import Array
from workbench.engine.kernels import kernel
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, Problem, Snapshot
from workbench.engine.learners.dual import solve_dual
from workbench.engine.learners.holdout import costs_around, fit_choosing
from workbench.engine.learners.linear import Linear
from workbench.engine.learners.objective import Loss, Objective
from workbench.engine.learners.rows import Sparse, score_row, update_row
from workbench.engine.options import option
from workbench.engine.progress import Progress


@kernel
def _sweep(
    order: Array,
    X: Sparse,
    y: Array,
    costs: Array,
    lengths: Array,
    table: Array,
    duals: Array,
    scores: Array,
    step: Array,
    squared: bool,
) -> tuple[float, float]:
    columns = duals.shape[1]
    gap = value = 0.0
    for row in order:
        score_row(X, row, table, scores)
        cost = costs[row]
        ridge = 0.5 / cost if squared else 0.0
        ceiling = np.inf if squared else cost
        reach = 1 / (lengths[row] + ridge)
        own = y[row] - (columns == 1)
        moved = 0.0
        for column in range(columns):
            sign = 1.0 if column == own else -1.0
            old, margin = sign * duals[row, column], sign * scores[column]
            slack = 1 - margin if margin < 1 else 0.0
            loss = cost * slack * (slack if squared else 1.0)
            gap += loss + old * (margin - 1 + ridge * old / 2)
            value += loss + old * margin / 2
            new = old + (1 - margin - ridge * old) * reach
            new = 0.0 if new < 0 else ceiling if new > ceiling else new
            duals[row, column] = sign * new
            step[column] = sign * (new - old)
            moved += (new - old) * (new - old)
        if moved > 0:
            update_row(X, row, table, step, 1.0)
    return gap, value


@dataclass(frozen=True)
class SVM(Learner):
    name = "svm"
    title = "Support vector machine"
    help = "Finds the boundary that keeps the classes furthest apart, each class against the rest."
    example = "Only the texts near the boundary, the support vectors, decide where it lies."

    C: float | None = shared.cost_option(1.0)
    loss: str = option(
        "squared-hinge",
        "What an example inside the margin costs: its slack, or the square of it.",
        label="Loss",
        choices=("squared-hinge", "hinge"),
    )
    class_weight: str = shared.class_weight_option()
    epochs: int = shared.epochs_option(1000)
    tolerance: float = shared.tolerance_option()

    def fit(self, problem: Problem, progress: Progress) -> Iterator[Snapshot]:
        if self.C is None:
            yield from fit_choosing(self, "C", costs_around(1.0), problem, progress)
            return
        costs = self.C * problem.row_weights(self.class_weight)
        objective = Objective(problem, cast(Loss, self.loss), costs, problem.numeric)
        for step in solve_dual(
            objective, _sweep, self.loss != "hinge", self.epochs, self.tolerance, progress
        ):
            yield Snapshot(
                step.epoch,
                partial(Linear.from_table, step.table, objective.classes),
                partial(objective.value, step.table, progress),
                warnings=step.warnings,
            )
