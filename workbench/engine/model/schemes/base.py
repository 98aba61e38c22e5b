"""What every kind of label must say: how scores become an answer, and whether that answer is right."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.learners.base import Parameters
from workbench.engine.model.class_scores import ClassScores
from workbench.engine.model.decision import Decision


@dataclass(frozen=True)
class LabelScheme(ABC):
    """Scores are rows by classes, and answers have one entry for each row.

    Beside a corpus, answers follow `corpus.classes`; beside parameters, the classes that those learnt.
    """

    decision: Decision = field(default_factory=Decision)

    @classmethod
    @abstractmethod
    def suits(cls, data: OfKind, decision: Decision) -> bool:
        """Whether this is the scheme of a corpus or a model."""

    @abstractmethod
    def check(self, corpus: Corpus) -> None:
        """Refuse options of the decision that a corpus cannot have."""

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
    def metrics(self, predicted: Array, truth: Array, classes: int) -> ClassScores:
        """Precision, recall and F1 by class."""
