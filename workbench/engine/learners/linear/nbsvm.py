"""An SVM on features scaled by Naive Bayes's log-count ratios (Wang and Manning, 2012)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import blocks, class_totals, row_range, slices, with_values
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import costs_around, fit_choosing
from workbench.engine.learners.probabilistic.naive_bayes import label_log_ratios
from workbench.engine.learners.solvers.dual import solve_dual
from workbench.engine.learners.solvers.objective import Objective
from workbench.engine.learners.solvers.svm_dual import scaled_sweep
from workbench.engine.learners.weights import Linear, columns_for, linear_scores

# The ratios lengthen the rows, so a smaller C than the SVM's serves.
USUAL_C = 0.1


@dataclass(frozen=True)
class NBSVM(Learner):
    """For each class against the rest, minimises ½‖w‖² + C Σ max(0, 1 - y (w·(r∘x) + b))²; λ = 1/C.

    r = log((p / ‖p‖₁) / (q / ‖q‖₁)), where p and q are α plus the counts inside and outside the class.
    The model is then r∘(β w + (1 - β) × the mean of |w|), with the bias β b. The bias is penalised.
    """

    name = "nbsvm"
    title = "NBSVM"
    help = "An SVM that gives more weight to the features that Naive Bayes finds useful."
    example = 'In film reviews, "dull" counts for more than "film" even before the SVM is trained.'
    default_weighting = "binary"
    bytes_a_weight = 20
    tuning_rank_on_text = 1

    C: float | None = shared.cost_option(USUAL_C)
    alpha: float = option(
        1.0,
        "A number that is added to every count of a feature in a class (smoothing). Raise it to trust "
        "rare features less.",
        label="Smoothing α",
        low=1e-9,
        high=1e9,
        usual=(0.01, 10.0),
        log=True,
    )
    beta: float = option(
        0.25,
        "How much the SVM decides the weights. At 0 they come from Naive Bayes alone, and at 1 from the "
        "SVM alone.",
        label="SVM share β",
        low=0.0,
        high=1.0,
        usual=(0.0, 1.0),
    )
    class_weight: str = shared.class_weight_option()
    epochs: int = shared.epochs_option(1000)
    # The blend moves the weights far more than the last digits of the SVM's optimum would.
    tolerance: float = shared.tolerance_option(1e-2)

    def shares_a_pass(self, numeric: bool) -> bool:
        return self.C is not None and self.class_weight == "none"

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        dataset.refuse_negative_values("NBSVM", "choose another learner, such as svm")
        if self.C is None:
            yield from fit_choosing(self, "C", costs_around(USUAL_C), dataset, progress)
            return
        ratios = self._ratios(dataset, progress)
        squares = np.square(ratios)
        lengths = np.empty((len(dataset.y), ratios.shape[1]))
        for part in slices(dataset.X, ratios.shape[1], progress):
            X = row_range(dataset.X, part)
            lengths[part] = linear_scores(with_values(X, np.square(X.data)), squares, np.zeros(1))
        objective = Objective(
            dataset, "squared-hinge", self.C * dataset.row_weights(self.class_weight), False
        )
        for step in solve_dual(
            objective, scaled_sweep, (squares,), self.epochs, self.tolerance, progress, lengths
        ):
            yield Snapshot(
                step.epoch,
                partial(self._blend, step.table, ratios, objective.classes),
                partial(_value, objective, step.table, ratios, progress),
                warnings=step.warnings,
            )

    def _ratios(self, dataset: Dataset, progress: Progress) -> Array:
        if dataset.y.ndim == 2:
            return label_log_ratios(dataset, self.alpha, progress)
        classes = len(dataset.classes)
        counts = class_totals(dataset.X, dataset.y, classes, progress)
        totals, added = counts.sum(axis=0), self.alpha * len(counts)
        ratios = np.empty((len(counts), columns_for(classes)), np.float32)
        for block in blocks(counts, progress):
            inside = (counts[block] + self.alpha) / (totals + added)
            rest = counts[block].sum(axis=1, keepdims=True) - counts[block]
            outside = (rest + self.alpha) / (totals.sum() - totals + added)
            ratios[block] = np.log(inside / outside)[:, -ratios.shape[1] :]
        return ratios

    def _blend(self, table: Array, ratios: Array, classes: int) -> Linear:
        mean = np.abs(_unscaled(table, ratios)).sum(axis=0, dtype=np.float64) / max(len(ratios), 1)
        blend = self.beta * table[:, : ratios.shape[1]]
        blend[:-1] += ((1 - self.beta) * mean).astype(np.float32) * ratios
        return Linear.from_table(blend, classes)


def _unscaled(table: Array, ratios: Array) -> Array:
    return np.divide(table[:-1, : ratios.shape[1]], ratios, out=np.zeros_like(ratios), where=ratios != 0)


def _value(objective: Objective, table: Array, ratios: Array, progress: Progress) -> float:
    squares = np.square(_unscaled(table, ratios)).sum(dtype=np.float64) + np.square(table[-1]).sum()
    return replace(objective, penalty="none").value(table, progress) + float(squares) / 2
