"""What a learner gives back: parameters that score new rows, and can be saved."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved
from workbench.engine.base.progress import Progress
from workbench.engine.learners.dataset import Inputs
from workbench.engine.learners.weights_by_class import WeightsByClass

# Columns of a table: each has a heading, and a number for each feature.
Workings = list[tuple[str, Array]]


class ScoredPhrases(NamedTuple):
    texts: tuple[str, ...]
    # Phrases by classes.
    scores: Array


def saved_array(saved: Saved, name: str, dtype: Any, shape: tuple[int | None, ...]) -> Array:
    """A finite array from a model file, as kernels take it. None in `shape` allows any length."""
    array = saved[1].get(name)
    if array is None or array.dtype != dtype or array.ndim != len(shape):
        raise ValueError(f'the array "{name}" is missing or of the wrong kind')
    if any(wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)):
        raise ValueError(f'the array "{name}" has the wrong shape')
    if not np.isfinite(array).all():
        raise ValueError(f'the array "{name}" holds a value that is not finite')
    return np.require(array, requirements=["C", "A", "W"])


class Parameters(ABC):
    """What a learner learnt. It gives `class_weights`, `explain` and `hidden` if its learner shows them."""

    # Names the subclass in a model file.
    kind: ClassVar[str]
    # Every subclass that names a kind, so that a new learner's files load with no further registration.
    kinds: ClassVar[dict[str, type["Parameters"]]] = {}

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Parameters.kinds[cls.kind] = cls

    @abstractmethod
    def scores(self, X: Matrix) -> Array:
        """float64 documents by classes, never NaN. Two classes score -s and +s."""

    def scores_for(self, inputs: Inputs) -> Array:
        """As `scores`. Slow parameters report to `inputs.progress` here, and so can be cancelled."""
        return self.scores(inputs.X)

    def tag(self, inputs: Inputs) -> tuple[Array, Array] | None:
        """The scores and answers of whole sentences, or None if each token is labelled alone."""
        return None

    def decide(self, scores: Array) -> Array:
        """The class with the highest score; a tie goes to the first."""
        return np.argmax(scores, axis=1)

    def hidden(self, X: Matrix) -> list[Array]:
        """For a network, documents by units for each hidden layer."""
        return []

    def part_read(self, document: Any) -> tuple[int, int]:
        """For a learner of targeted text, the stretch of a document's characters that it reads."""
        return 0, len(document.text)

    def last_layer(self, X: Matrix, progress: Progress) -> Array:
        """For a learner that shows "before training", documents by the units of its last hidden layer."""
        raise NotImplementedError

    def output_scores(self, last_layer: Array) -> Array:
        """The scores that follow from `last_layer`."""
        raise NotImplementedError

    def mixed(self, mix: Array) -> "Parameters":
        """With scores that are the old ones times `mix`, for a learner that takes several labels itself."""
        raise NotImplementedError

    def scored_phrases(self) -> ScoredPhrases:
        """For a learner that shows "phrases": short phrases, and how far each scores above their mean."""
        raise NotImplementedError

    def phrases(self, label: int) -> list[tuple[list[int], float]]:
        """For a model of phrases: the runs of columns that are the best evidence for a class, and scores."""
        return []

    def class_weights(self) -> Array:
        """Features by classes: each feature's weight for each class. Two classes have a column each."""
        raise NotImplementedError

    def by_class(self) -> WeightsByClass:
        """The same weights, for code that must also serve a model with very many classes."""
        return WeightsByClass(self.class_weights())

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        """For a one-row matrix, the bias by class and the contributions by (`x.indices`, class).

        They add up to the scores.
        """
        raise NotImplementedError

    def workings(self, label: int, progress: Progress) -> Workings:
        """What the weights of one class were made from, where the parameters keep that."""
        return []

    @abstractmethod
    def to_saved(self) -> Saved: ...

    @classmethod
    @abstractmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> "Parameters":
        """Rebuild from a file. Raises ValueError on any wrong shape or index, since kernels check none."""
