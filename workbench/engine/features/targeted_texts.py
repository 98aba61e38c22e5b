"""Each text with the place of its target word, for a learner that cuts texts into pieces itself."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.features.settings import FeatureSettings


@dataclass(frozen=True, slots=True)
class TargetedText:
    """The tokens of one sentence share their `text`, and differ in their `target`."""

    text: str
    target: Span | None = None


class TargetedTexts(Preprocessor):
    """Gives an array of `TargetedText`. Whatever the cleaning hides is blanked."""

    @classmethod
    def fit(
        cls, cache: FeatureCache, settings: FeatureSettings, rows: Rows, y: Array, progress: Progress
    ) -> tuple[Self, Array]:
        return (fitted := cls(settings)), fitted.transform(cache, rows, progress)

    def transform(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Array:
        corpus = cache.source(self.settings.options.wording, progress).corpus
        return np.array(
            [TargetedText(corpus.texts[row], corpus.target(row)) for row in rows.tolist()], object
        )
