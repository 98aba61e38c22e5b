"""A model's labels for new texts, with which of them to review."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.engine.applying.trust import unfamiliar
from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.model.model import Model, Predictions, said

UNSURE, UNFAMILIAR = "unsure", "unfamiliar"


def check_confidence(least: float) -> None:
    if not (isinstance(least, int | float) and 0 <= least <= 1):
        raise WorkbenchError(cure="{min_confidence} takes a probability from 0 to 1, such as 0.8.")


@dataclass(frozen=True, eq=False)
class Results:
    model: Model
    # As it was read. `targeted` has the target words that the model found.
    corpus: Corpus
    targeted: Corpus
    # Class ids, or rows of marks.
    answers: Array
    probabilities: Array
    unfamiliar: Array

    @classmethod
    def of(cls, corpus: Corpus, found: Predictions, progress: Progress) -> "Results":
        chances, flagged = found.probabilities(progress), unfamiliar(found, progress)
        return cls(found.model, corpus, found.cache.corpus, found.answers, chances, flagged)

    @classmethod
    def joined(cls, batches: Sequence["Results"]) -> "Results":
        if len(batches) == 1:
            return batches[0]
        whole: dict[str, Any] = {
            name: join([getattr(batch, name) for batch in batches])
            for names, join in (
                (("corpus", "targeted"), concatenate),
                (("answers", "probabilities", "unfamiliar"), np.concatenate),
            )
            for name in names
        }
        return replace(batches[0], **whole)

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def said(self) -> list[tuple[str, ...]]:
        return said(self.answers, self.model.classes)

    @cached_property
    def labels(self) -> list[str]:
        """As cells."""
        return list(map("; ".join, self.said))

    @cached_property
    def confidence(self) -> Array:
        """0 for a text with no label."""
        return self.model.scheme.confidence(self.probabilities, self.answers)

    def to_review(self, least: float) -> Array:
        # A probability can round to 1, and at 1 the user asks to see everything.
        return self.unfamiliar | (self.confidence < least) | (least >= 1)

    def reasons(self, least: float) -> list[str | None]:
        pairs = zip(self.unfamiliar.tolist(), self.to_review(least).tolist(), strict=True)
        return [UNFAMILIAR if strange else UNSURE if doubted else None for strange, doubted in pairs]

    def columns(self, least: float, answers: Mapping[int, str]) -> dict[str, Sequence[Any]]:
        """What is written beside the user's own columns. `answers` has their labels, by row."""
        labels, reasons, sure = list(self.labels), self.reasons(least), self.confidence.round(6).tolist()
        sure = [value if label else None for label, value in zip(labels, sure, strict=True)]
        came_from = [origins.MODEL if label else "" for label in labels]
        for row, name in answers.items():
            labels[row], sure[row], reasons[row], came_from[row] = name, None, None, origins.ONE_BY_ONE
        return {
            "label": labels,
            "confidence": sure,
            "review": reasons,
            origins.COLUMN: came_from,
            origins.MODEL_COLUMN: self.labels,
        }
