"""Several labels for each document, or none."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.learners.base import Learner, Parameters
from workbench.engine.learners.wrappers.per_label import LabelScores, PerLabel
from workbench.engine.model.decision import Decision
from workbench.engine.model.schemes.base import LabelScheme, Metric
from workbench.engine.model.schemes.class_scores import ClassScores, scores_of_counts


class MultiLabel(LabelScheme):
    """An answer is a row of marks, and is right only if all are. A class id stands for that label alone."""

    exactness = "every label right"
    exclusive = False
    noun = "labels"

    @classmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        return data.multi_label

    def check(self, corpus: Corpus) -> None:
        if self.decision.vote or self.decision.order or corpus.tasks:
            raise WorkbenchError(
                "A vote, an order and several target words all need one label for each text.",
                "Do without them, or {give multi_label:first}.",
            )
        if unknown := [name for name in self.decision.own_thresholds() if name not in corpus.class_counts]:
            raise WorkbenchError(f"There is no label {quoted(unknown)} to have a threshold. Clear it.")

    def learner(self, chosen: Learner) -> Learner:
        return chosen.for_several_labels() or PerLabel(chosen, self.decision.threshold is None)

    def learner_for(self, classes: Sequence[str], chosen: Learner) -> Learner:
        if not classes:
            raise WorkbenchError("No training document has a label. Label some more.")
        return self.learner(chosen)

    def winners(self, votes: Array) -> Array:
        return votes > 0

    def encode(self, label_sets: Sequence[tuple[str, ...]], classes: Sequence[str]) -> Array:
        marks = [[name in names for name in classes] for names in label_sets]
        return np.array(marks, bool).reshape(-1, len(classes))

    def facets(self, classes: Sequence[str]) -> list[str]:
        return [name for name in classes if name != NONE]

    def thresholds(self, parameters: Parameters, classes: Sequence[str]) -> Array:
        """The user's for a label, or else the user's for all, or else the one that was chosen in training."""
        assert isinstance(parameters, LabelScores)
        own, common = self.decision.own_thresholds(), self.decision.threshold
        usual = parameters.thresholds if common is None else np.full(len(classes), common)
        return np.array([own.get(name, cut) for name, cut in zip(classes, usual.tolist(), strict=True)])

    def decide(self, scores: Array, parameters: Parameters) -> Array:
        return scores.argmax(axis=1)

    def marks(self, scores: Array, parameters: Parameters, classes: Sequence[str]) -> Array:
        marks = scores > self.thresholds(parameters, classes)
        if isinstance(parameters, LabelScores) and parameters.forced:
            marks[np.arange(len(scores)), scores.argmax(axis=1)] |= ~marks.any(axis=1)
        return marks

    def margins(self, scores: Array, parameters: Parameters, classes: Sequence[str]) -> Array:
        return np.abs(scores - self.thresholds(parameters, classes)).min(axis=1)

    def offsets(self, classes: int) -> Array:
        return np.zeros(classes)

    def vote(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        return predicted

    def probabilities(self, scores: Array, scale: float | Array = 1.0) -> Array:
        """Each label's own, so a row need not add up to 1. A score is half the log-odds."""
        return (1 + np.tanh(scores * scale)) / 2

    def confidence(self, probabilities: Array, answers: Array) -> Array:
        return np.where(answers, probabilities, 1 - probabilities).prod(axis=1)

    def _both(self, answers: Array, corpus: Corpus, rows: Rows) -> tuple[Array, Array]:
        """The answers and the truth as marks, with no mark for having none."""
        real = np.array(corpus.classes, dtype=object) != NONE
        given = answers if answers.ndim == 2 else answers[:, None] == np.arange(len(real))
        return given & real, corpus.marks[rows].toarray() & real

    def log_loss(self, probabilities: Array, answers: Array, corpus: Corpus, rows: Rows) -> float:
        right = np.where(self._both(answers, corpus, rows)[1], probabilities, 1 - probabilities)
        return float(-np.log(np.maximum(right, 1e-15)).sum(axis=1).mean())

    def correct(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        return np.asarray(np.equal(*self._both(predicted, corpus, rows)).all(axis=1))

    def truth(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        """The best label if the document has it, or else its rarest."""
        return np.where(
            np.logical_and(*self._both(predicted, corpus, rows)).any(axis=1), predicted, corpus.y[rows]
        )

    def metrics(
        self, answers: Array, corpus: Corpus, rows: Rows, weights: Array | None = None
    ) -> ClassScores:
        given, truth = self._both(answers, corpus, rows)
        tables = given & truth, truth, given
        return scores_of_counts(*(each.sum(axis=0) if weights is None else weights @ each for each in tables))

    def figures(self, answers: Array, best: Array, corpus: Corpus, rows: Rows) -> list[Metric]:
        given, truth = self._both(answers, corpus, rows)
        return [
            Metric(
                "micro_f1", "micro-F1", float(2 * (given & truth).sum() / max(given.sum() + truth.sum(), 1))
            ),
            Metric("precision_at_1", "precision at 1", float(truth[np.arange(len(best)), best].mean())),
        ]
