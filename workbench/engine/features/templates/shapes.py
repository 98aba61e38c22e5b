"""What words look like, which tells something even of a word never seen before."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from workbench.engine.base.options import option
from workbench.engine.base.phrases import ordinal
from workbench.engine.features.templates.slots import Slot, SlotTemplate, Window, beside
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.text.tokeniser import MARK, kind_of, normalise
from workbench.engine.features.text.tokens import each_line

_SHAPE_NAMES = {"Xx": "is capitalised", "X": "is in capitals", "x": "is in lower case", "d": "is a number"}


@lru_cache(maxsize=4096)
def _sign(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "d" if character.isdigit() else "" if kind_of(character) == MARK else character


def shape(word: str) -> str:
    """Xx for "Paris", X for "NATO", d,d for "11,166"."""
    return "".join([sign for sign, _ in itertools.groupby(filter(None, map(_sign, normalise(word, False))))])


def _ending(word: str) -> str:
    return "-" + normalise(word, True)[-3:]


@dataclass(frozen=True)
class TargetShape(SlotTemplate):
    name = "target-shape"
    title = "Its spelling"
    help = (
        "How the target word and its neighbours are written: their capitals and digits, and the target's "
        "first and last letters."
    )
    example = "target-shape:Xx"
    follows_wording = False

    window: int = option(
        1,
        "How many words to look at on each side of the target. With 0, only the target is used.",
        low=0,
        high=5,
    )
    affixes: int = option(
        4,
        "The most letters to take from the start and from the end of the target. Raise it to include "
        "longer prefixes and suffixes.",
        low=0,
        high=8,
    )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        *before, sign = value.split(" ") if value.startswith("_ ") else reversed(value.split(" "))
        steps = f"the {ordinal(len(before))} word" if len(before) > 1 else "the word"
        whose = f"{steps} {'after' if value.startswith('_ ') else 'before'} " if "_" in before else ""
        sign = sign if whose else value
        if len(sign) > 1 and "-" in (sign[0], sign[-1]) and sign.strip("-Xxd"):
            return f"{whose}{'ends in' if sign[0] == '-' else 'starts with'} “{sign.strip('-')}”"
        return whose + _SHAPE_NAMES.get(sign, f"looks like {sign}")

    def slots(self, window: Window) -> Iterator[Slot]:
        source = window.source
        written = [" ".join(text.split()) for text in window.target_texts()]
        shapes = {word: shape(word) for word in set(written)}
        yield Slot([Strings.of([shapes[word] for word in written])], 0, 0)
        lower = [normalise(word, True) for word in written]
        for length in range(1, self.affixes + 1):
            yield Slot([Strings.of([word[:length] + "-" if word[length:] else "" for word in lower])], 0, 0)
            yield Slot([Strings.of(["-" + word[-length:] if word[length:] else "" for word in lower])], 0, 0)
        for distance in range(-self.window, self.window + 1):
            if distance:
                for describe in (shape, _ending):
                    yield beside(window.at(distance, source.respelt(describe, each_line(describe))), distance)
