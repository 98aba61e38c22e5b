"""Several labels for each document, or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.sense_table import ClassTable
from workbench.engine.learners.base import Learner
from workbench.engine.learners.parameters import Parameters
from workbench.engine.learners.wrappers.per_label import LabelScores, PerLabel
from workbench.engine.model.decision import Decision
from workbench.engine.model.metrics import ACCURACY, MACRO_F1, MICRO_F1, PRECISION_AT_1, Metric
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.model.schemes.class_scores import ClassScores, scores_of_counts

_EVERY_LABEL_RIGHT = replace(ACCURACY, title="every label right")


class MultiLabel(LabelScheme):
    """An answer is a row of marks, and is right only if all are. A class id stands for that label alone."""

    exclusive = False
    noun = "labels"

    @classmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        return data.multi_label

    def check(self, corpus: Corpus) -> None:
        if self.decision.vote or self.decision.order or corpus.tasks:
            raise WorkbenchError(
                "A vote, an order of classes and several target words all need exactly one label for each "
                "text.",
                "Do without them, or {give multi_label:first}.",
            )
        if unknown := [name for name in self.decision.own_thresholds() if name not in corpus.class_counts]:
            raise WorkbenchError(
                f"A threshold is set for {quoted(unknown)}, but there is no label of that name. Clear the "
                "threshold."
            )

    def learner(self, chosen: Learner) -> Learner:
        own = chosen.for_several_labels()
        return own or PerLabel(chosen, self.decision.threshold is None, self.decision.cap_shares)

    def learner_for(self, classes: Sequence[str], chosen: Learner) -> Learner:
        if not classes:
            raise WorkbenchError("No training document has a label. Label some more documents.")
        return self.learner(chosen)

    def winners(self, votes: Array) -> Array:
        return votes > 0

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

    def confidence(self, probabilities: ClassTable, answers: Array) -> Array:
        return np.where(answers, probabilities, 1 - np.asarray(probabilities)).prod(axis=1)

    def _both(self, answers: Array, corpus: Corpus, rows: Rows) -> tuple[Array, Array]:
        """The answers and the truth as marks, with no mark for having none."""
        real = np.array(corpus.classes, dtype=object) != NONE
        given = answers if answers.ndim == 2 else answers[:, None] == np.arange(len(real))
        return given & real, corpus.marks[rows].toarray() & real

    def log_loss(self, probabilities: ClassTable, answers: Array, corpus: Corpus, rows: Rows) -> float:
        right = np.where(self._both(answers, corpus, rows)[1], probabilities, 1 - np.asarray(probabilities))
        return float(-np.log(np.maximum(right, 1e-15)).sum(axis=1).mean())

    def correct(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        return np.asarray(np.equal(*self._both(predicted, corpus, rows)).all(axis=1))

    def truth(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        """The best label if the document has it, or else its rarest."""
        return np.where(
            np.logical_and(*self._both(predicted, corpus, rows)).any(axis=1), predicted, corpus.y[rows]
        )

    def tables(self, answers: Array, corpus: Corpus, rows: Rows) -> tuple[Matrix, Matrix]:
        given, truth = map(scipy_sparse().csr_matrix, self._both(answers, corpus, rows))
        return given, truth

    def class_scores(self, answers: Array, corpus: Corpus, rows: Rows) -> ClassScores:
        given, truth = self._both(answers, corpus, rows)
        tables = given & truth, truth, given
        return scores_of_counts(*(each.sum(axis=0) for each in tables))

    def metrics(self, classes: Sequence[str]) -> tuple[Metric, ...]:
        return MICRO_F1, MACRO_F1, _EVERY_LABEL_RIGHT, PRECISION_AT_1

    def counts(
        self, metric: Metric, answers: Array, best: Array, corpus: Corpus, rows: Rows
    ) -> Array | Matrix:
        # A text that got no answer at all is wrong, even if it has no label.
        if metric == ACCURACY:
            return np.column_stack([self.correct(answers, corpus, rows) & (best >= 0), np.ones(len(rows))])
        if metric not in (MICRO_F1, PRECISION_AT_1):
            return super().counts(metric, answers, best, corpus, rows)
        given, truth = self._both(answers, corpus, rows)
        if metric == PRECISION_AT_1:
            return np.column_stack([truth[np.arange(len(best)), best] & (best >= 0), np.ones(len(rows))])
        return np.column_stack([2 * (given & truth).sum(axis=1), given.sum(axis=1) + truth.sum(axis=1)])

    def best_guess(self, metric: Metric, corpus: Corpus, rows: Rows) -> tuple[Array, int]:
        sizes = corpus.counts_in(rows) * (np.array(corpus.classes, dtype=object) != NONE)
        ranked, marks = np.argsort(-sizes, kind="stable"), sizes > 0
        if metric == ACCURACY:
            ((commonest, _),) = Counter(frozenset(corpus.labels[row]) for row in rows.tolist()).most_common(1)
            marks &= np.array([name in commonest for name in corpus.classes])
        elif metric == MICRO_F1:
            # Of giving every text the commonest label, the two commonest, and so on.
            f1 = np.cumsum(sizes[ranked]) / (len(rows) * np.arange(1, len(sizes) + 1) + sizes.sum())
            marks[ranked[f1.argmax() + 1 :]] = False
        return marks, int(ranked[0])
