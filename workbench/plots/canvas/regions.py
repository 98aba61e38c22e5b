"""The regions that a classifier gives its classes, from its scores on a grid."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from workbench.engine.base.arrays import Array
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.marks import Overlay

Range = tuple[float, float]
Vertex = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Regions:
    """Ready to draw. Making one touches no Qt, so it can be done on a worker."""

    x_range: Range
    y_range: Range
    # RGBA, its first row at the lowest y. It is translucent, and so suits either theme.
    shading: Array
    borders: tuple[Array, Array]

    @classmethod
    def of(
        cls,
        x_range: Range,
        y_range: Range,
        scores: Array,
        colours: Sequence[str],
        probabilities: Array | None,
    ) -> Self:
        """`scores[row, column, class]` lie on a grid whose corners are the ends of the ranges."""
        winner = scores.argmax(axis=2)
        palette = np.array([[*bytes.fromhex(colour[1:]), 40] for colour in colours], np.uint8)
        shading = palette[winner]
        if probabilities is not None:
            chance = 1 / max(len(colours), 2)
            shading[..., 3] = 4 + 54 * np.clip((probabilities.max(axis=2) - chance) / (1 - chance), 0, 1)
        return cls(x_range, y_range, shading, _borders(scores, x_range, y_range))

    def add_to(self, figure: Figure, plot: Any) -> None:
        plot.addItem(_Shading(self, figure))
        figure.line(plot, *self.borders, figure.theme.muted, 1).setZValue(-10)


def contour(values: Array, x_range: Range, y_range: Range, level: float) -> tuple[Array, Array]:
    """The x and y of the lines where `values[row, column]` cross a level, with NaN between lines."""
    return _borders(np.stack([np.full_like(values, level), values], axis=2), x_range, y_range)


def _borders(scores: Array, x_range: Range, y_range: Range) -> tuple[Array, Array]:
    """Marching squares for many classes. A border crosses an edge where its two winners' scores are equal."""
    winner = scores.argmax(axis=2)
    height, width = winner.shape
    crossings = defaultdict(list)
    for down, across in ((0, 1), (1, 0)):
        row, column = np.nonzero(winner[: height - down, : width - across] != winner[down:, across:])
        near, far = (row, column), (row + down, column + across)
        with np.errstate(invalid="ignore"):
            near_margin = scores[(*near, winner[near])] - scores[(*near, winner[far])]
            far_margin = scores[(*far, winner[far])] - scores[(*far, winner[near])]
            share = np.clip(np.nan_to_num(near_margin / (near_margin + far_margin), nan=0.5), 1e-3, 1 - 1e-3)
        points = zip((column + across * share).tolist(), (row + down * share).tolist(), strict=True)
        for point, r, c in zip(points, row.tolist(), column.tolist(), strict=True):
            crossings[r, c].append(point)
            crossings[r - across, c - down].append(point)
    links = defaultdict(list)
    for found in crossings.values():
        if len(found) > 1:
            hub = found.pop() if len(found) == 2 else tuple(np.mean(found, axis=0).tolist())
            for point in found:
                links[hub].append(point)
                links[point].append(hub)
    x, y = np.array(_chained(links)).reshape(-1, 2).T
    return (
        x_range[0] + x * (x_range[1] - x_range[0]) / (width - 1),
        y_range[0] + y * (y_range[1] - y_range[0]) / (height - 1),
    )


def _chained(links: dict[Vertex, list[Vertex]]) -> list[Vertex]:
    """Join short segments into long lines, along which dashes can run."""
    path = []
    for start in sorted(links, key=lambda point: len(links[point]) == 2):
        while links[start]:
            at = start
            path.append(at)
            while links[at]:
                following = links[at].pop()
                links[following].remove(at)
                path.append(at := following)
            path.append((np.nan, np.nan))
    return path


class _Shading(Overlay):
    def __init__(self, regions: Regions, figure: Figure) -> None:
        super().__init__()
        pixels = regions.shading[::-1].copy()
        if figure.page.greyscale:
            colours, which = np.unique(pixels[..., :3] @ np.array([1 << 16, 1 << 8, 1]), return_inverse=True)
            shades = np.array([int(figure.ink(f"#{colour:06x}")[1:3], 16) for colour in colours.tolist()])
            pixels[..., :3] = shades[which].reshape(*pixels.shape[:2], 1)
        height, width = pixels.shape[:2]
        self._image = QImage(
            pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888
        ).convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        (left, right), (low, high) = regions.x_range, regions.y_range
        # A grid point is the centre of its pixel.
        dx, dy = (right - left) / (width - 1) / 2, (high - low) / (height - 1) / 2
        self._covers = QRectF(QPointF(left - dx, low - dy), QPointF(right + dx, high + dy))
        self.setZValue(-100)

    def paint_pixels(self, painter: QPainter, to_pixels: QTransform, view: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(to_pixels.mapRect(self._covers), self._image)
