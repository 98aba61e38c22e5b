"""A token's neighbours in its sentence, for labelling every token. Tokens are divided by spaces."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from operator import itemgetter, ne

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.blocks import Block
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.shapes import shape
from workbench.engine.features.templates.slots import AFTER_TEXT, BEFORE_TEXT, separated
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings, Vocabulary, join, running_total
from workbench.engine.features.text.tokeniser import normalise

_REACH = 2
_WHOSE = {
    "-2": "the 2nd word before",
    "-1": "the word before",
    "+1": "the word after",
    "+2": "the 2nd word after",
}
_VERBS = {"word": "is", "first": "starts with", "last": "ends in", "shape": "looks like", "tag": "is tagged"}
# An attribute's name, and the distance from the token at which it is read.
Place = tuple[str, int]


@dataclass(frozen=True, eq=False)
class _TokenValues:
    """A value for every place in the sentences, which lie end to end with marks between."""

    values: list[str]
    ids: Array

    @classmethod
    def of(cls, cells: Sequence[str]) -> "_TokenValues":
        id_of = {cell: at for at, cell in enumerate(dict.fromkeys([BEFORE_TEXT, AFTER_TEXT, *cells]))}
        return cls(list(id_of), np.fromiter(map(id_of.__getitem__, cells), np.int64, len(cells)))

    def mapped(self, change: Callable[[str], str]) -> "_TokenValues":
        types = _TokenValues.of([*self.values[:2], *map(change, self.values[2:])])
        return _TokenValues(types.values, types.ids[self.ids])


@dataclass(frozen=True, eq=False)
class _Sentences:
    words: _TokenValues
    tags: _TokenValues
    # Each document's place.
    places: Array

    @property
    def nbytes(self) -> int:
        return 3 * self.words.ids.nbytes


def _read(source: Source) -> _Sentences:
    corpus, words, tags = source.stored, list[str](), list[str]()
    texts, before, after = corpus.texts, [BEFORE_TEXT] * _REACH, [AFTER_TEXT] * _REACH
    fresh = np.fromiter(map(ne, texts, [None, *texts]), bool, len(texts))
    for row in checked(np.flatnonzero(fresh).tolist(), source.progress):
        own = texts[row].split(" ")
        tag_at = {start: tag for start, _, tag in corpus.tags[row]} if corpus.tags else {}
        starts = accumulate([len(word) + 1 for word in own[:-1]], initial=0)
        words += [*before, *own, *after]
        tags += [*before, *map(tag_at.get, starts, repeat("")), *after]
    # As if all were one text with spaces between, in which a target's offset finds its word.
    offsets = running_total(np.fromiter(map(len, words), np.int64, len(words)) + 1)
    counts = np.array(
        [texts[row].count(" ") + 1 + 2 * _REACH for row in np.flatnonzero(fresh).tolist()], np.int64
    )
    firsts = (running_total(counts)[:-1] + _REACH)[np.cumsum(fresh) - 1]
    targets = np.array([(span or (0, 0))[0] for span in corpus.targets or [None] * len(texts)], np.int64)
    return _Sentences(
        _TokenValues.of(words),
        _TokenValues.of(tags),
        offsets.searchsorted(offsets[firsts] + targets, "right") - 1,
    )


def _runs(name: str, *lengths: int) -> Iterator[list[Place]]:
    for length in lengths:
        for first in range(-_REACH, _REACH + 2 - length):
            yield [(name, distance) for distance in range(first, first + length)]


def _lower(word: str) -> str:
    return normalise(word, True, 2)


@dataclass(frozen=True)
class _TokenTemplate(Template):
    section = "Around the target"
    needs_target = True
    follows_wording = False
    entries_each = 12
    only_for_tokens = True

    @abstractmethod
    def columns(self, sentences: _Sentences) -> dict[str, _TokenValues]: ...

    @abstractmethod
    def slots(self) -> Iterator[list[Place]]:
        """Each gives a token one feature, unless a value in it is empty."""

    def unavailable(self, corpus: Corpus) -> str | None:
        return None if corpus.has_sequences else "is for a corpus in which every token has a label"

    def piece(self, value: str) -> str:
        heading, _, cell = value.partition("=")
        return {"word": f" {cell} ", "first": f" {cell}", "last": f"{cell} "}.get(
            heading.rstrip("0123456789"), ""
        )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        """One token's as a sentence. Several as a pattern, with the token itself in brackets or as a gap."""
        heading, _, cells = value.partition("=")
        places, shown = re.findall(r"([a-z]+)\d?(?:\[([-+]\d)\])?", heading), dict[int, str]()
        if len(places) == 1 and places[0][0] in _VERBS:
            ((name, distance),) = places
            return f"{_WHOSE.get(distance, 'it')} {_VERBS[name]} “{cells}”"
        for (name, distance), cell in zip(places, cells.split("|", len(places) - 1), strict=False):
            cell = {"first": f"{cell}-", "last": f"-{cell}", "word": f"“{cell}”"}.get(name, cell)
            shown[int(distance or 0)] = f"{shown.get(int(distance or 0), '')} {cell}".strip()
        shown[0] = f"[{shown[0]}]" if 0 in shown and len(shown) > 1 else shown.get(0, "_")
        pattern = " ".join(shown.get(at, "…") for at in range(min(shown), max(shown) + 1))
        return {"shape": "looks like ", "tag": "tag "}.get(places[0][0], "") + pattern

    def blocks(self, source: Source) -> list[Block]:
        sentences = source.shared("sentences", lambda: _read(source))
        columns, vocabulary, table = self.columns(sentences), Vocabulary(), []
        spelt = {name: Strings.of(column.values) for name, column in columns.items()}
        for slot in self.slots():
            source.progress.update(f"Finding features: {self.name}")
            parts = [columns[name].ids[sentences.places + distance] for name, distance in slot]
            firsts, which = _distinct(parts)
            pieces = [spelt[name][ids[firsts]] for (name, _), ids in zip(slot, parts, strict=True)]
            heading = "|".join(f"{name}[{distance:+}]" if distance else name for name, distance in slot)
            whole = np.all([piece.ends > piece.starts for piece in pieces], axis=0)
            table.append(vocabulary.add(join([f"{heading}=", *separated(pieces, "|")]).only(whole))[which])
        ids = np.column_stack(table)
        known = ids >= 0
        bounds = running_total(known.sum(axis=1))
        return [Block(self.prefix, "counts", vocabulary, bounds, ids[known], np.ones(bounds[-1], np.float32))]


