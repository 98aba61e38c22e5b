"""Maximum entropy, also called logistic regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from workbench.engine.learners import maxent_dual
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, Problem, Snapshot
from workbench.engine.learners.dual import solve_dual
from workbench.engine.learners.holdout import costs_around, fit_choosing
from workbench.engine.learners.linear import Linear
from workbench.engine.learners.objective import Objective
from workbench.engine.progress import Progress

USUAL_C = 30.0


@dataclass(frozen=True)
class MaxEnt(Learner):
    name = "maxent"
    title = "MaxEnt (logistic regression)"
    help = "Learns the weights that make the training labels most probable."
    example = 'A weight of 0.7 for "free" doubles the odds of spam.'

    C: float | None = shared.cost_option(USUAL_C)
    class_weight: str = shared.class_weight_option()
    epochs: int = shared.epochs_option(1000)
    tolerance: float = shared.tolerance_option()

    @property
    def probabilistic(self) -> bool:
        return True

    def fit(self, problem: Problem, progress: Progress) -> Iterator[Snapshot]:
        if self.C is None:
            yield from fit_choosing(self, "C", costs_around(USUAL_C), problem, progress)
            return
        joint = len(problem.classes) > 2
        costs = self.C * problem.row_weights(self.class_weight)
        objective = Objective(problem, "softmax" if joint else "logistic", costs, problem.numeric)
        for step in solve_dual(objective, maxent_dual.sweep, joint, self.epochs, self.tolerance, progress):
            yield Snapshot(
                step.epoch,
                partial(Linear.from_table, step.table, objective.classes, 1.0 if joint else 0.5),
                partial(objective.value, step.table, progress),
                warnings=step.warnings,
            )
