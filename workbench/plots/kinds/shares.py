"""Each class's share of new texts, overall and by group."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from workbench.engine.applying.breakdown import ShareBreakdown
from workbench.engine.applying.groups import MONTH
from workbench.engine.applying.report.content import MOST_LINES
from workbench.engine.applying.shares import Shares, exact_basis
from workbench.engine.base.number_format import percent
from workbench.plots.canvas.chart import Chart, Panel, Series
from workbench.plots.canvas.figure import Drawing, Figure, FigureTable
from workbench.plots.canvas.style import class_style, colour_of, style_of
from workbench.plots.canvas.text import one_line, paint_text

_LINE = 1.7
# Between an interval and its figure, so that a narrow interval is not read as a letter H.
_GAP = 14


def caption_of(shares: Shares) -> str:
    has_lines = shares.corrected and not shares.exact
    return shares.basis + " The thin line at the end of a bar shows its 95% interval." * has_lines


@dataclass(frozen=True, eq=False)
class ShareBars:
    shares: Shares
    palette: Sequence[str]
    most: int = 1000

    @property
    def order(self) -> list[int]:
        return self.shares.order[: self.most]


class SharesFigure(Figure):
    data: ShareBars
    usual_size = (700, 300)

    def title(self) -> str:
        return "Share of each class"

    def caption(self) -> str:
        return caption_of(self.data.shares)

    def table(self) -> FigureTable:
        shares, names = self.data.shares, self.data.shares.classes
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
        shares, names, line = data.shares, data.shares.classes, _LINE * metrics.height()
        left = min(max(metrics.horizontalAdvance(one_line(names[at])) for at in data.order) + 8, 0.5 * width)
        known = shares.known & (not shares.exact)
        ends, figure = np.where(known, shares.high, shares.estimate), metrics.horizontalAdvance(" 100%")
        scale = (width - left - figure - _GAP) / max(ends.max(), 1e-9)
        painter.setFont(self.font())
        for place, at in enumerate(data.order):
            top, share = place * line, shares.estimate[at]
            paint_text(painter, QRectF(0, top, left - 6, line), names[at], self._theme.text)
            colour = QColor(self._ink(colour_of(names[at], data.palette)))
            painter.fillRect(QRectF(left, top + 0.2 * line, scale * share, 0.6 * line), colour)
            if known[at]:
                painter.setPen(QPen(QColor(self._theme.text), 1.3))
                middle = top + line / 2
                low, high = left + scale * shares.low[at], left + scale * ends[at]
                painter.drawLine(QLineF(low, middle, high, middle))
                # Without these, a short line before the figure looks like a minus sign.
                for x in (low, high):
                    painter.drawLine(QLineF(x, middle - 0.09 * line, x, middle + 0.09 * line))
            shown = percent(share) if share < 0.095 else percent(share, 0)
            paint_text(
                painter, QRectF(left + scale * ends[at] + _GAP, top, figure, line), shown, self._theme.text
            )


def trend_chart(breakdown: ShareBreakdown, palette: Sequence[str], names: Sequence[str] = ()) -> Chart:
    """Shares by group, with a line for each class named, or else for the largest classes.

    Of two columns, it shows one class, with a line for each value of the second column.
    """
    whole, groups = breakdown.whole, breakdown.groups
    shown = list(names) or [whole.classes[at] for at in whole.order[:MOST_LINES]]
    steps = list(dict.fromkeys(group[0] for group in groups))
    title, some = f"Shares by {' and '.join(breakdown.titles)}", ""
    if len(breakdown.columns) == 1:
        lines = [(name, style_of(name, palette), name, [groups[(step,)] for step in steps]) for name in shown]
        if not names and len(shown) < len(whole.classes):
            some = f" These are the {len(shown)} largest classes."
    else:
        sizes = Counter[str]()
        for group, shares in groups.items():
            sizes[group[1]] += shares.texts
        lines = [
            (value, style, shown[0], [groups.get((step, value)) for step in steps])  # type: ignore[misc]
            for style, (value, _) in enumerate(sizes.most_common(MOST_LINES))
        ]
        title = f"The share of {one_line(shown[0], 40)} by {' and '.join(breakdown.titles)}"
        if len(sizes) > MOST_LINES:
            some = f" These are the {MOST_LINES} commonest values of {breakdown.titles[1]}."
    series = []
    for place, (label, style, name, found) in enumerate(lines):
        y, low, high = 100 * np.array([_point(each, name) for each in found]).reshape(-1, 3).T
        # Groups in no order are not joined up, and stand a little apart.
        beside = 0 if breakdown.in_time else 0.5 * ((place + 0.5) / len(lines) - 0.5)
        line = Series(
            label,
            np.arange(len(steps), dtype=float) + beside,
            y,
            *class_style(style),
            joined=breakdown.in_time,
        )
        if (known := np.isfinite(low)).any():
            series.append(replace(line, y=np.where(known, y, np.nan), band=(low, high)))
        if (np.isfinite(y) & ~known).any():
            # A plain count must not look as firm as a corrected share.
            series.append(replace(line, dashed=True))
    y_name = (
        "share of the texts (%)" if len(breakdown.columns) == 1 else f"share of {one_line(shown[0], 24)} (%)"
    )
    x_names = list(map(_short_month, steps)) if breakdown.titles[0] == MONTH else steps
    panel = Panel(breakdown.titles[0], y_name, series, x_names=x_names, y_limits=(0, 100), from_zero=True)
    return Chart(title, _trend_caption(list(groups.values()), breakdown.in_time) + some, [panel])


def _short_month(month: str) -> str:
    """Such as "Sep 2026", since an axis has little room."""
    return re.sub(r"^([A-Z][a-z]{2})[a-z]* (\d{4})$", r"\1 \2", month)


def _point(shares: Shares | None, name: str) -> tuple[float, float, float]:
    if shares is None or name not in shares.classes:
        return math.nan, math.nan, math.nan
    at = shares.classes.index(name)
    low, high = (shares.low[at], shares.high[at]) if shares.known[at] else (math.nan, math.nan)
    return shares.estimate[at], low, high


def _trend_caption(groups: Sequence[Shares], in_time: bool) -> str:
    counted = sum(not each.corrected for each in groups)
    if counted == len(groups):
        return "These shares only count the model's labels, so they may be far off."
    if all(each.exact for each in groups):
        return exact_basis(groups)
    doubt = f"{'Shading shows' if in_time else 'Lines show'} the 95% intervals."
    return doubt + " A hollow point is only the model's count, and may be far off." * bool(counted)
