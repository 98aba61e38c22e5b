"""Parts of speech around the target, alone and in runs."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

from workbench.engine.base.options import option
from workbench.engine.corpus.corpus import Corpus, Tags
from workbench.engine.features.templates.shapes import shape
from workbench.engine.features.templates.slots import (
    AFTER_TEXT,
    BEFORE_TEXT,
    Slot,
    SlotTemplate,
    Window,
    beside,
    separated,
    stretches,
)
from workbench.engine.features.text.parser import REQUIREMENTS, missing_parser, parses
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.text.tokens import each_line

_TAGS, _OTHER_TAGSET = "tags", "tags other than the Penn Treebank's"


def _tags_around(window: Window, reach: int) -> dict[int, Strings]:
    """By distance from the target: the corpus's own tags, or else spaCy's."""
    source, corpus = window.source, window.source.corpus
    found = []
    for row in range(window.rows.start, window.rows.stop):
        tags = _tags_of(source, row)
        position = bisect_right(tags, (corpus.target(row) or (0, 0))[0], key=itemgetter(1))
        found.append(
            [
                BEFORE_TEXT if at < 0 else AFTER_TEXT if at >= len(tags) else tags[at][2]
                for at in range(position - reach, position + reach + 1)
            ]
        )
    return {at - reach: Strings.of(column) for at, column in enumerate(zip(*found, strict=True))}


def _tags_of(source: Source, row: int) -> Tags | Sequence[tuple[int, int, str, str, int, str]]:
    corpus = source.corpus
    if corpus.tags is not None and corpus.tags[row]:
        return corpus.tags[row]
    return parses(source, untagged_only=True)[row] if corpus.target(row) else ()


def _partly_untagged(corpus: Corpus) -> bool:
    return corpus.tags is None or any(corpus.target(row) for row, tags in enumerate(corpus.tags) if not tags)


@dataclass(frozen=True)
class _Tagged(SlotTemplate):
    follows_wording = False

    def uses_tags(self, corpus: Corpus) -> bool:
        return True

    def needs(self, corpus: Corpus) -> list[str]:
        if not self.uses_tags(corpus):
            return []
        penn = corpus.tags is None or any(tag in ("NN", "NNS") for tags in corpus.tags for _, _, tag in tags)
        return [_TAGS] if penn else [_TAGS, _OTHER_TAGSET]

    def cannot_predict(self, corpus: Corpus, needs: list[str]) -> str | None:
        if _TAGS in needs and _partly_untagged(corpus) and (missing := missing_parser()):
            return "has no tags to read in this text, so it " + missing
        return None

    def lacks(self, corpus: Corpus, needs: list[str]) -> str | None:
        if _OTHER_TAGSET in needs and _partly_untagged(corpus):
            return (
                f"The model was trained on {_OTHER_TAGSET}, which spaCy cannot give, so it may make more "
                "mistakes. Give it texts that are tagged in the same way as its training texts."
            )
        return super().lacks(corpus, needs)


@dataclass(frozen=True)
class PartsOfSpeech(_Tagged):
    name = "pos"
    title = "Parts of speech"
    section = "Syntax"
    help = (
        "The parts of speech (noun, verb and so on) of the target word and its neighbours. They come from "
        "the corpus if it has tags, and otherwise from spaCy."
    )
    example = "pos:_ IN"

    window: int = option(
        2,
        "How many words to look at on each side of the target. Raise it to include words that are further "
        "away.",
        low=0,
        high=5,
    )

    def slots(self, window: Window) -> Iterator[Slot]:
        for distance, tags in _tags_around(window, self.window).items():
            yield beside(tags, distance)

    def unavailable(self, corpus: Corpus) -> str | None:
        return super().unavailable(corpus) or self.cannot_predict(corpus, [_TAGS])

    def requirements(self) -> dict[str, str]:
        return REQUIREMENTS


@dataclass(frozen=True)
class Conjunctions(_Tagged):
    name = "conjunctions"
    title = "Word shapes in a row"
    kind = "conjunction"
    section = "Syntax"
    help = (
        "The shapes or tags of two or three words in a row, one of which is the target, shown in "
        'brackets. A shape is a pattern of capitals: "Paris" has the shape Xx.'
    )
    example = "conjunction:x-[Xx]-Xx"

    tags: bool = option(
        True, "Use parts of speech as well as shapes. The corpus must have tags, or spaCy must be installed."
    )

    def uses_tags(self, corpus: Corpus) -> bool:
        return self.tags and (corpus.tags is not None or not missing_parser())

    def slots(self, window: Window) -> Iterator[Slot]:
        shapes = window.source.respelt(shape, each_line(shape))
        joined = {"-": {distance: window.at(distance, shapes) for distance in range(-2, 3)}}
        if self.uses_tags(window.source.corpus):
            joined[" "] = _tags_around(window, 2)
        for separator, signs in joined.items():
            for run in stretches(2, 3):
                pieces = separated([signs[distance] for distance in run], separator)
                own = 2 * run.index(0)
                yield Slot([*pieces[:own], "[", pieces[own], "]", *pieces[own + 1 :]], run[0], run[-1])

    def requirements(self) -> dict[str, str]:
        return REQUIREMENTS if self.tags else {}
