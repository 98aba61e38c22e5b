"""The base of templates that find their features in many documents at once, with arrays and kernels."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.parallel import map_ahead, side_by_side
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block, FeatureCounter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import CHUNK, Source
from workbench.engine.features.text.strings import Strings, Vocabulary


class Occurrences(NamedTuple):
    """Every occurrence of a feature in some documents."""

    # Names, or numbers in the template's `vocabulary`. An empty name or -1 is skipped.
    found: Strings | Array
    # Where each document's occurrences start, and where the last one's end.
    bounds: Array
    # Gives, for each occurrence, its first token and the token after its last.
    tokens: Callable[[], tuple[Array, Array]]


@dataclass(frozen=True)
class CountingTemplate(Template):
    @abstractmethod
    def occurrences(self, source: Source, rows: slice) -> Occurrences: ...

    def vocabulary(self, source: Source) -> Vocabulary | None:
        """The names, for a template whose occurrences are already numbered."""
        return None

    def blocks(self, source: Source) -> list[Block]:
        message, vocabulary = f"Finding features: {self.name}", self.vocabulary(source)
        room = int(source.lengths.sum()) // 4

        def count(chunks: Iterator[slice]) -> FeatureCounter:
            counter = FeatureCounter(self.prefix, vocabulary, room)
            for rows in chunks:
                counter.add(*self.occurrences(source, rows)[:2])
            return counter

        def find(rows: slice) -> tuple[Strings | Array, Array]:
            found, bounds, _ = self.occurrences(source, rows)
            return found.hashed() if isinstance(found, Strings) else found, bounds

        if vocabulary is None:
            counter = FeatureCounter(self.prefix, None, room)
            for found in map_ahead(find, source.chunks(message)):
                counter.add(*found)
        else:
            counter, *rest = side_by_side(count, source.halves(message, 4 * CHUNK))
            for later in rest:
                counter.take_over(later)
        return [counter.block()]

    def mentions(self, source: Source) -> Iterator[tuple[str, Span]]:
        found, _, tokens = self.occurrences(source, slice(0, 1))
        if not isinstance(found, Strings):
            vocabulary = self.vocabulary(source)
            if not vocabulary:
                return
            found = vocabulary.strings[found].only(found >= 0)
        spans = source.token_spans(0)
        starts, ends = np.clip(tokens(), 0, len(spans)).tolist()
        for name, start, end in zip(found.tolist(), starts, ends, strict=True):
            if name and start < end:
                yield f"{self.prefix}:{name}", (spans[start][0], spans[end - 1][1])
