"""A grid of numbers, coloured by size, with named rows and columns and perhaps paths through it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from workbench.engine.base.arrays import Array
from workbench.plots.canvas.figure import Drawing, Figure, FigureTable, Hit
from workbench.plots.canvas.marks import Key
from workbench.plots.canvas.style import tint
from workbench.plots.canvas.text import one_line, paint_text, paint_upright

_LONGEST_NAME = 14


@dataclass(frozen=True, eq=False)
class HeatMap:
    title: str
    caption: str
    across: str
    down: str
    columns: Sequence[str]
    rows: Sequence[str]
    # Rows by columns. NaN is impossible.
    values: Array
    # From -1 to 1.
    strengths: Array
    write: Callable[[float], str]
    # Each has a name, and a row for every column. The first is the solid one.
    paths: Sequence[tuple[str, Array]] = ()
    # What a click on each column sends.
    payloads: Sequence[object] = ()
    chosen_column: int = -1
    # Stretches of a row to draw a box round: the row, the first column, and how many columns.
    boxes: Sequence[tuple[int, int, int]] = ()


class _HeatCells(Drawing):
    _data: HeatMap

    def _arrangement(self) -> tuple[QRectF, bool]:
        """The first cell's box, and whether the columns' names must stand upright."""
        data, metrics = self._data, QFontMetricsF(self.font())
        left, top = (
            8 + max(metrics.horizontalAdvance(one_line(name, _LONGEST_NAME)) for name in names)
            for names in (data.rows, data.columns)
        )
        line = metrics.height() + 2
        wide = min((self.size().width() - left - line) / len(data.columns), 8 * line)
        upright = top > wide and wide < 3 * line
        top = line + (top if upright else line)
        return QRectF(
            left + line, top, wide, min((self.size().height() - top) / len(data.rows), 3 * line)
        ), upright

    def hit(self, at: QPointF) -> Hit | None:
        data, (first, _) = self._data, self._arrangement()
        row = int((at.y() - first.top()) // first.height())
        column = int((at.x() - first.left()) // first.width())
        if not (0 <= row < len(data.rows) and 0 <= column < len(data.columns)):
            return None
        value = data.values[row, column]
        text = f"{data.down}: {data.rows[row]}\n{data.across}: {data.columns[column]}\n"
        return Hit(
            text + ("impossible" if np.isnan(value) else data.write(value)),
            data.payloads[column] if data.payloads else None,
        )

    def paint(self, painter: QPainter, *_: Any) -> None:
        data, theme, (first, upright) = self._data, self._theme, self._arrangement()
        metrics = QFontMetricsF(self.font())
        line = metrics.height() + 2
        wide, high = first.width() * len(data.columns), first.height() * len(data.rows)

        def box(row: int, column: int) -> QRectF:
            return first.translated(column * first.width(), row * first.height())

        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_text(painter, QRectF(first.left(), 0, wide, line), data.across, theme.muted, 0.5)
        paint_upright(painter, QRectF(0, first.top(), line, high), data.down, theme.muted, 0.5)
        for row, name in enumerate(data.rows):
            beside = QRectF(line, box(row, 0).top(), first.left() - line - 5, first.height())
            paint_text(painter, beside, name, theme.text, 1)
        for column, name in enumerate(data.columns):
            left, colour = box(0, column).left(), theme.accent if column == data.chosen_column else theme.text
            if upright:
                paint_upright(
                    painter, QRectF(left, line + 2, first.width(), first.top() - line - 6), name, colour
                )
            else:
                paint_text(painter, QRectF(left, line, first.width(), line), name, colour, 0.5)
        for (row, column), strength in np.ndenumerate(np.nan_to_num(data.strengths)):
            fill = tint(self._ink(theme.good if strength > 0 else theme.bad), 0.55 * abs(strength))
            painter.fillRect(
                box(row, column).adjusted(0.5, 0.5, -0.5, -0.5),
                fill if abs(strength) > 0.03 else tint(theme.border, 0.3),
            )
        for number, rows in enumerate(path[1] for path in data.paths):
            style = Qt.PenStyle.DashLine if number else Qt.PenStyle.SolidLine
            painter.setPen(QPen(QColor(self._ink(theme.bad if number else theme.accent)), 1.8, style))
            side = min(
                0.22 * first.width(), max(1.5, (first.width() - metrics.horizontalAdvance("100%")) / 2)
            )
            for column, row in enumerate(rows.tolist()):
                here = box(row, column).adjusted(side, 1.5, -side, -1.5)
                if not number or row != data.paths[0][1][column]:
                    painter.drawRoundedRect(here, 4, 4)
                if column:
                    before = box(rows[column - 1], column - 1)
                    painter.drawLine(
                        QPointF(before.right() - side, before.center().y()),
                        QPointF(here.left(), here.center().y()),
                    )
        painter.setPen(QPen(QColor(self._ink(theme.accent)), 1.8))
        for row, column, count in data.boxes:
            whole = box(row, column).united(box(row, column + count - 1))
            painter.drawRoundedRect(whole.adjusted(1, 1, -1, -1), 4, 4)
        for (row, column), value in np.ndenumerate(data.values):
            text = "×" if np.isnan(value) else data.write(value)
            if metrics.horizontalAdvance(text) + 2 <= first.width():
                paint_text(
                    painter, box(row, column), text, theme.muted if np.isnan(value) else theme.text, 0.5
                )


class HeatMapFigure(Figure):
    data: HeatMap

    def table(self) -> FigureTable:
        cells = [[None if np.isnan(value) else value for value in row] for row in self.data.values.tolist()]
        return [self.data.down, *self.data.columns], (
            [name, *row] for name, row in zip(self.data.rows, cells, strict=True)
        )

    def height_needed(self, width: int) -> int:
        return (len(self.data.rows) + 5) * self.fontMetrics().height()

    def draw(self) -> None:
        _HeatCells(self)
        colours = (self.theme.accent, self.theme.bad)
        self.legend([Key(name, colours[at], dashed=at > 0) for at, (name, _) in enumerate(self.data.paths)])
