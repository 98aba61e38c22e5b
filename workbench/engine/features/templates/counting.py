"""The base of templates that find their features in many documents at once, with arrays and kernels."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.parallel import map_ahead
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block, Counter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import Source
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
        counter = Counter(self.prefix, self.vocabulary(source), int(source.lengths.sum()) // 4)

        def find(rows: slice) -> Callable[[], None]:
            found, bounds, _ = self.occurrences(source, rows)
            if isinstance(found, Strings):
                return partial(counter.add, found.hashed(), bounds)
            return partial(counter.append, counter.count(found, bounds))

        for finish in map_ahead(find, source.chunks(f"Finding features: {self.name}")):
            finish()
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
