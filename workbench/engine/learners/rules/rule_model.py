"""What the tree and the decision list share: models that can be read as rules."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import percent
from workbench.engine.base.phrases import counted
from workbench.engine.learners.dataset import Namer
from workbench.engine.learners.parameters import Parameters


@dataclass(frozen=True)
class DecisionRule:
    # All must hold. The rule that takes whatever is left has none.
    conditions: tuple[str, ...]
    # The column that each condition tests.
    features: tuple[int, ...]
    label: str
    # The share of the rule's training documents that have the label, after any class weights.
    probability: float
    documents: int

    def __str__(self) -> str:
        start = f"if {' and '.join(self.conditions)} then" if self.conditions else "otherwise"
        return f"{start} {self.label} ({percent(self.probability, 0)}, {counted(self.documents, 'document')})"


@dataclass(frozen=True, eq=False)
class RuleModel(Parameters):
    """Sends each document to one outcome, and scores it by the training documents that went the same way."""

    # How many columns a matrix has.
    width: int
    # float32, outcomes by classes: training documents, after any class weights.
    counts: Array
    # int64, by outcome.
    documents: Array

    @property
    @abstractmethod
    def rule_count(self) -> int: ...

    @abstractmethod
    def rules(self, feature_names: Namer, classes: Sequence[str], limit: int = 1000) -> list[DecisionRule]:
        """At most `limit` rules, the most important first."""

    def outcome_scores(self, outcomes: Array) -> Array:
        """Log shares of the classes, centred. One more document, spread evenly, keeps them finite."""
        logs = np.log(self.counts[outcomes].astype(np.float64) + 1 / self.counts.shape[1])
        return logs - logs.mean(axis=1, keepdims=True)

    def rule_for(
        self, outcome: int, tests: Sequence[tuple[int, str]], classes: Sequence[str]
    ) -> DecisionRule:
        counts = self.counts[outcome]
        return DecisionRule(
            tuple(condition for _, condition in tests),
            tuple(int(feature) for feature, _ in tests),
            classes[int(counts.argmax())],
            float(counts.max() / counts.sum()),
            int(self.documents[outcome]),
        )

    def __post_init__(self) -> None:
        filled = len(self.counts) and self.counts.any(axis=1).all() and (self.documents > 0).all()
        if not filled or (self.counts < 0).any():
            raise ValueError("the counts are impossible")
