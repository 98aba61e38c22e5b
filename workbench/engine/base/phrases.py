"""Counts, lists and times as they are written in messages."""

import math
import re
from collections.abc import Iterable, Sequence

MOST_LISTED = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(items: Sequence[object], total: int | None = None, most: int = MOST_LISTED) -> str:
    """The first few, and how many more there are. `total` is for items that were already cut short."""
    more = (total or len(items)) - min(len(items), most)
    return ", ".join(f"{item!s:.100}" for item in items[:most]) + (f" and {more:,} more" if more else "")


def quoted(names: Iterable[str], most: int = MOST_LISTED) -> str:
    return listed([f'"{name:.60}"' for name in names], most=most)


def ordinal(number: int) -> str:
    """2 is "2nd", and 12 is "12th"."""
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def natural_order(name: str) -> tuple[float, list[tuple[str, int, str]]]:
    """A sort key by which -1 comes before 2, 2 before 10, and "step 2" before "step 10"."""
    value = float(name) if re.fullmatch(r"[-+]?[0-9]{1,300}(\.[0-9]+)?", name) else math.inf
    parts = re.findall(r"([^0-9]*)0*([0-9]*)", name)
    return value, [(letters, len(digits), digits) for letters, digits in parts]


def rough_time(seconds: float) -> str:
    if seconds < 5:
        return "a few seconds"
    if seconds < 55:
        return f"about {5 * round(seconds / 5)} s"
    return (
        f"about {max(round(seconds / 60), 1)} min" if seconds < 5400 else f"about {round(seconds / 3600)} h"
    )
