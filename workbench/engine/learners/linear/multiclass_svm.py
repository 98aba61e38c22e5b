"""Crammer and Singer's SVM, in which the classes compete within one objective."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import Sparse, score_row, update_row
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, MarginLoss, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import costs_around, fit_choosing
from workbench.engine.learners.linear.margins import margin_facts, support
from workbench.engine.learners.solvers.dual import solve_dual
from workbench.engine.learners.solvers.objective import Objective
from workbench.engine.learners.weights import Linear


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
    bias_share: float,
) -> tuple[float, float]:
    """A row's duals are its cost times (its true class minus a distribution), found by projection."""
    classes = duals.shape[1]
    aims = np.empty(classes)
    gap = value = 0.0
    for row in order:
        score_row(X, row, table, scores)
        own, cost = y[row], costs[row]
        reach = 1 / (lengths[row] + bias_share)
        loss, level = 0.0, -np.inf
        for k in range(classes):
            violation = 0.0 if k == own else 1.0 + scores[k] - scores[own]
            share = cost * (k == own) - duals[row, k]
            loss = max(loss, violation)
            gap -= share * violation
            value += duals[row, k] * scores[k] / 2
            aims[k] = share + violation * reach
            level = max(level, aims[k] - cost)
        gap += cost * loss
        value += cost * loss
        if loss == 0 and duals[row, own] == 0:
            continue
        # Raise the level until the aims above it exceed it by `cost` in all.
        before = classes + 1
        while True:
            above, total = 0, -cost
            for k in range(classes):
                above += aims[k] > level
                total += aims[k] * (aims[k] > level)
            if not 0 < above < before:
                break
            before, level = above, total / above
        others = 0.0
        for k in range(classes):
            if k != own:
                new = min(level - aims[k], 0.0)
                others += new
                step[k], duals[row, k] = new - duals[row, k], new
        step[own], duals[row, own] = -others - duals[row, own], -others
        update_row(X, row, table, step, bias_share)
    return gap, value


@dataclass(frozen=True)
class MulticlassSVM(Learner):
    """Minimises ½‖w‖² + C Σ max(0, 1 + the best wrong class's score - the right class's score); λ = 1/C.

    w is every class's weights as one vector. The biases are part of it, except on numeric tables.
    """

    name = "multiclass-svm"
    title = "Multiclass SVM"
    help = (
        "Learns all classes together, so that the correct one scores clearly above the others "
        "(Crammer-Singer)."
    )
    example = 'For "serve a sentence", the sense jail must score at least 1 more than every other sense.'
    margin_kind = "joint"
    bytes_a_weight = 12
    tuning_rank_on_text = 4
    tuning_rank_on_numbers = 5

    C: float | None = shared.cost_option(1.0)
    class_weight: str = shared.class_weight_option()
    epochs: int = shared.epochs_option(1000)
    tolerance: float = shared.tolerance_option()

    @property
    def margin_loss(self) -> MarginLoss:
        return "hinge"

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        if self.C is None:
            yield from fit_choosing(self, "C", costs_around(1.0), dataset, progress)
            return
        costs = self.C * dataset.row_weights(self.class_weight)
        objective = Objective(dataset, "crammer-singer", costs, dataset.numeric)
        for step in solve_dual(objective, _sweep, (), self.epochs, self.tolerance, progress):
            # The two columns of a two-class model are opposites.
            table = step.table[:, 1:] if objective.classes == 2 else step.table
            build = partial(Linear.from_table, table, objective.classes)
            value = partial(objective.of_step, step, progress)
            if not step.last:
                yield Snapshot(step.epoch, build, value)
        model = build()
        facts = margin_facts(model, support(model, dataset, True, progress), joint=True)
        yield Snapshot(step.epoch, lambda: model, value, facts=facts, warnings=step.warnings)
