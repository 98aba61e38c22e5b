"""Things drawn in a figure that pyqtgraph has no quick, plain-text form of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPixmap, QTransform

from workbench.engine.base.arrays import Array
from workbench.plots.canvas.axis import Axis
from workbench.plots.canvas.style import tint
from workbench.plots.canvas.text import one_line, paint_text

# So that every marker looks about as heavy as a disc.
_EVEN_WEIGHT = {"s": 0.88, "d": 1.3, "star": 1.4, "+": 1.2} | dict.fromkeys(("t", "t1", "t2", "t3"), 1.15)


def symbol_path(symbol: str, size: float) -> QPainterPath:
    size *= _EVEN_WEIGHT.get(symbol, 1)
    return QTransform.fromScale(size, size).map(Symbols[symbol])


@dataclass(frozen=True)
class Key:
    """A legend's entry: a line, a marker, or both."""

    label: str
    colour: str
    symbol: str | None = None
    line: bool = True
    dashed: bool = False
    hollow: bool = False
    # In pixels. The figure sets them.
    dashes: Sequence[float] = ()


class Legend(pg.GraphicsWidget):
    """A strip above the plot, where it can hide no data. What does not fit is counted."""

    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[Key] = ()
        self.colour = ""
        self._placed: list[tuple[Key | None, str, QRectF]] = []

    def arrange(self, width: float, most_rows: int) -> None:
        metrics = QFontMetricsF(self.font())
        line, x, row = metrics.height() + 2, 0.0, 0
        self._placed, widest = [], width / (2 if most_rows > 1 else 4)
        for index, key in enumerate(self.keys):
            wide = _swatch(key) + min(metrics.horizontalAdvance(one_line(key.label)), max(widest, 60))
            if x and x + wide > width and row + 1 < most_rows:
                x, row = 0, row + 1
            reserve = 60 * (row + 1 == most_rows and index + 1 < len(self.keys))
            if x and x + wide > width - reserve:
                self._placed.append(
                    (None, f"+{len(self.keys) - index} more", QRectF(x, row * line, 70, line))
                )
                break
            self._placed.append((key, key.label, QRectF(x, row * line, wide, line)))
            x += wide + 12
        self.setFixedHeight((row + 1) * line + 2 if self.keys else 0)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for key, label, box in self._placed:
            room = _swatch(key) if key else 0
            paint_text(painter, box.adjusted(room, 0, 0, 0), label, self.colour)
            if key is None:
                continue
            middle = QPointF(box.left() + (room - 4) / 2, box.center().y())
            if key.line:
                pen = QPen(QColor(key.colour), 2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
                pen.setDashPattern([length / 2 for length in key.dashes])
                painter.setPen(pen)
                painter.drawLine(QLineF(box.left(), middle.y(), box.left() + room - 4, middle.y()))
            if key.symbol:
                path = symbol_path(key.symbol, 6 if key.line else 9).translated(middle)
                if key.hollow:
                    painter.strokePath(path, QPen(QColor(key.colour), 1))
                else:
                    painter.fillPath(path, QColor(key.colour))


class Heading(pg.GraphicsWidget):
    """A plot's own title, as plain text that gives way to the plot's width."""

    def show_text(self, text: str, font: QFont, colour: str) -> None:
        self.text, self._colour = text, colour
        self.setFont(font)
        self.setFixedHeight(QFontMetricsF(font).height() + 4 if text else 0)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.font())
        paint_text(painter, self.rect().adjusted(0, 0, 0, -4), self.text, self._colour, 0.5)


def _swatch(key: Key) -> float:
    return 26 if key.line else 15


class Overlay(pg.GraphicsObject):
    """Covers a plot's view and paints in pixels, so that it looks the same in every format."""

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def dataBounds(self, *_: Any, **__: Any) -> None:
        return None

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels, invertible = self.sceneTransform(), self.sceneTransform().isInvertible()
        if invertible:
            painter.save()
            painter.setTransform(to_pixels.inverted()[0], True)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_pixels(painter, to_pixels, to_pixels.mapRect(self.boundingRect()))
            painter.restore()

    def paint_pixels(self, painter: QPainter, to_pixels: QTransform, view: QRectF) -> None:
        raise NotImplementedError


def mapped(transform: QTransform, xy: Array) -> Array:
    return xy * (transform.m11(), transform.m22()) + (transform.dx(), transform.dy())


class Grid(Overlay):
    """Faint lines level with the ticks of the left axis."""

    def __init__(self, axis: Axis, colour: str) -> None:
        super().__init__()
        self._axis, self._colour = axis, colour
        self.setZValue(-50)

    def paint_pixels(self, painter: QPainter, to_pixels: QTransform, view: QRectF) -> None:
        painter.setPen(QPen(tint(self._colour, 0.7), 1))
        for value, *_ in self._axis.ticks():
            y = to_pixels.map(QPointF(0, value)).y()
            painter.drawLine(QLineF(view.left(), y, view.right(), y))


