"""The names of classes, and the colour and shape that each class has in plots."""

import re
import unicodedata
from functools import cached_property
from typing import Any

# Where a text may have several labels, the answer that it has none. It is not learnt as a label.
NONE = "(none of these)"


# The styles from here on run along one ramp of colours, in `RAMP_STEPS` steps of 11 shapes.
RAMP, RAMP_STEPS = 110_000_000, 100
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?(?:e\+00)?")


def tidy(label: str) -> str:
    return unicodedata.normalize("NFC", label.translate(_INVISIBLE).strip())


def spelling_key(label: str) -> str:
    """The same for labels that differ only in case, spaces or a final stop, or as 1 and 1.0."""
    key = " ".join(unicodedata.normalize("NFKC", tidy(label)).casefold().split())
    if key.endswith(".") and key[-4:-1].isalpha() and len(key) > 3:
        key = key[:-1]
    number = _WHOLE_NUMBER.fullmatch(key)
    return number[1] if number else key


class ClassNames(tuple[str, ...]):
    """A tuple in which a name is found at once, since there may be tens of thousands."""

    @cached_property
    def _places(self) -> dict[object, int]:
        return {name: at for at, name in reversed(list(enumerate(self)))}

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def index(self, name: Any, *bounds: Any) -> int:
        return self._places[name] if name in self and not bounds else super().index(name, *bounds)


class Palette(ClassNames):
    """Names whose `index` is their style. Ordered classes take theirs from the ramp."""

    order: tuple[str, ...] = ()

    def index(self, name: Any, *bounds: Any) -> int:
        if name not in self.order:
            return super().index(name, *bounds)
        step = self.order.index(name)
        return RAMP + 11 * round(RAMP_STEPS * step / max(len(self.order) - 1, 1)) + step % 11
