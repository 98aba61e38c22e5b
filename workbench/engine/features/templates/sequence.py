"""A text's words in their order, for a learner that reads that. It is no template to choose."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import ranges
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings, Vocabulary, running_total

# The first column. It opens every text, and stands in for a word that the model does not know.
UNKNOWN = "<unknown>"
MOST_WORDS, _AROUND_TARGET = 400, 40
# A word's value is 1 with no target. With one it is FAR + 2 + its distance, which counts up to FAR.
FAR = 8
PLACES = 2 * FAR + 3


@dataclass(frozen=True)
class WordSequence(Template):
    """Unlike any other, its rows repeat a column where the text repeats a word."""

    name = "words"
    kind = "word"

    def _extent(self, source: Source) -> tuple[Array, Array, Array]:
        tokens = source.tokens
        marked = tokens.target_starts < tokens.target_ends
        starts = np.where(
            marked, np.maximum(tokens.starts, tokens.target_starts - _AROUND_TARGET), tokens.starts
        )
        ends = np.where(marked, tokens.target_ends + _AROUND_TARGET, starts + MOST_WORDS)
        return starts, np.minimum(tokens.ends, ends), marked

    def blocks(self, source: Source) -> list[Block]:
        tokens, forms, vocabulary = source.tokens, source.words(), Vocabulary()
        starts, ends, marked = self._extent(source)
        positions, bounds = ranges(starts, ends)
        row = np.repeat(np.arange(len(starts)), ends - starts)
        distance = np.minimum(positions - tokens.target_starts[row], 0) + np.maximum(
            positions + 1 - tokens.target_ends[row], 0
        )
        values = np.where(marked[row], distance.clip(-FAR, FAR) + FAR + 2, 1).astype(np.float32)
        (unknown,) = vocabulary.add(Strings.of([UNKNOWN]))
        ids = np.append(vocabulary.add(forms.vocabulary.strings), unknown)[forms.ids[tokens.ids[positions]]]
        ids, values = np.insert(ids, bounds[:-1], unknown).astype(np.int32), np.insert(values, bounds[:-1], 1)
        return [
            Block(
                self.prefix,
                "counts",
                vocabulary,
                running_total(ends - starts + 1),
                ids,
                values,
                in_order=True,
            )
        ]

    def places(self, source: Source) -> list[Span]:
        """For a corpus of one document, where each entry of its row stands in the text."""
        starts, ends, _ = self._extent(source)
        return [(0, 0), *source.token_spans(0)[starts[0] : ends[0]]]

    def subject(self, value: str) -> str:
        return "" if value == UNKNOWN else value
