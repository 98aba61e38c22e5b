"""Runs of characters."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.base.parallel import map_ahead
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block, FeatureCounter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import CHUNK, Source
from workbench.engine.features.text.strings import SPARE, Strings
from workbench.engine.features.text.tokeniser import character_spans, normalise
from workbench.engine.features.text.wording import Wording
from workbench.engine.jit.kernels import small_kernel

_SPACE = "_"


@dataclass(frozen=True)
class CharacterRuns(Template):
    name = "char-ngrams"
    title = "Pieces of words"
    kind = "char"
    help = (
        "Every short sequence of characters in a word (character n-grams). These still match when a word "
        "is misspelt or has another ending. _ stands for a space."
    )
    example = "char:_fre"
    only_counts = True
    # As accurate as at 1, and whole words then lead the top weights.
    emphasis = 0.7

    shortest: int = option(
        2,
        "The length of the shortest piece, in characters. Raise it to drop very short pieces, which say "
        "little.",
        low=1,
        high=10,
    )
    longest: int = option(
        5,
        "The length of the longest piece, in characters. Raising it gives many more features, and slows "
        "training.",
        low=1,
        high=10,
    )
    across_words: bool = option(
        False, "Also take pieces that start in one word and end in the next. This gives more features."
    )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        ends = ("" if value.startswith(_SPACE) else "…", "" if value.endswith(_SPACE) else "…")
        piece = value.replace(_SPACE, " ").strip().join(ends)
        holders = (word for word in words() if value.lower() in f"{_SPACE}{word}{_SPACE}")
        found = next((word for word in holders if word != value.strip(_SPACE)), "")
        if not found:
            return f"the letters {piece}"
        where = "inside" if all(ends) else "at the end of" if ends[0] else "at the start of"
        return f"“{value.strip(_SPACE)}” {where} “{found}”"

    def subject(self, value: str) -> str:
        return ""

    def piece(self, value: str) -> str:
        return value.lower().replace(_SPACE, " ")

    def conflict(self) -> str | None:
        if self.shortest > self.longest:
            return f"In char-ngrams, shortest ({self.shortest}) must not exceed longest ({self.longest})."
        return None

    def runs(self, spelt: list[str]) -> tuple[Strings, Array]:
        if conflict := self.conflict():
            raise WorkbenchError(conflict)
        texts = Strings.of(spelt)
        room = (len(texts.data) - SPARE) * (self.longest - self.shortest + 1)
        starts, ends = np.empty((2, room), dtype=np.int64)
        bounds = np.empty(len(texts) + 1, dtype=np.int64)
        barrier = -1 if self.across_words else ord(_SPACE)
        _slice(texts.data, texts.ends, self.shortest, self.longest, barrier, starts, ends, bounds)
        return Strings(texts.data, starts[: bounds[-1]], ends[: bounds[-1]]), bounds

    def blocks(self, source: Source) -> list[Block]:
        counter = FeatureCounter(self.prefix)

        def find(rows: slice) -> tuple[Strings, Array]:
            runs, bounds = self.runs([_spelt(text, source.wording) for text in source.corpus.texts[rows]])
            return runs.hashed(), bounds

        for found in map_ahead(find, source.chunks(f"Finding features: {self.name}", CHUNK // 4)):
            counter.add(*found)
        return [counter.block()]

    def mentions(self, source: Source) -> Iterator[tuple[str, Span]]:
        text, wording = source.corpus.texts[0], source.wording
        # Where each character of the spelt text starts and ends in the real one.
        spans: list[Span] = []
        for word in re.finditer(r"\S+", text):
            start, end = word.span()
            size = len(normalise(word[0], wording.lower, wording.tokeniser))
            spans.append((start, start))
            spans += (
                [(at, at + 1) for at in range(start, end)] if size == end - start else [word.span()] * size
            )
        spans += [(spans[-1][1],) * 2] if spans else []
        runs, _ = self.runs([_spelt(text, wording)])
        for name, (first, after) in zip(runs.tolist(), character_spans(runs).tolist(), strict=True):
            yield f"{self.prefix}:{name}", (spans[first][0], spans[after - 1][1])


def _spelt(text: str, wording: Wording) -> str:
    words = text.split()
    return normalise(_SPACE.join(["", *words, ""]), wording.lower, wording.tokeniser) if words else ""


@small_kernel(lambda starts: len(starts))
def _slice(
    data: Array, text_ends: Array, shortest: int, longest: int, barrier: int,
    starts: Array, ends: Array, bounds: Array,
) -> None:  # fmt: skip
    """Every run in each text of UTF-8. The `barrier` byte may start or end a run, but not stand inside it."""
    count = start = 0
    for text in range(len(text_ends)):
        bounds[text] = count
        stop = text_ends[text]
        while start < stop:
            end = following = start
            for length in range(1, longest + 1):
                last = data[end]
                end += 1 + (last >= 0xC0) + (last >= 0xE0) + (last >= 0xF0)
                if length == 1:
                    following = end
                if length >= shortest:
                    starts[count], ends[count] = start, end
                    count += 1
                if end >= stop or (length > 1 and last == barrier):
                    break
            start = following
    bounds[len(text_ends)] = count
