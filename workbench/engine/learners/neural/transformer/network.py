"""A fine-tuned encoder with its output layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span, mark
from workbench.engine.features.targeted_texts import TargetedText
from workbench.engine.learners.dataset import Inputs
from workbench.engine.learners.neural.transformer.graph import EncoderGraph
from workbench.engine.learners.parameters import Parameters, ScoredPhrases, saved_array
from workbench.engine.learners.sequence.chain import best_possible


@dataclass(frozen=True, eq=False)
class FineTuned(Parameters):
    """Its rows are `TargetedText`s."""

    kind = "transformer"
    encoder: EncoderGraph
    # The encoder's width by classes, and one number for each class.
    output: Array
    bias: Array
    strongest: ScoredPhrases
    # For a tagger, which label may follow which, as in a `Chain`.
    possible: Array | None = None

    def scores(self, X: Array) -> Array:
        return self.scores_for(Inputs(X))

    def scores_for(self, inputs: Inputs) -> Array:
        X = inputs.X
        # A raw sentence is given to a tagger whole before its tokens are, and only their scores are used.
        read = np.array([not self.encoder.tagging or each.target is not None for each in X], bool)
        scores = np.tile(self.bias, (len(X), 1))
        scores[read] = self.output_scores(self.last_layer(X[read], inputs.progress))
        return scores

    def tag(self, inputs: Inputs) -> tuple[Array, Array] | None:
        if self.possible is None:
            return None
        return best_possible(self.scores_for(inputs), inputs.sentences, self.possible)

    def part_read(self, document: TargetedText) -> Span:
        return self.encoder.part_read(document)

    def last_layer(self, X: Array, progress: Progress) -> Array:
        return self.encoder.vectors(X, len(self.output), progress)

    def output_scores(self, last_layer: Array) -> Array:
        return last_layer @ self.output + self.bias

    def with_phrases(self, phrases: Sequence[TargetedText], progress: Progress) -> Self:
        """With the scores that it gives to each of these on its own, less their means by class."""
        scores = self.scores_for(Inputs(np.array(phrases, object), progress=progress))
        scores -= scores.sum(axis=0) / max(len(scores), 1)
        texts = tuple(mark(each.text, each.target if self.encoder.tagging else None) for each in phrases)
        return replace(self, strongest=ScoredPhrases(texts, scores))

    def scored_phrases(self) -> ScoredPhrases:
        return self.strongest

    def mixed(self, mix: Array) -> Self:
        phrases = self.strongest._replace(scores=self.strongest.scores @ mix)
        return replace(self, output=self.output @ mix, bias=self.bias @ mix, strongest=phrases)

    def to_saved(self) -> Saved:
        facts, arrays = self.encoder.to_saved()
        arrays |= {"output": self.output, "bias": self.bias, "phrase_scores": self.strongest.scores}
        if self.possible is not None:
            arrays["possible"] = self.possible.astype(np.uint8)
        return facts | {"phrases": list(self.strongest.texts)}, arrays

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        texts, possible = tuple(map(str, saved[0]["phrases"])), None
        if "possible" in saved[1]:
            possible = saved_array(saved, "possible", np.uint8, (classes + 1, classes + 1)) > 0
        return cls(
            EncoderGraph.from_saved(saved),
            saved_array(saved, "output", np.float64, (None, classes)),
            saved_array(saved, "bias", np.float64, (classes,)),
            ScoredPhrases(texts, saved_array(saved, "phrase_scores", np.float64, (len(texts), classes))),
            possible,
        )
