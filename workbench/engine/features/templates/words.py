"""Words, and runs of two or three."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import ranges
from workbench.engine.base.options import option
from workbench.engine.features.templates.counting import CountingTemplate, Occurrences
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings, Vocabulary
from workbench.engine.features.text.subjects import subject_of


def token_types(source: Source, rows: slice) -> tuple[Array, Array]:
    """The tokens of some documents in one array, and each document's bounds in it."""
    tokens = source.tokens
    starts, ends = tokens.starts[rows], tokens.ends[rows]
    if np.array_equal(starts[1:], ends[:-1]):
        return tokens.ids[starts[0] : ends[-1]], np.append(starts, ends[-1]) - starts[0]
    positions, bounds = ranges(starts, ends)
    return tokens.ids[positions], bounds


@dataclass(frozen=True)
class Words(CountingTemplate):
    name = "words"
    title = "Words"
    kind = "word"
    help = "Each word of the text, whatever its position (a bag of words)."
    example = "word:free"
    only_counts = True

    punctuation: bool = option(True, "Count punctuation marks as words too.")

    def subject(self, value: str) -> str:
        return subject_of(value)

    def vocabulary(self, source: Source) -> Vocabulary:
        return source.words(bag=True, punctuation=self.punctuation).vocabulary

    def occurrences(self, source: Source, rows: slice) -> Occurrences:
        types, bounds = token_types(source, rows)
        found = source.words(bag=True, punctuation=self.punctuation).ids.take(types)
        return Occurrences(found, bounds, lambda: (np.arange(len(found)), np.arange(len(found)) + 1))


@dataclass(frozen=True)
class _Runs(CountingTemplate):
    length: ClassVar[int]
    only_counts = True

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        return f"“{value}”"

    def subject(self, value: str) -> str:
        return subject_of(value)

    def occurrences(self, source: Source, rows: slice) -> Occurrences:
        types, bounds = token_types(source, rows)
        words = source.words()
        # With the words spelt out one after another, every run is a slice of the same buffer.
        data, offsets = words.vocabulary.strings.spell(words.ids.take(types), " ")
        starts = offsets[:-1]
        ends = starts.copy()
        ends[: 1 - self.length] = offsets[self.length :] - 1
        for back in range(1, self.length):
            overrunning = bounds[bounds >= back] - back
            ends[overrunning] = starts[overrunning]
        return Occurrences(
            Strings(data, starts, ends),
            bounds,
            lambda: (np.arange(len(types)), np.arange(len(types)) + self.length),
        )


@dataclass(frozen=True)
class Bigrams(_Runs):
    name = "bigrams"
    title = "Word pairs"
    kind = "bigram"
    help = 'Each pair of neighbouring words (bigrams). With these, "not good" differs from "good".'
    example = "bigram:call now"
    length = 2


@dataclass(frozen=True)
class Trigrams(_Runs):
    name = "trigrams"
    title = "Word triples"
    kind = "trigram"
    help = "Each sequence of three words (trigrams)."
    example = "trigram:you have won"
    length = 3
