"""Each class's share of new texts, overall and by group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from workbench.engine.applying.shares import Shares
from workbench.engine.applying.tally import Findings
from workbench.engine.base.number_format import percent
from workbench.plots.canvas.chart import Chart, Panel, Series
from workbench.plots.canvas.figure import Drawing, Figure, FigureTable
from workbench.plots.canvas.style import class_style, colour_of, style_of
from workbench.plots.canvas.text import one_line, paint_text

MOST_LINES = 6
_LINE = 1.7


def caption_of(shares: Shares) -> str:
    if shares.corrected:
        return "Corrected for the model's known mistakes, with 95% intervals."
    return "Only counted from the model's labels, so they may be far off."


@dataclass(frozen=True, eq=False)
class ShareBars:
    findings: Findings
    palette: Sequence[str]
    most: int = 1000

    @property
    def order(self) -> list[int]:
        return np.argsort(-self.findings.shares.estimate, kind="stable").tolist()[: self.most]


class SharesFigure(Figure):
    data: ShareBars
    usual_size = (700, 300)

    def title(self) -> str:
        return "What they are about"

    def caption(self) -> str:
        return caption_of(self.data.findings.shares)

    def table(self) -> FigureTable:
        shares, names = self.data.findings.shares, self.data.findings.classes
        columns = (shares.estimate, shares.low, shares.high, shares.counted)
        rows = ([names[at], *(float(each[at]) for each in columns)] for at in self.data.order)
        return ["class", "share", "lowest", "highest", "counted"], rows

    def height_needed(self, width: int) -> int:
        return math.ceil(len(self.data.order) * _LINE * QFontMetricsF(self.font()).height()) + 6

    def draw(self) -> None:
        _ShareDrawing(self)


class _ShareDrawing(Drawing):
    _data: ShareBars

    def paint(self, painter: QPainter, *_: object) -> None:
        data, metrics, width = self._data, QFontMetricsF(self.font()), self.size().width()
        shares, names, line = data.findings.shares, data.findings.classes, _LINE * metrics.height()
        left = min(max(metrics.horizontalAdvance(one_line(names[at])) for at in data.order) + 8, 0.5 * width)
        known = shares.high - shares.low < 1
        ends, figure = np.where(known, shares.high, shares.estimate), metrics.horizontalAdvance(" 100%")
        scale = (width - left - figure - 4) / max(ends.max(), 1e-9)
        painter.setFont(self.font())
        for place, at in enumerate(data.order):
            top, share = place * line, shares.estimate[at]
            paint_text(painter, QRectF(0, top, left - 6, line), names[at], self._theme.text)
            colour = QColor(self._ink(colour_of(names[at], data.palette)))
            painter.fillRect(QRectF(left, top + 0.2 * line, scale * share, 0.6 * line), colour)
            if known[at]:
                painter.setPen(QPen(QColor(self._theme.text), 1.3))
                middle = top + line / 2
                painter.drawLine(
                    QLineF(left + scale * shares.low[at], middle, left + scale * ends[at], middle)
                )
            shown = percent(share) if share < 0.095 else percent(share, 0)
            paint_text(
                painter, QRectF(left + scale * ends[at] + 4, top, figure, line), shown, self._theme.text
            )


def trend_chart(findings: Findings, palette: Sequence[str], names: Sequence[str] = ()) -> Chart:
    """Shares by group, with a line for each class named, or else for the largest classes."""
    shown = [findings.classes.index(name) for name in names] or ShareBars(findings, palette, MOST_LINES).order
    groups, x = list(findings.groups.values()), np.arange(len(findings.groups), dtype=float)
    series = []
    for place, at in enumerate(shown):
        y, low, high = 100 * np.array([(each.estimate[at], each.low[at], each.high[at]) for each in groups]).T
        name, band = findings.classes[at], (low, high) if findings.shares.corrected else None
        colour, symbol = class_style(style_of(name, palette))
        # Groups in no order are not joined up, and stand a little apart.
        beside = 0 if findings.monthly else 0.5 * ((place + 0.5) / len(shown) - 0.5)
        series.append(Series(name, x + beside, y, colour, symbol, band=band, joined=findings.monthly))
    by = "month" if findings.monthly else findings.by
    panel = Panel(by, "share of the texts (%)", series, x_names=list(findings.groups), y_limits=(0, 100))
    some = (
        f" These are the {len(shown)} largest classes."
        if not names and len(shown) < len(findings.classes)
        else ""
    )
    return Chart(f"Shares by {by}", caption_of(findings.shares) + some, [panel])
