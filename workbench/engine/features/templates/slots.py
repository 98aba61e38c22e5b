"""The base of templates that give each target a fixed number of features, from tokens at fixed distances."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import ranges
from workbench.engine.features.templates.base import Section
from workbench.engine.features.templates.counting import CountingTemplate, Occurrences
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import SPARE, Strings, join
from workbench.engine.features.text.tokens import Forms

BEFORE_TEXT, AFTER_TEXT = "<start>", "<end>"


class Slot(NamedTuple):
    """One feature of each document: the pieces of its name, and the distances that it covers."""

    pieces: Sequence[Strings | str]
    first: int
    last: int


class Window:
    """The tokens around the targets of some documents."""

    def __init__(self, source: Source, rows: slice) -> None:
        self.source, self.rows = source, rows
        self._tokens = tokens = source.tokens
        self._left, self._right = tokens.target_starts[rows], tokens.target_ends[rows]
        self.has_target = self._left < self._right

    def extent(self, first: int, last: int) -> tuple[Array, Array]:
        """The first token at one distance, and the token after the last at another."""
        start = self._left + first if first <= 0 else self._right + first - 1
        return start, self._left + last + 1 if last < 0 else self._right + last

    def at(self, distance: int, forms: Forms) -> Strings:
        """The token at a distance from each target, or a mark beyond the text. At 0, the target's tokens."""
        tokens = self._tokens
        start, end = self.extent(distance, distance)
        if distance == 0:
            return self._target(forms)
        inside = (start >= tokens.starts[self.rows]) & (end <= tokens.ends[self.rows])
        data, bounds = forms.vocabulary.strings.spell(forms.ids[tokens.ids[start[inside]]])
        edge = Strings.of([BEFORE_TEXT if distance < 0 else AFTER_TEXT])
        starts, ends = np.full(len(start), bounds[-1]), np.full(len(start), bounds[-1] + edge.ends[0])
        starts[inside], ends[inside] = bounds[:-1], bounds[1:]
        return Strings(np.concatenate([data[:-SPARE], edge.data]), starts, ends)

    def target_texts(self) -> list[str]:
        corpus = self.source.corpus
        spans = [corpus.target(row) or (0, 0) for row in range(self.rows.start, self.rows.stop)]
        return [text[start:end] for text, (start, end) in zip(corpus.texts[self.rows], spans, strict=True)]

    def _target(self, forms: Forms) -> Strings:
        positions, bounds = ranges(self._left, self._right)
        data, offsets = forms.vocabulary.strings.spell(forms.ids[self._tokens.ids[positions]], " ")
        starts = offsets[bounds[:-1]]
        return Strings(data, starts, np.maximum(offsets[bounds[1:]] - 1, starts))


def beside(signs: Strings, distance: int) -> Slot:
    """One token's place is shown by _ for the target and * for each word between: "_ * meals"."""
    if distance < 0:
        return Slot([signs, " *" * (-distance - 1) + " _"], distance, distance)
    return Slot(["_ " + "* " * (distance - 1), signs] if distance else [signs], distance, distance)


def separated(pieces: Sequence[Strings | str], separator: str) -> list[Strings | str]:
    return [each for piece in pieces for each in (separator, piece)][1:]


def stretches(window: int, longest: int) -> list[range]:
    """The runs of distances, up to `longest` long, that hold the target and stay within a window of it."""
    return [
        range(first, last + 1)
        for first in range(-window, 1)
        for last in range(window + 1)
        if 0 < last - first < longest
    ]


@dataclass(frozen=True)
class SlotTemplate(CountingTemplate):
    section: ClassVar[Section] = "Around the target"
    needs_target = True

    @abstractmethod
    def slots(self, window: Window) -> Iterable[Slot]: ...

    def occurrences(self, source: Source, rows: slice) -> Occurrences:
        window = Window(source, rows)
        slots = list(self.slots(window))
        # Joining every slot's pieces lays a document's names end to end, so each name is a slice of that.
        joined = join([piece for slot in slots for piece in slot.pieces])
        sizes = np.column_stack([sum(map(_sizes, slot.pieces)) for slot in slots])
        ends = joined.starts[:, None] + sizes.cumsum(axis=1)
        names = Strings(joined.data, (ends - sizes).ravel(), ends.ravel())

        def tokens() -> tuple[Array, Array]:
            starts, ends = np.stack([window.extent(slot.first, slot.last) for slot in slots], axis=2)
            return starts.ravel(), ends.ravel()

        bounds = np.arange(len(sizes) + 1) * len(slots)
        return Occurrences(names.only(np.repeat(window.has_target, len(slots))), bounds, tokens)


def _sizes(piece: Strings | str) -> Array | int:
    return len(piece.encode()) if isinstance(piece, str) else piece.ends - piece.starts
