"""The target itself, and the phrases that it stands in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from workbench.engine.base.options import option
from workbench.engine.base.phrases import ordinal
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
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.text.subjects import subject_of


@dataclass(frozen=True)
class Collocations(SlotTemplate):
    name = "collocations"
    title = "Words beside it"
    kind = "collocation"
    help = (
        "The words next to the target word, in their order (collocations). _ stands for the target, and * "
        "for any word."
    )
    example = "collocation:_ as a"

    window: int = option(
        2,
        "How many words to take on each side of the target. Raise it to include longer phrases, which are "
        "rarer.",
        low=1,
        high=5,
    )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        before, target, after = f" {value} ".partition(" _ ")
        if not target or (before.strip() and after.strip()):
            return f"“{value}”"
        side, tokens = ("before", before.split()) if before.strip() else ("after", after.split())
        phrase = [token for token in tokens if token != "*"] or tokens
        if BEFORE_TEXT in phrase or AFTER_TEXT in phrase:
            return f"“{value}”"
        if len(phrase) < len(tokens):
            return f"the {ordinal(len(tokens))} word {side} is “{' '.join(phrase)}”"
        subject = f"the words {side} are" if len(phrase) > 1 else f"the word {side} is"
        return f"{subject} “{' '.join(phrase)}”"

    def subject(self, value: str) -> str:
        return subject_of(value, placed=True)

    def slots(self, window: Window) -> Iterator[Slot]:
        forms = window.source.words()
        reach = range(-self.window, self.window + 1)
        words: dict[int, Strings | str] = {at: window.at(at, forms) if at else "_" for at in reach}
        for run in stretches(self.window, max(self.window + 1, 3)):
            yield Slot(separated([words[at] for at in run], " "), run[0], run[-1])
        for at in reach:
            if abs(at) > 1:
                yield beside(window.at(at, forms), at)


@dataclass(frozen=True)
class TargetForm(SlotTemplate):
    name = "target-form"
    title = "Its own form"
    help = (
        'The exact form of the target word. For example, "serves" and "served" tend to have different senses.'
    )
    example = "target-form:served"

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        return f"the word itself is “{value}”"

    def slots(self, window: Window) -> Iterator[Slot]:
        yield Slot([window.at(0, window.source.unstemmed())], 0, 0)