def _distinct(parts: list[Array]) -> tuple[Array, Array]:
    """A row for each combination of values that occurs, and each row's combination."""
    key = np.zeros(len(parts[0]), np.int64)
    for part in parts:
        key = key * (part.max(initial=0) + 1) + part
        if (size := key.max(initial=0) + 1) > 8 * len(key):
            key = np.unique(key, return_inverse=True)[1]
        else:
            key = (np.cumsum(np.bincount(key, minlength=size) > 0) - 1)[key]
    firsts = np.empty(key.max(initial=-1) + 1, np.intp)
    firsts[key] = np.arange(len(key))
    return firsts, key


@dataclass(frozen=True)
class TokenWords(_TokenTemplate):
    name = "token-words"
    title = "Tokens beside it"
    help = (
        "The token (a word or a punctuation mark) and the two tokens on each side of it, singly and in pairs."
    )
    example = "token-words:word[-1]=mr."

    def columns(self, sentences: _Sentences) -> dict[str, _TokenValues]:
        return {"word": sentences.words.mapped(_lower)}

    def slots(self) -> Iterator[list[Place]]:
        return _runs("word", 1, 2)


@dataclass(frozen=True)
class TokenAffixes(_TokenTemplate):
    name = "token-affixes"
    title = "Their endings"
    help = "The token's first and last few letters, and the endings of its neighbours."
    example = "token-affixes:last3=ing"

    def columns(self, sentences: _Sentences) -> dict[str, _TokenValues]:
        lower = sentences.words.mapped(_lower)
        cuts = {f"first{n}": slice(n) for n in range(1, 5)} | {
            f"last{n}": slice(-n, None) for n in range(1, 6)
        }
        return {name: lower.mapped(itemgetter(cut)) for name, cut in cuts.items()}

    def slots(self) -> Iterator[list[Place]]:
        yield from ([(f"first{n}", 0)] for n in range(1, 5))
        yield from ([(f"last{n}", 0)] for n in range(1, 6))
        yield from ([(f"last{n}", side)] for n in (2, 3) for side in (-1, 1))


@dataclass(frozen=True)
class TokenShapes(_TokenTemplate):
    name = "token-shapes"
    title = "Their capitals"
    help = "Capitals, digits and punctuation in the token and its neighbours."
    example = "token-shapes:shape=Xx"

    def columns(self, sentences: _Sentences) -> dict[str, _TokenValues]:
        return {"shape": sentences.words.mapped(shape)}

    def slots(self) -> Iterator[list[Place]]:
        yield from _runs("shape", 1)
        yield from ([("shape", at) for at in run] for run in ((-1, 0), (0, 1), (-1, 0, 1)))


@dataclass(frozen=True)
class TokenTags(_TokenTemplate):
    name = "token-tags"
    title = "Their own tags"
    help = (
        "The part-of-speech tags that came with the corpus: singly, in short sequences, and together with "
        "the word. New, untagged text has none."
    )
    example = "token-tags:tag[-1]|tag=DT|NN"
    may_be_absent = True

    def columns(self, sentences: _Sentences) -> dict[str, _TokenValues]:
        tags = sentences.tags
        # With no tags there is nothing, not even the sentence's edges.
        return {
            "tag": tags if any(tags.values[2:]) else _TokenValues([""], 0 * tags.ids),
            "word": sentences.words.mapped(_lower),
        }

    def slots(self) -> Iterator[list[Place]]:
        yield from _runs("tag", 1, 2, 3)
        yield from (
            [("word", word), ("tag", tag)] for word, tag in ((0, -1), (0, 0), (0, 1), (-1, 0), (1, 0))
        )

    def unavailable(self, corpus: Corpus) -> str | None:
        return super().unavailable(corpus) or (
            None if corpus.tags else "needs a column of tags beside the label"
        )

    def lacks(self, corpus: Corpus, needs: list[str]) -> str | None:
        return (
            None
            if corpus.tags
            else "The model was trained with part-of-speech tags. These texts have none, so it will probably "
            "make more mistakes than its score suggests."
        )
