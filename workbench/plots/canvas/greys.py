"""Telling colours apart in a figure that is printed without them."""

_SHADES = ("#111111", "#8a8a8a", "#4d4d4d", "#a8a8a8")
# In pixels. Five patterns against four shades give twenty lines of which no two are alike.
_DASHES: tuple[list[float], ...] = ([], [11, 3], [2, 3], [9, 3, 2, 3], [4, 7])


class Greys:
    """Gives each colour a shade and a pattern of dashes, in the order in which they are met."""

    def __init__(self) -> None:
        self._met: dict[str, int] = {}

    def _place(self, colour: str) -> int | None:
        grey = colour[1:3] == colour[3:5] == colour[5:7]
        return None if grey else self._met.setdefault(colour, len(self._met) + 1)

    def shade(self, colour: str) -> str:
        return colour if (at := self._place(colour)) is None else _SHADES[at % len(_SHADES)]

    def dashes(self, colour: str) -> list[float]:
        return _DASHES[(self._place(colour) or 0) % len(_DASHES)]
