"""The support vector machine, with each class against the rest."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import row_range, slices
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, MarginLoss, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import costs_around, fit_choosing
from workbench.engine.learners.linear.margins import margin_facts, support
from workbench.engine.learners.linear.pruning import fit_in_blocks, too_many_weights
from workbench.engine.learners.solvers import newton, smo, svm_dual
from workbench.engine.learners.solvers.dual import solve_dual
from workbench.engine.learners.solvers.objective import Iterate, Loss, Objective
from workbench.engine.learners.solvers.stochastic import solve_stochastic
from workbench.engine.learners.weights import Linear, linear_scores


@dataclass(frozen=True)
class SVM(Learner):
    """Minimises ½‖w‖² + C Σ loss(y (w·x + b)) for each class against the rest; λ = 1/C.

    The hinge loss of a margin m is max(0, 1 - m), and the squared hinge is its square. A hard margin
    minimises ½‖w‖² with every m at least 1. On text the bias is penalised like a weight; with a hard margin,
    and on numeric tables, it is free.
    """

    name = "svm"
    title = "Support vector machine"
    help = "Learns a weight for each feature, so that the correct class is clearly ahead of the rest."
    example = "Only the texts near the boundary between classes, the support vectors, decide where it lies."
    margin_kind = "one-vs-all"
    halves_binary_score = False
    bytes_a_weight = 12
    playground_options = (("loss", "hinge"),)

    C: float | None = shared.cost_option(1.0)
    margin: str = option(
        "soft",
        "The margin is the gap on each side of the boundary. A soft margin lets some examples lie in the "
        "gap or on the wrong side, at a cost. A hard margin allows none, so it fails unless a straight "
        "boundary can separate the classes.",
        label="Margin",
        choices=("soft", "hard"),
        advanced=True,
    )
    loss: str = option(
        "squared-hinge",
        "How an example that crosses the edge of the margin is punished. With hinge, the cost is the "
        "distance by which it crosses (its slack). With squared-hinge, it is the square of that distance, "
        "so large mistakes cost much more.",
        label="Loss",
        choices=("squared-hinge", "hinge"),
        advanced=True,
    )
    optimizer: str = option(
        "dual",
        "The method that finds the weights. Dual (dual coordinate descent) is fast and exact. Subgradient "
        "(sub-gradient descent) is the simple textbook method, and is slower.",
        label="Optimiser",
        choices=("dual", "subgradient"),
        advanced=True,
    )
    rate: float | None = shared.rate_option()
    class_weight: str = shared.class_weight_option()
    epochs: int = shared.epochs_option(1000)
    tolerance: float = shared.tolerance_option()
    prune: bool = option(
        True,
        "If there are very many classes and features, drop the weights that are near zero, so that the "
        "model fits in memory. Smaller models always keep every weight.",
        label="Prune large models",
        advanced=True,
    )

    @property
    def margin_loss(self) -> MarginLoss:
        return "hinge" if self.loss == "hinge" or self.margin == "hard" else "squared hinge"

    def applies(self, name: str) -> bool:
        if name == "rate":
            return self.optimizer == "subgradient"
        return self.margin == "soft" or name not in ("C", "loss", "class-weight")

    def conflict(self) -> str | None:
        if self.margin == "hard" and self.optimizer == "subgradient":
            return "Sub-gradient descent works only with a soft margin. Use optimizer=dual or margin=soft."
        return None

    def shares_a_pass(self, numeric: bool) -> bool:
        usual = (self.margin, self.optimizer, self.class_weight) == ("soft", "dual", "none")
        return usual and self.C is not None and not numeric

    def prunes(self, features: float, classes: int) -> bool:
        usual = (self.margin, self.optimizer) == ("soft", "dual")
        return self.prune and usual and too_many_weights(features, classes)

    def fit_pruned(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        assert self.C is not None
        costs, squared = self.C * dataset.row_weights(self.class_weight), self._loss == "squared-hinge"

        def solve(block: Dataset, progress: Progress) -> Iterate:
            objective = Objective(block, self._loss, costs, free_bias=dataset.numeric)
            steps = solve_dual(objective, svm_dual.sweep, (squared,), self.epochs, self.tolerance, progress)
            return deque(steps, maxlen=1)[0]

        yield fit_in_blocks(solve, dataset, progress)

    @property
    def _loss(self) -> Loss:
        return "hinge" if self.loss == "hinge" else "squared-hinge"

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        self.refuse_conflict()
        if self.margin == "hard":
            objective = Objective(dataset, "hinge", np.zeros(len(dataset.y)), free_bias=True)
            steps = self._hard_steps(objective, progress)
        elif self.C is None:
            yield from fit_choosing(self, "C", costs_around(1.0), dataset, progress)
            return
        elif dataset.y.ndim == 1 and self.prunes(dataset.width, len(dataset.classes)):
            yield from self.fit_pruned(dataset, progress)
            return
        else:
            costs = self.C * dataset.row_weights(self.class_weight)
            objective = Objective(dataset, self._loss, costs, free_bias=dataset.numeric)
            steps = self._steps(objective, self.tolerance, progress)
        for step in steps:
            build = partial(Linear.from_table, step.table, objective.classes, rest=step.rest)
            value = partial(objective.of_step, step, progress)
            if not step.last or dataset.y.ndim == 2:
                yield Snapshot(step.epoch, build, value, warnings=step.warnings)
        if dataset.y.ndim == 2:
            return
        model = build()
        found = support(model, dataset, progress=progress)
        if self.margin == "hard" and found.margins.min() <= 0:
            raise WorkbenchError(
                f"No boundary that divides the classes was found in {counted(step.epoch, 'epoch')}. "
                "Either the data are not separable, or the margin is too narrow to find. Use margin=soft."
            )
        yield Snapshot(
            step.epoch, lambda: model, value, facts=margin_facts(model, found), warnings=step.warnings
        )

    def _steps(self, objective: Objective, tolerance: float, progress: Progress) -> Iterator[Iterate]:
        if self.optimizer == "subgradient":
            return solve_stochastic(objective, self.rate, self.epochs, tolerance, progress)
        if objective.free_bias and self.margin == "soft" and newton.is_narrow(objective.dataset.X):
            return newton.solve_newton(objective, self.epochs, tolerance, progress)
        if objective.free_bias and len(objective.costs) <= smo.MOST_ROWS:
            return smo.solve_pairs(objective, self.epochs, tolerance, progress)
        squared = objective.loss == "squared-hinge"
        limits = (self.epochs, tolerance, progress)
        return solve_dual(objective, svm_dual.sweep, (squared,), *limits, in_halves=True)

    def _hard_steps(self, objective: Objective, progress: Progress) -> Iterator[Iterate]:
        dataset = objective.dataset
        _refuse_twins(dataset, progress)
        strict = replace(objective, costs=np.full(len(dataset.y), np.inf))
        try:
            yield from self._steps(strict, self.tolerance / 10, progress)
        except smo.Inseparable as error:
            label = dataset.classes[error.column + (objective.columns == 1)]
            raise _inseparable(f'no straight boundary divides "{label}" from the rest') from None


def _inseparable(reason: str) -> WorkbenchError:
    return WorkbenchError(f"The data are not separable by a hard margin: {reason}. Use margin=soft.")


def _refuse_twins(dataset: Dataset, progress: Progress) -> None:
    """Equal rows in different classes are the usual obstacle in text; a random projection finds them."""
    direction = np.random.default_rng(0).normal(size=(dataset.X.shape[1], 2)).astype(np.float32)
    parts = (row_range(dataset.X, part) for part in slices(dataset.X, 2, progress))
    projections = (
        np.vstack([linear_scores(X, direction, np.zeros(2)) for X in parts]).view(np.complex128).ravel()
    )
    _, firsts, twin_of = np.unique(projections, return_index=True, return_inverse=True)
    others = dataset.y[firsts[twin_of]]
    for row in np.flatnonzero(others != dataset.y)[:1]:
        first, second = dataset.classes[others[row]], dataset.classes[dataset.y[row]]
        raise _inseparable(f'an example of "{first}" and one of "{second}" have the same features')
