"""One label for each document."""

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse, softmax
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.corpus.splitting.units import field_values
from workbench.engine.learners.parameters import Parameters
from workbench.engine.model.decision import Decision, above_threshold, vote
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.model.schemes.class_scores import ClassScores, class_scores


class SingleLabel(LabelScheme):
    """An answer is a class id. Where a document has several right answers, any one of them counts."""

    @classmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        return True

    def check(self, corpus: Corpus) -> None:
        if self.decision.thresholds:
            raise WorkbenchError(
                "A threshold for each label works only when a text can have several labels. Clear the "
                "thresholds."
            )
        if self.decision.vote:
            field_values(corpus, self.decision.vote, "vote within")
        if self.decision.threshold is not None and len(corpus.classes) != 2:
            raise WorkbenchError(
                f"A threshold needs two classes, not {len(corpus.classes)}. Set threshold to auto."
            )

    def _threshold(self, classes: int) -> float | None:
        return self.decision.threshold if classes == 2 else None

    def decide(self, scores: Array, parameters: Parameters) -> Array:
        threshold = self._threshold(scores.shape[1])
        return parameters.decide(scores) if threshold is None else above_threshold(scores, threshold)

    def offsets(self, classes: int) -> Array:
        threshold = self._threshold(classes)
        return np.zeros(classes) if threshold is None else np.array([threshold, -threshold])

    def vote(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        discourses = corpus.fields.get(self.decision.vote)
        if not discourses:
            return predicted
        tasks = corpus.tasks or [""] * len(corpus)
        return vote(predicted, [(tasks[row], discourses[row]) if discourses[row] else None for row in rows])

    def probabilities(self, scores: Array, scale: float | Array = 1.0) -> Array:
        return softmax(scores * scale)

    def correct(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        right = corpus.y[rows] == predicted
        others = np.flatnonzero(~right & (predicted >= 0))
        classes, labels = corpus.classes, corpus.labels
        pairs = zip(predicted[others].tolist(), np.asarray(rows)[others].tolist(), strict=True)
        right[others] = [classes[answer] in labels[row] for answer, row in pairs]
        return right

    def truth(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        """The answer that the prediction hit, or else the first."""
        return np.where(self.correct(predicted, corpus, rows), predicted, corpus.y[rows])

    def tables(self, answers: Array, corpus: Corpus, rows: Rows) -> tuple[Matrix, Matrix]:
        def table(ids: Array) -> Matrix:
            places = np.flatnonzero(ids >= 0), ids[ids >= 0]
            return scipy_sparse().csr_matrix(
                (np.ones(len(places[0])), places), (len(ids), len(corpus.classes))
            )

        return table(answers), table(self.truth(answers, corpus, rows))

    def class_scores(self, answers: Array, corpus: Corpus, rows: Rows) -> ClassScores:
        return class_scores(self.truth(answers, corpus, rows), answers, len(corpus.classes))
