"""Maximum entropy, also called logistic regression."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, softmax
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import row_range, slices
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, MarginLoss, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import costs_around, fit_choosing
from workbench.engine.learners.parameters import Parameters, Workings
from workbench.engine.learners.solvers import maxent_dual
from workbench.engine.learners.solvers.descent import descend
from workbench.engine.learners.solvers.dual import solve_dual
from workbench.engine.learners.solvers.objective import Iterate, Objective, add_row_totals
from workbench.engine.learners.solvers.stochastic import solve_stochastic
from workbench.engine.learners.weights import Linear

# Rows of unit length need large weights to give confident probabilities.
USUAL_C = 30.0
_SEPARABLE = (
    "The training data are separable: some weights classify every example correctly. Without a penalty, "
    "those weights would grow for ever, so there is no best model. Set penalty to l2 or l1."
)


@dataclass(frozen=True, eq=False)
class ExpectedCounts:
    """Features by classes. At the optimum, empirical - expected = pull wherever a weight is not zero."""

    empirical: Array
    expected: Array
    # The penalty's slope: λw under L2, λ sign(w) under L1, and zero under none.
    pull: Array


@dataclass(frozen=True)
class MaxEnt(Learner):
    """Minimises penalty(w) - C Σ log p(y|x), where p(y|x) is the softmax of the scores; λ = 1/C.

    The penalty is ½‖w‖², ‖w‖₁ or nothing. Two classes share one weight vector, whose score is the log-odds,
    and each class shows half of it. One-vs-all fits such a model for each class. The bias is penalised like a
    weight, except on numeric tables.
    """

    name = "maxent"
    title = "MaxEnt (logistic regression)"
    help = "Learns the weights that make the training labels most probable."
    example = (
        'If the weight of "free" is 0.7 higher for spam than for other mail, then adding 1 to its value '
        "doubles the odds of spam."
    )
    tuning_rank_on_text = 3
    tuning_rank_on_numbers = 2

    C: float | None = shared.cost_option(USUAL_C)
    penalty: str = option(
        "l2",
        "How large weights are discouraged (regularisation). L2 keeps all the weights small. L1 sets most "
        "of them to exactly zero, so the model uses few features. With none, the model may overfit.",
        label="Penalty",
        choices=("l2", "l1", "none"),
    )
    optimizer: str = option(
        "auto",
        "The method that searches for the best weights. All the methods look for the same weights, but at "
        "very different speeds. Auto chooses a fast one.",
        label="Optimiser",
        choices=("auto", "dual", "lbfgs", "conjugate-gradient", "gradient", "sgd", "iterative-scaling"),
        advanced=True,
    )
    rate: float | None = shared.rate_option()
    multiclass: str = shared.multiclass_option()
    class_weight: str = shared.class_weight_option()
    epochs: int = shared.epochs_option(300)
    tolerance: float = shared.tolerance_option()

    @property
    def margin_loss(self) -> MarginLoss:
        return "logistic"

    @property
    def probabilistic(self) -> bool:
        return self.multiclass == "joint"

    @property
    def bytes_a_weight(self) -> int:  # type: ignore[override]
        # L-BFGS remembers its last steps, in float64.
        lbfgs = self.optimizer == "lbfgs" or (self.optimizer == "auto" and self.penalty != "l2")
        return 170 if lbfgs else 12

    def applies(self, name: str) -> bool:
        if name == "rate":
            return self.optimizer in ("gradient", "sgd")
        return name != "C" or self.penalty != "none"

    def conflict(self) -> str | None:
        if self.optimizer == "dual" and self.penalty != "l2":
            return "Dual coordinate ascent needs the L2 penalty. Use penalty=l2 or optimizer=auto."
        if self.penalty == "l1" and self.optimizer not in ("auto", "lbfgs", "gradient"):
            return (
                f"The {self.optimizer} optimiser cannot reach the exact zeros of the L1 penalty. "
                "Use optimizer=auto, lbfgs or gradient, or another penalty."
            )
        return None

    def shares_a_pass(self, numeric: bool) -> bool:
        usual = self.optimizer in ("auto", "dual", "lbfgs") and self.class_weight == "none"
        return usual and self.C is not None

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        self.refuse_conflict()
        if self.C is None and self.penalty != "none":
            yield from fit_choosing(self, "C", costs_around(USUAL_C), dataset, progress)
            return
        objective = self._objective(dataset)
        optimizer, chosen = self.optimizer, {}
        if optimizer == "auto":
            optimizer = chosen["optimizer"] = (
                "dual" if self.penalty == "l2" and not dataset.numeric else "lbfgs"
            )
        for step in self._steps(objective, optimizer, progress):
            facts = {"passes over the data": step.passes or step.epoch}
            warnings = step.warnings
            if step.last and self.penalty == "l1":
                facts["weights that are not zero"] = int(np.count_nonzero(step.table[:-1]))
            # A single error would cost at least this much.
            if step.last and self.penalty == "none" and (step.value or 0) < np.log(2) * objective.costs.min():
                warnings = (_SEPARABLE,)
            yield Snapshot(
                step.epoch,
                partial(
                    Linear.from_table,
                    step.table,
                    objective.classes,
                    0.5 if objective.classes == 2 or dataset.y.ndim == 2 else 1,
                ),
                partial(objective.of_step, step, progress),
                chosen=chosen,
                facts=facts,
                warnings=warnings,
            )

    @property
    def _cost(self) -> float:
        return 1.0 if self.penalty == "none" else self.C or USUAL_C

    def _objective(self, dataset: Dataset) -> Objective:
        joint = self.multiclass == "joint" and len(dataset.classes) > 2 and dataset.y.ndim == 1
        costs = self._cost * dataset.row_weights(self.class_weight)
        return Objective(dataset, "softmax" if joint else "logistic", costs, dataset.numeric, self.penalty)

    def _steps(self, objective: Objective, optimizer: str, progress: Progress) -> Iterator[Iterate]:
        limits = (self.epochs, self.tolerance, progress)
        if optimizer == "dual":
            return solve_dual(objective, maxent_dual.sweep, (objective.loss == "softmax",), *limits)
        if optimizer == "sgd":
            return solve_stochastic(objective, self.rate, *limits)
        if optimizer == "iterative-scaling":
            objective.dataset.refuse_negative_values("Iterative scaling", "use optimizer=auto")
        return descend(objective, optimizer, self.rate, *limits)

    def counts(self, parameters: Parameters, dataset: Dataset, progress: Progress) -> ExpectedCounts:
        """Each feature's total in each class of the training data, and the total that the model expects."""
        classes = len(dataset.classes)
        one_vs_all = self.multiclass != "joint" and classes > 2
        weights = dataset.row_weights(self.class_weight)[:, None]
        empirical, expected = np.zeros((2, dataset.X.shape[1] + 1, classes))
        for part in slices(dataset.X, 3 * classes, progress):
            scores = parameters.scores(row_range(dataset.X, part))
            shares = (1 + np.tanh(scores / 2)) / 2 if one_vs_all else softmax(scores)
            add_row_totals(dataset, part, weights[part] * shares, expected)
            add_row_totals(
                dataset, part, weights[part] * (dataset.y[part, None] == range(classes)), empirical
            )
        w = parameters.class_weights() * (2 if classes == 2 else 1)
        slope = w if self.penalty == "l2" else np.sign(w) * (self.penalty == "l1")
        return ExpectedCounts(empirical[:-1], expected[:-1], slope / self._cost)

    def workings(
        self,
        parameters: Parameters,
        label: int,
        chosen: Mapping[str, Any],
        dataset: Callable[[], Dataset],
        progress: Progress,
    ) -> Workings:
        learner, data, usual = self.with_values(chosen), dataset(), MaxEnt()
        limits = (self.optimizer, self.epochs, self.tolerance)
        if limits == (usual.optimizer, usual.epochs, usual.tolerance) and self.penalty != "none":
            # Training stops once predictions have settled, which is before the counts balance.
            parameters = replace(learner, epochs=3000, tolerance=1e-12).solve(data, progress)
        found = learner.counts(parameters, data, progress)
        empirical, expected = found.empirical[:, label].copy(), found.expected[:, label].copy()
        return [
            ("empirical", empirical),
            ("expected", expected),
            ("difference", empirical - expected),
            # Of two classes, each scores half of the one weight that the penalty sees.
            *([("w", 2 * parameters.class_weights()[:, label])] if len(data.classes) == 2 else []),
            ("λ sign(w)" if self.penalty == "l1" else "λw", found.pull[:, label].copy()),
        ]
