"""The base of a learner that reads raw text, and so needs no features."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.parameters import Parameters


@dataclass(frozen=True)
class TextLearner(Learner):
    """A subclass gives `learn` and `score`. What it learns is saved in the model's file for it."""

    reads = "text"
    shows = frozenset()
    linear = False
    by_name: ClassVar[dict[str, type["TextLearner"]]] = {}

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            TextLearner.by_name[cls.name] = cls

    @abstractmethod
    def learn(self, dataset: Dataset, progress: Progress) -> dict[str, Array]:
        """Learn from the strings `dataset.X` and their class ids `dataset.y`. Return arrays of numbers."""

    @abstractmethod
    def score(self, learnt: dict[str, Array], texts: Array) -> Array:
        """Scores of shape (texts, classes), from what `learn` returned. The highest is the answer."""

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        progress.update(f"Training {self.title}")
        learnt = TextParameters(self, self.learn(dataset, progress), len(dataset.classes))
        yield Snapshot(1, lambda: learnt)


@dataclass(frozen=True, eq=False)
class TextParameters(Parameters):
    kind = "text"

    learner: TextLearner
    arrays: dict[str, Array]
    classes: int

    def scores(self, X: Array) -> Array:
        shape = len(X), self.classes
        scores = np.asarray(self.learner.score(self.arrays, X) if len(X) else np.empty(shape), np.float64)
        if scores.shape != shape or not np.isfinite(scores).all():
            raise WorkbenchError(f"{self.learner.name} must give a finite score for each text and class.")
        return scores - scores.mean(axis=1, keepdims=True)

    def to_saved(self) -> Saved:
        return {"learner": self.learner.name, "options": self.learner.values()}, self.arrays

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        facts, arrays = saved
        return cls(TextLearner.by_name[facts["learner"]]().with_values(facts["options"]), arrays, classes)
