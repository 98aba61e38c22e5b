"""The words around a target, as a bag."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import ranges
from workbench.engine.base.options import option
from workbench.engine.features.templates.counting import CountingTemplate, Occurrences
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Vocabulary
from workbench.engine.features.text.subjects import subject_of
from workbench.engine.features.text.tokens import Forms
from workbench.engine.features.text.wording import Wording


@dataclass(frozen=True)
class _Bag(CountingTemplate):
    section = "Around the target"
    needs_target = True

    def subject(self, value: str) -> str:
        return subject_of(value)

    @abstractmethod
    def forms(self, source: Source) -> Forms: ...

    @abstractmethod
    def reach(self, has_target: Array) -> Array:
        """For each document, the tokens to take on each side."""

    def vocabulary(self, source: Source) -> Vocabulary:
        return self.forms(source).vocabulary

    def occurrences(self, source: Source, rows: slice) -> Occurrences:
        tokens = source.tokens
        left, right = tokens.target_starts[rows], tokens.target_ends[rows]
        reach = self.reach(left < right)
        starts = np.column_stack([np.maximum(tokens.starts[rows], left - reach), right])
        ends = np.column_stack([left, np.minimum(tokens.ends[rows], right + reach)])
        positions, bounds = ranges(starts.ravel(), ends.ravel())
        found = self.forms(source).ids[tokens.ids[positions]]
        return Occurrences(found, bounds[::2].copy(), lambda: (positions, positions + 1))


@dataclass(frozen=True)
class Context(_Bag):
    name = "context"
    title = "All other words"
    help = "Every word of the text except the target word. Together they show the topic."
    example = "context:county"
    emphasis = 0.7

    window: int = option(
        0,
        "How many words to take on each side of the target. Lower it to ignore distant words. 0 takes the "
        "whole text.",
        low=0,
        high=1000,
        usual=(0, 50),
    )

    def forms(self, source: Source) -> Forms:
        return source.words(bag=True, punctuation=False)

    def reach(self, has_target: Array) -> Array:
        everything = np.iinfo(np.int32).max
        return np.where(has_target, self.window or everything, everything)


@dataclass(frozen=True)
class ContextStems(Context):
    name = "context-stems"
    title = "Their stems"
    kind = "context-stem"
    help = (
        "The other words of the text, with their endings cut off (stems) and without common words such as "
        '"the". They show the topic even when there are few examples.'
    )
    example = "context-stem:meal"
    emphasis = 1.2

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        own = (word for word in words() if word.startswith(value[:-1]) and subject_of(word) == value)
        return next(own, f"{value}…")

    def subject(self, value: str) -> str:
        return subject_of(value) and value

    def spelling(self, wording: Wording) -> Wording:
        stemmer = wording.stemmer or "english"
        return replace(wording, lower=True, stemmer=stemmer, drop_stop_words=True, drop_punctuation=True)

    def forms(self, source: Source) -> Forms:
        wording = self.spelling(source.wording)
        return source.respelt(wording, wording.apply)


@dataclass(frozen=True)
class LocalContext(_Bag):
    name = "local-context"
    title = "Nearby words"
    help = "The words nearest to the target word, whatever their order."
    example = "local-context:jail"

    window: int = option(
        3,
        "How many words to take on each side of the target. Raise it to include words that are further away.",
        low=1,
        high=50,
        usual=(1, 10),
    )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        return f"“{value}” nearby"

    def forms(self, source: Source) -> Forms:
        return source.words()

    def reach(self, has_target: Array) -> Array:
        return has_target * self.window
