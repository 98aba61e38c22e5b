"""What every kind of label must say: how scores become an answer, and whether that answer is right."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.number_format import in_points
from workbench.engine.base.phrases import natural_order
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Inputs, Learner, Parameters
from workbench.engine.learners.probabilistic.majority import Majority
from workbench.engine.model.decision import Decision
from workbench.engine.model.schemes.class_scores import ClassScores


class Metric(NamedTuple):
    # In JSON.
    key: str
    title: str
    value: float
    is_share: bool = True

    @property
    def written(self) -> str:
        return in_points(self.value) if self.is_share else f"{self.value:.2f}"


@dataclass(frozen=True)
class LabelScheme(ABC):
    """Does whatever differs between one label a text, several labels, ordered labels and tagging.

    Scores are rows by classes, and answers have one entry for each row. A method that is given a corpus
    numbers the classes as `corpus.classes` does; one that is given parameters, as they were learnt.
    """

    # What a right answer is, if "accuracy" alone would mislead.
    exactness: ClassVar[str] = ""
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

    def encode(self, label_sets: Sequence[tuple[str, ...]], classes: Sequence[str]) -> Array:
        """Answers, from the names of each document's labels."""
        id_of = {name: at for at, name in enumerate(classes)}
        return np.array([id_of[names[0]] if names else -1 for names in label_sets], np.int32)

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

    def confidence(self, probabilities: Array, answers: Array) -> Array:
        """The probability that each answer is right."""
        return probabilities[np.arange(len(answers)), answers] * (answers >= 0)

    def log_loss(self, probabilities: Array, answers: Array, corpus: Corpus, rows: Rows) -> float:
        """The mean of -ln p(right answer), with p floored so that one impossible answer leaves it finite."""
        right = self.confidence(probabilities, self.truth(answers, corpus, rows))
        return float(-np.log(np.maximum(right, 1e-15)).mean())

    def figures(self, answers: Array, best: Array, corpus: Corpus, rows: Rows) -> list[Metric]:
        """The scores that this kind of label has beside accuracy and macro-F1, the most telling first."""
        return []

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
    def metrics(
        self, answers: Array, corpus: Corpus, rows: Rows, weights: Array | None = None
    ) -> ClassScores:
        """Precision, recall and F1 by class. `weights` says how many documents each row stands for."""
