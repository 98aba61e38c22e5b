"""Turning documents into what a learner reads."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, Saved
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import mark
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.settings import FeatureSettings


class Preprocessor(ABC):
    """It is fitted on the training documents alone, and then gives one row for each document."""

    def __init__(self, settings: FeatureSettings) -> None:
        self.settings = settings
        # The number of columns, and which of them belong to each template.
        self.size = 0
        self.ranges: dict[str, range] = {}
        # By template, what it read beside the text. For metadata, the names of the fields.
        self.needs: dict[str, list[str]] = {}
        # The bans that matched nothing in the training rows. They are not saved.
        self.idle_bans: list[str] = []

    @classmethod
    def fit(
        cls, cache: FeatureCache, settings: FeatureSettings, rows: Rows, y: Array, progress: Progress
    ) -> tuple[Self, Matrix]:
        """Fit on some rows, whose classes are `y`. Returns the preprocessor and what it makes of them."""
        return (fitted := cls(settings)), fitted.transform(cache, rows, progress)

    @abstractmethod
    def transform(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Matrix: ...

    @property
    def counts(self) -> dict[str, int]:
        """How many columns each template has."""
        return {name: len(columns) for name, columns in self.ranges.items()}

    def warnings_for(self, corpus: Corpus) -> list[str]:
        """What new documents lack that the training documents had."""
        return []

    def as_new(self, X: Matrix, learnt: Matrix) -> Matrix:
        """The rows `X` as they would be if only the rows `learnt` had been fitted on."""
        return X

    def coverage(
        self, X: Matrix, rows: Rows, cache: FeatureCache | None, progress: Progress
    ) -> tuple[Array, Array]:
        """For each row of `X`, its length as a vector, and the share of its features that are known.

        `rows` are documents of `cache` or, if that is None, positions among the training rows.
        """
        return np.ones(len(rows)), np.ones(len(rows))

    def to_saved(self) -> Saved:
        return {}, {}

    @classmethod
    def from_saved(cls, settings: FeatureSettings, saved: Saved) -> Self:
        """Raises ValueError if the file is damaged."""
        return cls(settings)


class RawText(Preprocessor):
    """Gives an array of strings. Whatever the cleaning hides is blanked, and a target is marked [[so]]."""

    def transform(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Array:
        corpus = cache.source(self.settings.options.wording, progress).corpus
        return np.array([mark(corpus.texts[row], corpus.target(row)) for row in rows.tolist()], dtype=object)
