"""Yarowsky's decision list: the single strongest piece of evidence decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import blocks, class_totals, row_range, slices
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import WEIGHTS, Learner, Snapshot
from workbench.engine.learners.dataset import Dataset, Namer
from workbench.engine.learners.parameters import saved_array
from workbench.engine.learners.rules.rule_model import DecisionRule, RuleModel

_ABOVE_ZERO = (
    "A decision list asks only whether a number is above zero. For a column of a table, that means above "
    "the column's mean. Try the decision tree, which finds the best threshold for each number."
)


@dataclass(frozen=True, eq=False)
class RuleList(RuleModel):
    """Outcome n is the nth rule, and the last is the default."""

    kind = "decision-list"

    # int64: the column that each rule looks for.
    features: Array

    def _first_rules(self, X: Matrix) -> Array:
        default = len(self.features)
        ranks = np.full(self.width, default)
        ranks[self.features] = np.arange(default)
        first = np.full(X.shape[0], default)
        for part in slices(X, 1):
            some = row_range(X, part)
            filled = np.flatnonzero(np.diff(some.indptr))
            matches = np.where(some.data > 0, ranks[some.indices], default)
            first[part][filled] = np.minimum.reduceat(matches, some.indptr[filled])
        return first

    def scores(self, X: Matrix) -> Array:
        return self.outcome_scores(self._first_rules(X))

    def class_weights(self) -> Array:
        weights = np.zeros((self.width, self.counts.shape[1]), np.float32)
        outcomes = np.arange(len(self.features))
        weights[self.features] = self.outcome_scores(outcomes)
        return weights

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        """The rule that fired has the whole score; when none did, the bias has it."""
        first = self._first_rules(x)
        (scores,) = self.outcome_scores(first)
        fired = np.isin(x.indices, self.features[first[0] : first[0] + 1])
        return scores * (not fired.any()), fired[:, None] * scores

    @property
    def rule_count(self) -> int:
        return len(self.counts)

    def rules(self, feature_names: Namer, classes: Sequence[str], limit: int = 1000) -> list[DecisionRule]:
        features = self.features[:limit].tolist()
        tests = [[test] for test in zip(features, feature_names(features), strict=True)] + [[]]
        return [self.rule_for(index, test, classes) for index, test in enumerate(tests[:limit])]

    def to_saved(self) -> Saved:
        return {}, {"features": self.features, "counts": self.counts, "documents": self.documents}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        tested = saved_array(saved, "features", np.int64, (None,))
        if ((tested < 0) | (tested >= features)).any():
            raise ValueError("a rule tests a feature that the model lacks")
        counts = saved_array(saved, "counts", np.float32, (len(tested) + 1, classes))
        return cls(features, counts, saved_array(saved, "documents", np.int64, (len(counts),)), tested)


@dataclass(frozen=True)
class DecisionList(Learner):
    """Orders the features by log((documents of the likeliest class + α) / (documents of the others + α)).

    The first feature in that order that a text has, with a value above zero, gives its class. A feature that
    is no surer than the commonest class is dropped, and a text that matches no rule gets that class.
    """

    name = "decision-list"
    title = "Decision list"
    help = (
        "Makes a rule of each feature, and sorts the rules by reliability. The first rule that matches "
        "decides."
    )
    example = (
        'If the text has "plant life", answer living. Otherwise, if it has "manufacturing", answer '
        "factory. And so on."
    )
    default_weighting = "binary"
    linear = False
    weight_label = "log-odds of the rule"
    weights_are_logs = True
    shows = WEIGHTS | {"rules"}

    alpha: float = option(
        0.5,
        "A number that is added to a rule's counts of right and wrong examples (smoothing). Raise it to "
        "move rules with few examples down the list.",
        label="Smoothing α",
        low=1e-9,
        high=1e9,
        usual=(0.01, 10.0),
        log=True,
    )
    rules: int = option(
        100_000,
        "The most rules to keep, from the top of the list. Lower it for a shorter list that is easier to "
        "read.",
        label="Rules",
        low=1,
        high=10_000_000,
        usual=(1, 100_000),
        log=True,
    )
    class_weight: str = shared.class_weight_option()

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        progress.update("Counting", 0.0)
        sizes = dataset.class_sizes()
        weights = np.bincount(dataset.y, dataset.row_weights(self.class_weight)) / sizes
        table = class_totals(dataset.X, dataset.y, len(sizes), progress, presence=True)
        default = (sizes * weights).astype(np.float32)
        strengths = np.empty(len(table))
        for block in blocks(table, progress):
            counts = table[block] * weights
            best, total = counts.max(axis=1), counts.sum(axis=1)
            surer = best * len(dataset.y) > default.max() * total * (1 + 1e-6)
            strengths[block] = surer * (best + self.alpha) / (total - best + self.alpha)
        kept = np.argsort(-strengths, kind="stable")[: min(self.rules, np.count_nonzero(strengths))]
        model = RuleList(
            len(table),
            np.vstack([table[kept] * weights, default]).astype(np.float32),
            np.append(table[kept].sum(axis=1), len(dataset.y)).astype(np.int64),
            kept.astype(np.int64),
        )
        warnings = (_ABOVE_ZERO,) if dataset.numeric and dataset.has_negative_values else ()
        yield Snapshot(1, lambda: model, facts={"rules": model.rule_count}, warnings=warnings)
