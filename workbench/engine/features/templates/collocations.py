"""The target itself, and the phrases that it stands in."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.engine.base.options import option
from workbench.engine.features.templates.slots import Slot, SlotTemplate, Window, beside, separated, stretches
from workbench.engine.features.text.strings import Strings


@dataclass(frozen=True)
class Collocations(SlotTemplate):
    name = "collocations"
    kind = "collocation"
    help = "The words next to the target in their order, with _ for the target and * for any word."
    example = "collocation:_ as a"

    window: int = option(2, "Words on each side of the target.", low=1, high=5)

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
    help = 'The target as it is inflected: "serves" and "served" favour different senses.'
    example = "target-form:served"

    def slots(self, window: Window) -> Iterator[Slot]:
        yield Slot([window.at(0, window.source.unstemmed())], 0, 0)
