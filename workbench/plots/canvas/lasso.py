"""A view in which dragging draws a loop."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from workbench.engine.base.arrays import Array
from workbench.plots.canvas.marks import Overlay
from workbench.plots.canvas.style import tint

MOST_CORNERS = 80


def inside(loop: Array, xy: Array) -> Array:
    """Which points a polygon holds, by the even-odd rule."""
    near = np.flatnonzero(((xy >= loop.min(axis=0)) & (xy <= loop.max(axis=0))).all(axis=1))
    x, y = xy[near, 0], xy[near, 1]
    odd = np.zeros(len(near), bool)
    for (x1, y1), (x2, y2) in zip(loop.tolist(), np.roll(loop, 1, axis=0).tolist(), strict=True):
        level = np.flatnonzero((y1 > y) != (y2 > y))
        if len(level):
            odd[level] ^= x[level] < x1 + (y[level] - y1) * (x2 - x1) / (y2 - y1)
    held = np.zeros(len(xy), bool)
    held[near] = odd
    return held


class _Loop(Overlay):
    def __init__(self, start: QPointF, colour: str) -> None:
        super().__init__()
        self.corners, self._colour = [start], colour
        self.setZValue(100)

    def paint_pixels(self, painter: QPainter, to_pixels: QTransform, view: QRectF) -> None:
        painter.setPen(QPen(QColor(self._colour), 1))
        painter.setBrush(tint(self._colour, 0.12))
        painter.drawPolygon(to_pixels.map(QPolygonF(self.corners)))


class LassoView(pg.ViewBox):
    """The wheel zooms, dragging with Shift pans, and a right click shows everything again."""

    lassoed = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.colour = "#000000"
        self._whole = QRectF()
        self._loop: _Loop | None = None

    def show_whole(self, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self._whole = QRectF(QPointF(x_range[0], y_range[0]), QPointF(x_range[1], y_range[1]))
        self.setLimits(
            xMin=x_range[0], xMax=x_range[1], yMin=y_range[0], yMax=y_range[1],
            minXRange=self._whole.width() / 20, minYRange=self._whole.height() / 20,
        )  # fmt: skip
        self.setRange(self._whole, padding=0)
        self.setMouseEnabled(True, True)

    def mouseClickEvent(self, ev: Any) -> None:
        if ev.button() == Qt.MouseButton.RightButton:
            ev.accept()
            self.setRange(self._whole, padding=0)

    def mouseDragEvent(self, ev: Any, axis: int | None = None) -> None:
        panning = (
            ev.button() != Qt.MouseButton.LeftButton or ev.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        if ev.isStart() and not panning and axis is None:
            self._loop = _Loop(self.mapToView(ev.buttonDownPos()), self.colour)
            self.addItem(self._loop, ignoreBounds=True)
        if self._loop is None:
            super().mouseDragEvent(ev, axis)
            return
        ev.accept()
        self._loop.corners.append(self.mapToView(ev.pos()))
        self._loop.update()
        if ev.isFinish():
            loop, self._loop = self._loop, None
            self.removeItem(loop)
            corners = loop.corners[:: 1 + len(loop.corners) // MOST_CORNERS]
            self.lassoed.emit(np.array([(corner.x(), corner.y()) for corner in corners]))
