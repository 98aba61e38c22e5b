"""How numbers are written, in the window, in plots, in sums and on the command line.

A share is a number from 0 to 1. Negative numbers get a true minus sign, which is as wide as a plus.
"""

import math
import re


def percent(share: float, decimals: int = 1) -> str:
    """0.8123 is "81.2%"."""
    return f"{share:.{decimals}%}"


def in_points(share: float, decimals: int = 1) -> str:
    """0.8123 is "81.2", for a place that names the unit."""
    return f"{100 * share:.{decimals}f}"


def interval(ends: tuple[float, float], decimals: int = 1, unit: str = "") -> str:
    """(0.75, 0.862) is "75.0 to 86.2". The unit follows each end."""
    return " to ".join(in_points(end, decimals) + unit for end in ends)


def probability(share: float, decimals: int = 1) -> str:
    """As `percent`, but never rounded to certainty: 0.99999 is "> 99.9%"."""
    step = 10 ** -(decimals + 2)
    if share > 1 - step:
        return f"> {percent(1 - step, decimals)}"
    return f"< {percent(step, decimals)}" if 0 < share < step else percent(share, decimals)


def fixed(value: float, decimals: int) -> str:
    """With that many decimals, so that a column lines up: -1234.5 is "−1,234.50"."""
    return _with_symbols(f"{value:z,.{decimals}f}")


def signed(value: float, decimals: int = 3) -> str:
    """0.25 is "+0.250"."""
    return _with_symbols(f"{value:+z.{decimals}f}")


def significant(value: float, figures: int = 3) -> str:
    """With at most that many significant figures: 0.012345 is "0.0123". NaN is a dash."""
    return "–" if math.isnan(value) else _with_symbols(f"{value:z.{figures}g}")


def compact(value: float) -> str:
    """For a plot, where room is short: 12345.6 is "12,346", and 0.000012 is "1.2e−5"."""
    text = fixed(value, 0) if 1000 <= abs(value) < 1e9 else significant(value, 4)
    return re.sub(r"e\+?(-?)0?", r"e\1", text).replace("-", "−")


def in_full(value: float) -> str:
    """A number from the user's table, as it would be typed. NaN is an empty cell."""
    return "" if math.isnan(value) else f"{value:.12g}"


def byte_size(count: float) -> str:
    """1,234,567 bytes is "1.2 MB"."""
    for unit, name in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if count >= unit:
            return f"{count / unit:,.1f} {name}"
    return f"{count:.0f} bytes"


def _with_symbols(text: str) -> str:
    return re.sub("^-", "−", text).replace("inf", "∞")
