"""What every kind of label must say: how scores become an answer, and whether that answer is right."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import natural_order
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.sense_table import ClassTable
from workbench.engine.learners.base import Learner
from workbench.engine.learners.dataset import Inputs
from workbench.engine.learners.parameters import Parameters
from workbench.engine.learners.probabilistic.majority import Majority
from workbench.engine.model.decision import Decision
from workbench.engine.model.metrics import ACCURACY, MACRO_F1, METRICS, Metric
from workbench.engine.model.schemes.class_scores import ClassScores


@dataclass(frozen=True)
class LabelScheme(ABC):
    """Does whatever differs between one label a text, several labels, ordered labels and tagging.

    Scores are rows by classes, and answers have one entry for each row. A method that is given a corpus
    numbers the classes as `corpus.classes` does; one that is given parameters, as they were learnt.
    """

    # Whether a document that has one label thereby lacks the others, and what the labels are then called.
    exclusive: ClassVar[bool] = True
    noun: ClassVar[str] = "classes"
    decision: Decision = field(default_factory=Decision)

    @classmethod
    @abstractmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        """Whether this is the scheme of a corpus or a model."""

    @abstractmethod
    def check(self, corpus: Corpus) -> None:
        """Refuse options of the decision that a corpus cannot have."""

    def learner(self, chosen: Learner) -> Learner:
        """The user's learner, wrapped if it needs that to learn this kind of label."""
        return chosen

    def learner_for(self, classes: Sequence[str], chosen: Learner) -> Learner:
        """What is fitted when the training documents have these classes. With one, there is no choice."""
        return self.learner(chosen) if len(classes) > 1 else Majority()

    def winners(self, votes: Array) -> Array:
        """From votes by document and class, a mask of the labels given. A tie gives none."""
        best = (votes == votes.max(axis=1, keepdims=True, initial=0)) & (votes > 0)
        return best & (best.sum(axis=1, keepdims=True) == 1)

    def facets(self, classes: Sequence[str]) -> list[str]:
        """The labels that are questions of their own, each with its own boundary and confusion matrix."""
        return []

    def telling_classes(self, classes: Sequence[str]) -> dict[str, str]:
        """The classes whose weights say most, each with its heading."""
        return {name: name for name in sorted(classes, key=natural_order)}

    def marks(self, scores: Array, parameters: Parameters, classes: Sequence[str]) -> Array | None:
        """Where an answer is a set, rows by classes. `decide` then gives the best of them."""
        return None

    def margins(self, scores: Array, parameters: Parameters, classes: Sequence[str]) -> Array:
        """How far each row is from getting another answer."""
        second, best = np.partition(scores, -2, axis=1)[:, -2:].T
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(best - second, nan=0, posinf=0)

    def confidence(self, probabilities: ClassTable, answers: Array) -> Array:
        """The probability that each answer is right."""
        return probabilities[np.arange(len(answers)), answers] * (answers >= 0)

    def log_loss(self, probabilities: ClassTable, answers: Array, corpus: Corpus, rows: Rows) -> float:
        """The mean of -ln p(right answer), with p floored so that one impossible answer leaves it finite."""
        right = self.confidence(probabilities, self.truth(answers, corpus, rows))
        return float(-np.log(np.maximum(right, 1e-15)).mean())

    def metrics(self, classes: Sequence[str]) -> tuple[Metric, ...]:
        """The ways of scoring this kind of label. The first is the usual main score."""
        return ACCURACY, MACRO_F1

    def main_metric(self, classes: Sequence[str]) -> Metric:
        """The one that the user chose, or else the usual one."""
        offered = self.metrics(classes)
        return next((each for each in offered if each.name == self.decision.main_score), offered[0])

    def metric_named(self, name: str, classes: Sequence[str]) -> Metric:
        """For an option's value, of which "auto" is the main score."""
        if name == "auto":
            return self.main_metric(classes)
        if METRICS[name] not in (offered := self.metrics(classes)):
            names = ", ".join(each.name for each in offered)
            raise WorkbenchError(
                f'The score "{METRICS[name].title}" does not apply to this kind of label. Choose from: '
                f"{names}."
            )
        return offered[offered.index(METRICS[name])]

    def warnings(self, classes: Sequence[str]) -> list[str]:
        """Why a score that the user may expect is missing."""
        return []

    def counts(
        self, metric: Metric, answers: Array, best: Array, corpus: Corpus, rows: Rows
    ) -> Array | Matrix:
        """What each row adds to the totals of one of `metrics`. `best` is each row's likeliest class."""
        if metric == MACRO_F1:
            real = np.flatnonzero([self.exclusive or name != NONE for name in corpus.classes])
            given, truth = (table[:, real] for table in self.tables(answers, corpus, rows))
            return scipy_sparse().hstack([2.0 * given.multiply(truth), 1.0 * given + truth], format="csr")
        return np.column_stack([self.correct(answers, corpus, rows), np.ones(len(rows))])

    def best_guess(self, metric: Metric, corpus: Corpus, rows: Rows) -> tuple[Array, int]:
        """The one answer that would score best if it were given to all these rows, and its first class."""
        commonest = int(corpus.counts_in(rows).argmax())
        return np.array(commonest), commonest

    def judge(self, parameters: Parameters, inputs: Inputs) -> tuple[Array, Array]:
        """Scores and answers."""
        scores = parameters.scores_for(inputs)
        return scores, self.decide(scores, parameters)

    @abstractmethod
    def decide(self, scores: Array, parameters: Parameters) -> Array:
        """The answers for the scores that these parameters gave."""

    @abstractmethod
    def offsets(self, classes: int) -> Array:
        """What to add to each class's score so that the highest is the answer, for drawing regions."""

    @abstractmethod
    def vote(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        """The answers once the documents of each discourse have voted, if the decision asks for that."""

    @abstractmethod
    def probabilities(self, scores: Array, scale: float | Array = 1.0) -> Array:
        """Rows by classes. `scale` is the calibration: one number, or a column with one for each row."""

    @abstractmethod
    def correct(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        """Which answers are right, as a mask."""

    @abstractmethod
    def truth(self, predicted: Array, corpus: Corpus, rows: Rows) -> Array:
        """The right answer that each prediction is judged by."""

    @abstractmethod
    def tables(self, answers: Array, corpus: Corpus, rows: Rows) -> tuple[Matrix, Matrix]:
        """The labels that were given and the true ones, each as a sparse table of rows by classes."""

    @abstractmethod
    def class_scores(self, answers: Array, corpus: Corpus, rows: Rows) -> ClassScores:
        """Precision, recall and F1 by class."""
