"""Confidence intervals.

Rows that go together, such as the tokens of a sentence or the copies of a text, form one *unit*. They are
right or wrong together, so they tell less than as many independent rows would.
"""

import math

import numpy as np

from workbench.engine.base.arrays import Array

Z_95 = 1.959963984540054


def wilson_interval(right: float, total: float) -> tuple[float, float]:
    """The 95% interval of a proportion, which stays sensible near 0 and 1."""
    spread = Z_95**2
    centre = (right + spread / 2) / (total + spread)
    half = Z_95 * math.sqrt(max(right * (total - right) / total, 0) + spread / 4) / (total + spread)
    return max(0.0, centre - half), min(1.0, centre + half)


def inflation(values: Array, units: Array | None) -> float:
    """The design effect: how much more a sum varies because the rows of one unit go together."""
    if units is None or not values.any():
        return 1.0
    return max(1.0, float((np.bincount(units, values) ** 2).sum() / (values**2).sum()))


def effective_count(sizes: Array) -> float:
    """Kish's: how many equal parts would weigh as evenly as parts of these sizes."""
    return float(sizes.sum() ** 2 / max((sizes.astype(float) ** 2).sum(), 1e-300))


def student_95(freedom: float) -> float:
    """How many standard errors a 95% interval reaches, when that error is known from few units."""
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1), 0.975))


def share_interval(outcomes: Array, units: Array | None = None) -> tuple[float, float]:
    """Wilson's interval for the share of true outcomes, on as many rows as the units are worth."""
    share, size = float(outcomes.mean()), float(len(outcomes))
    if units is not None and (sizes := np.bincount(units)).max() > 1:
        # Korn and Graubard's effective size. With no error to judge by, a unit counts as one row.
        count = float(np.count_nonzero(sizes))
        size = size / inflation(outcomes - share, units) * (1 - 1 / max(count, 2)) if 0 < share < 1 else count
        size *= (Z_95 / student_95(effective_count(sizes) - 1)) ** 2
    return wilson_interval(share * size, size)
