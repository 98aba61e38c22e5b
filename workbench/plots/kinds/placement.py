"""Where a plane's points are drawn, so that neither an outlier nor an infinite score squashes the rest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.projection.plane import Plane
from workbench.plots.canvas.regions import Range

# Tukey's fence for "far out", in spans of the middle half.
_FENCE = 3
_FEWEST_FOR_FENCES = 8
# As shares of the finite points' extent.
_PADDING, _INFINITY, _STRIP = 0.06, 0.16, 0.2


@dataclass(frozen=True, eq=False)
class Placement:
    xy: Array
    # What the regions cover. Points with no score lie in a strip beneath, down to `floor`.
    x_range: Range
    y_range: Range
    floor: float
    # Masks of the points that are drawn at the edge though they lie beyond it, and of those in the strip.
    pinned: Array
    undefined: Array
    # Where minus and plus infinity stand across, if any point is there.
    infinities: tuple[tuple[float, str], ...]

    @classmethod
    def of(cls, plane: Plane, backdrop: Plane | None = None) -> Self:
        planes = [plane, *filter(None, [backdrop])]
        known, truth = (np.concatenate([getattr(each, name) for each in planes]) for name in ("xy", "truth"))
        (left, right), (low, high) = (_extent(along, truth) for along in known.T)
        x, wide, tall = plane.xy[:, 0], right - left, high - low
        undefined = np.isnan(x)
        edge = np.array([wide, tall]) * _PADDING / 2
        xy = plane.xy.clip(np.array([left, low]) - edge, np.array([right, high]) + edge)
        pinned = (xy != plane.xy).any(axis=1) & np.isfinite(x)
        infinities = []
        if np.isinf(x).any():
            # The boundary is at 0, and must lie between the two.
            left, right = min(left, 0), max(right, 0)
            wide = right - left
        if np.isneginf(x).any():
            xy[np.isneginf(x), 0] = left = left - _INFINITY * wide
            infinities.append((left, "−∞"))
        if np.isposinf(x).any():
            xy[np.isposinf(x), 0] = right = right + _INFINITY * wide
            infinities.append((right, "+∞"))
        x_range = (left - _PADDING * wide, right + _PADDING * wide)
        y_range = (low - _PADDING * tall, high + _PADDING * tall)
        floor = y_range[0] - _STRIP * tall * bool(undefined.any())
        order = np.flatnonzero(undefined)[np.argsort(plane.truth[undefined], kind="stable")]
        xy[order, 0] = np.linspace(left, right, len(order) + 2)[1:-1]
        xy[order, 1] = y_range[0] - 0.5 * _STRIP * tall
        return cls(xy, x_range, y_range, floor, pinned, undefined, tuple(infinities))


def _extent(values: Array, truth: Array) -> Range:
    """All the finite values, but for those far out from their class."""
    finite = np.isfinite(values)
    values, truth = values[finite], truth[finite]
    if not len(values):
        return -1, 1
    large = np.flatnonzero(np.bincount(truth) >= _FEWEST_FOR_FENCES)
    groups = [values, *(values[truth == class_id] for class_id in large)]
    quartiles = np.array([np.quantile(group, [0.25, 0.75]) for group in groups])
    reach = _FENCE * (quartiles[:, 1] - quartiles[:, 0])
    # Where most points share one value, as counts of a rare word do, the rest are all that there is to see.
    if reach[0] > 1e-9 and len(values) >= _FEWEST_FOR_FENCES:
        values = values[
            (values >= (quartiles[:, 0] - reach).min()) & (values <= (quartiles[:, 1] + reach).max())
        ]
    low, high = float(values.min()), float(values.max())
    return (low, high) if high - low > 1e-9 else (low - 1 - abs(high), high + 1 + abs(high))
