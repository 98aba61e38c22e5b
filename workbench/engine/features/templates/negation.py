"""Words in the scope of an English negation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.options import option
from workbench.engine.features.templates.counting import CountingTemplate, Occurrences
from workbench.engine.features.templates.words import token_types
from workbench.engine.features.text import english
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings, Vocabulary
from workbench.engine.features.text.tokeniser import normalise
from workbench.engine.features.text.tokens import each_line


def _role(token: str) -> str:
    word = normalise(token, True)
    if word in english.NEGATIONS or word.endswith("n't"):
        return "opens"
    return "closes" if word in ("but", "however", "although") or word[0] in ".,;:!?()…" else "neither"


@dataclass(frozen=True)
class Negation(CountingTemplate):
    name = "negation"
    title = "Words after “not”"
    help = 'The words that follow "not", "never" and the like, up to the end of the clause.'
    example = "negation:good"

    window: int = option(
        5,
        'How many words after "not" count as negated, at most. Raise it to reach further into the clause.',
        low=1,
        high=50,
        usual=(1, 15),
    )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        return f"“{value}”, negated"

    def vocabulary(self, source: Source) -> Vocabulary:
        return source.words(bag=True, punctuation=False).vocabulary

    def occurrences(self, source: Source, rows: slice) -> Occurrences:
        types, bounds = token_types(source, rows)
        roles = source.respelt(_role, each_line(_role))
        opens, closes = roles.ids[types] == roles.vocabulary.find(Strings.of(["opens", "closes"]))[:, None]
        positions = np.arange(len(types))
        opened = np.maximum.accumulate(np.where(opens, positions, -1))
        closed = np.maximum.accumulate(np.where(closes, positions, -1))
        own_text = opened >= np.repeat(bounds[:-1], np.diff(bounds))
        negated = own_text & (opened > closed) & ~opens & (positions - opened <= self.window)
        words = source.words(bag=True, punctuation=False).ids[types]
        return Occurrences(np.where(negated, words, np.int32(-1)), bounds, lambda: (positions, positions + 1))
