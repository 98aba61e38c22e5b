"""Confidence intervals."""

import math

import numpy as np

from workbench.engine.base.arrays import Array

Z_95 = 1.959963984540054


def wilson_interval(right: float, total: float) -> tuple[float, float]:
    """The 95% interval of a proportion, which stays sensible near 0 and 1."""
    spread = Z_95**2
    centre = (right + spread / 2) / (total + spread)
    half = Z_95 * math.sqrt(right * (total - right) / total + spread / 4) / (total + spread)
    return max(0.0, centre - half), min(1.0, centre + half)


def inflation(values: Array, sentences: Array | None) -> float:
    """The design effect: how much more a sum varies because the tokens of one sentence go together."""
    if sentences is None or not values.any():
        return 1.0
    return max(1.0, float((np.bincount(sentences, values) ** 2).sum() / (values**2).sum()))
