"""The colours that the window and the plots share. This module imports no plotting library."""

import colorsys
from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    card: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    good: str
    bad: str
    warning_fill: str
    error_fill: str

    @property
    def dark(self) -> bool:
        return self.name == "dark"


LIGHT = Theme(
    "light", "#f2f4f8", "#ffffff", "#dde2ea", "#1c2433", "#596579", "#9aa4b5", "#175cd8", "#ffffff",
    "#e6eefd", "#0a7550", "#bb2d22", "#fff4d6", "#fde7e4",
)  # fmt: skip
DARK = Theme(
    "dark", "#14171d", "#1e232c", "#343c4a", "#e6eaf1", "#a3adbf", "#6b7689", "#6ba4ff", "#0b1526", "#283855",
    "#56d0a0", "#ff8d82", "#42381a", "#4a2524",
)  # fmt: skip

_OKABE_ITO = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#7f7f7f")
_SYMBOLS = ("o", "t", "s", "d", "t1", "p", "star", "h", "t2", "t3", "+")


def class_colour(place: int) -> str:
    """The colour of a class by its place in `corpus.classes`: Okabe-Ito, then hues a golden angle apart."""
    if place < len(_OKABE_ITO):
        return _OKABE_ITO[place]
    channels = colorsys.hls_to_rgb((0.75 + (place - 8) * 0.381966) % 1, (0.57, 0.48, 0.66)[place % 3], 0.55)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def class_symbol(place: int) -> str:
    """The pyqtgraph marker that backs a class's colour."""
    return _SYMBOLS[place % len(_SYMBOLS)]