class NameTags(Overlay):
    """Names at places in a plot, kept inside it. One that would cover another moves, or is left out."""

    def __init__(self, tags: Sequence[tuple[float, float, str]], font: QFont, colour: str, fill: str) -> None:
        super().__init__()
        self._tags, self._font, self._colour, self._fill = tags, font, colour, fill
        self.setZValue(50)

    def paint_pixels(self, painter: QPainter, to_pixels: QTransform, view: QRectF) -> None:
        painter.setFont(self._font)
        metrics, taken = QFontMetricsF(self._font), list[QRectF]()
        for x, y, text in self._tags:
            at, high = to_pixels.map(QPointF(x, y)), metrics.height() + 1
            if not view.adjusted(-1, -1, 1, 1).contains(at):
                continue
            wide = min(metrics.horizontalAdvance(one_line(text)) + 8, max(view.width() / 3, 60))
            left = min(max(at.x() - wide / 2, view.left() + 2), view.right() - wide - 2)
            for shift in (0, -1, 1):
                top = min(max(at.y() + (shift * 1.1 - 0.5) * high, view.top() + 1), view.bottom() - high - 1)
                box = QRectF(left, top, wide, high)
                if not any(box.intersects(other) for other in taken):
                    taken.append(box)
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(tint(self._fill, 0.85))
                    painter.drawRoundedRect(box, 3, 3)
                    paint_text(painter, box.adjusted(3, 0, -3, 0), text, self._colour, 0.5)
                    break


class Markers(Overlay):
    """Points that stay smooth in their tens of thousands: those that would hide each other are drawn once.

    `styles` holds a (colour, symbol) for each number in `kinds`. In a crowd the markers become dots.
    """

    MOST_SYMBOLS = 2500

    def __init__(
        self, xy: Array, kinds: Array, styles: Sequence[tuple[str, str]], size: float, *, hollow: bool = False
    ) -> None:
        super().__init__()
        self._xy, self._kinds, self._styles, self._size, self._hollow = xy, kinds, styles, size, hollow
        self._stamps: dict[tuple[int, float, float], QPixmap] = {}

    def paint_pixels(self, painter: QPainter, to_pixels: QTransform, view: QRectF) -> None:
        pixels = mapped(to_pixels, self._xy)
        corner, extent = np.array([view.left(), view.top()]), np.array([view.width(), view.height()])
        shown = np.flatnonzero(((pixels >= corner) & (pixels <= corner + extent)).all(axis=1))
        crowded = len(shown) > self.MOST_SYMBOLS
        size = self._size * (0.6 if crowded else 0.8 if len(shown) > 600 or view.height() < 180 else 1)
        if crowded:
            cell = size * 0.6 if self._hollow else 2.5
            cells = ((pixels[shown] - corner) / cell).astype(np.intp)
            owner = np.full((extent / cell).astype(np.intp) + 2, -1)
            owner[cells[:, 0], cells[:, 1]] = shown
            shown = owner[owner >= 0]
        kinds = self._kinds[shown]
        for kind in np.argsort(-np.bincount(kinds), kind="stable")[: len(np.unique(kinds))].tolist():
            own = pixels[shown[kinds == kind]]
            if crowded and not self._hollow:
                self._paint_dots(painter, own, kind)
            else:
                self._paint_symbols(painter, own, kind, size)

    def _paint_dots(self, painter: QPainter, pixels: Array, kind: int) -> None:
        dots = pg.Qt.internals.PrimitiveArray(QRectF, 4)
        dots.resize(len(pixels))
        dots.ndarray()[:] = np.column_stack([np.round(pixels) - 1, np.full_like(pixels, 3)])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self._styles[kind][0]))
        painter.drawRects(*dots.drawargs())

    def _paint_symbols(self, painter: QPainter, pixels: Array, kind: int, size: float) -> None:
        if self._exportOpts is not False:
            path = self._prepare(painter, kind, size)
            for x, y in pixels.tolist():
                painter.drawPath(path.translated(x, y))
            return
        ratio, side = painter.device().devicePixelRatioF(), int(size) + 4
        stamp = self._stamps.get((kind, size, ratio))
        if stamp is None:
            stamp = self._stamps[kind, size, ratio] = QPixmap(round(side * ratio), round(side * ratio))
            stamp.setDevicePixelRatio(ratio)
            stamp.fill(Qt.GlobalColor.transparent)
            with QPainter(stamp) as small:
                small.setRenderHint(QPainter.RenderHint.Antialiasing)
                small.drawPath(self._prepare(small, kind, size).translated(side / 2, side / 2))
        for x, y in np.round(pixels - side / 2).astype(int).tolist():
            painter.drawPixmap(x, y, stamp)

    def _prepare(self, painter: QPainter, kind: int, size: float) -> QPainterPath:
        colour, symbol = self._styles[kind]
        painter.setPen(QPen(tint(colour, 0.85), 1) if self._hollow else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(tint(colour, 0 if self._hollow else 0.85))
        return symbol_path(symbol, size)
