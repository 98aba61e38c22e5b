"""The colours that the window and the plots share. This module imports no plotting library."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from PySide6.QtGui import QColor, QGuiApplication, QPalette

from workbench.engine.corpus.labels.classes import RAMP, RAMP_STEPS


@dataclass(frozen=True)
class ColourScheme:
    name: str
    window: str
    card: str
    border: str
    text: str
    muted: str
    # For lines, and for controls that are switched off. Words that must be read are `muted` at least.
    faint: str
    accent: str
    on_accent: str
    selection: str
    good: str
    bad: str
    warning_fill: str
    error_fill: str
    # Words of warning.
    caution: str

    @property
    def dark(self) -> bool:
        return self.name == "dark"


LIGHT = ColourScheme(
    "light", "#f2f4f8", "#ffffff", "#dde2ea", "#1c2433", "#596579", "#9aa4b5", "#175cd8", "#ffffff",
    "#e6eefd", "#0a7550", "#bb2d22", "#fff4d6", "#fde7e4", "#8a5200",
)  # fmt: skip
DARK = ColourScheme(
    "dark", "#14171d", "#1e232c", "#343c4a", "#e6eaf1", "#b4bdcd", "#8b96aa", "#7aaeff", "#0b1526", "#283855",
    "#56d0a0", "#ff8d82", "#42381a", "#4a2524", "#f2c261",
)  # fmt: skip

GREY = ColourScheme(
    "grey", "#f4f4f4", "#ffffff", "#dedede", "#1c1c1c", "#5a5a5a", "#a0a0a0", "#000000", "#ffffff", "#ececec",
    "#8c8c8c", "#2e2e2e", "#f4f4f4", "#e8e8e8", "#2e2e2e",
)  # fmt: skip
# The first blue is lighter than Okabe and Ito's, to stand out on both themes.
_OKABE_ITO = ("#2b7bdc", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#7f7f7f")
# Neither so dark nor so pale that a theme's background swallows it.
_LUMINANCES = (0.28, 0.2, 0.38)
# For ordered classes, from the lowest to the highest.
_RAMP = ("#c8431f", "#eb9f3f", "#9a9a9a", "#56b4e9", "#2b66d0")
_SYMBOLS = ("o", "t", "s", "d", "t1", "p", "star", "h", "t2", "t3", "+")


def application_theme() -> ColourScheme:
    return DARK if QGuiApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


def tint(colour: str, opacity: float) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    return shade


def _luminance(channels: tuple[float, float, float]) -> float:
    return sum(share * value**2.2 for share, value in zip((0.2126, 0.7152, 0.0722), channels, strict=True))


@cache
def class_colour(style: int) -> str:
    """The colour of a class by its place in `corpus.palette`: Okabe-Ito, then hues a golden angle apart."""
    if style >= RAMP:
        along = (style - RAMP) // 11 / RAMP_STEPS * (len(_RAMP) - 1)
        low, share = min(int(along), len(_RAMP) - 2), along - min(int(along), len(_RAMP) - 2)
        ends = zip(*(bytes.fromhex(colour[1:]) for colour in _RAMP[low : low + 2]), strict=True)
        return "#" + "".join(f"{round(a + share * (b - a)):02x}" for a, b in ends)
    if style < len(_OKABE_ITO):
        return _OKABE_ITO[style]
    hue, wanted = (0.75 + (style - 8) * 0.381966) % 1, _LUMINANCES[style % 3]
    shades = (colorsys.hls_to_rgb(hue, lightness / 50, 0.55) for lightness in range(15, 42))
    channels = min(shades, key=lambda shade: abs(_luminance(shade) - wanted))
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def style_of(name: str, palette: Sequence[str]) -> int:
    """A class's place in a palette. A class that the palette lacks gets the next free place."""
    return palette.index(name) if name in palette else len(palette)


def colour_of(name: str, palette: Sequence[str]) -> str:
    return class_colour(style_of(name, palette))


def class_symbol(style: int) -> str:
    """The pyqtgraph marker that backs a class's colour."""
    return _SYMBOLS[style % len(_SYMBOLS)]


def class_style(style: int) -> tuple[str, str]:
    return class_colour(style), class_symbol(style)
