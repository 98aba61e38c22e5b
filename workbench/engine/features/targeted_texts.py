"""Each text with the place of its target word, for a learner that cuts texts into pieces itself."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.preprocessor import Preprocessor


@dataclass(frozen=True, slots=True)
class TargetedText:
    """The tokens of one sentence share their `text`, and differ in their `target`."""

    text: str
    target: Span | None = None


class TargetedTexts(Preprocessor):
    """Gives an array of `TargetedText`. Whatever the cleaning hides is blanked."""

    def transform(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Array:
        corpus = cache.source(self.settings.options.wording, progress).corpus
        return np.array(
            [TargetedText(corpus.texts[row], corpus.target(row)) for row in rows.tolist()], object
        )
