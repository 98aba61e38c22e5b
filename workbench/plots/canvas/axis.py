"""An axis whose labels never overlap, never take a prefix and are never read as HTML."""

import math
from collections.abc import Iterable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from workbench.engine.base.number_format import compact, significant
from workbench.plots.canvas.text import one_line, paint_text

TICK = 4
SMALLEST_TITLE = 0.78


def round_values(low: float, high: float, most: float, smallest_step: float = 0) -> list[float]:
    """About `most` multiples of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / max(most, 1), smallest_step)
    if not 0 < rough < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough * (1 - 1e-9))
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Axis(pg.AxisItem):
    """Ticks fall on round numbers, or on the marks given. Its title is plain text."""

    def __init__(self, orientation: str) -> None:
        self._marks: dict[float, str] | None = None
        self._smallest_step = self._widest = 0.0
        self._title, self._colours = "", ("", "")
        self._ends = ("", "")
        self._across = orientation == "bottom"
        super().__init__(orientation)

    def reset(self, title: str, font: QFont, text: str, line: str) -> None:
        self._title, self._colours, self._widest = title, (text, line), 0
        self._ends = ("", "")
        self.setFont(font)
        self.set_marks(None)

    def set_marks(self, marks: Iterable[tuple[float, str]] | None = None, *, whole: bool = False) -> None:
        """Put ticks only at these (position, text), as room allows. `whole` keeps to whole numbers."""
        self._marks = None if marks is None else {float(at): one_line(text, 30) for at, text in marks}
        self._smallest_step = float(whole)
        self._make_room()

    def set_ends(self, low: str, high: str) -> None:
        """In place of the title, what lies each way. What follows a comma may be dropped for want of room."""
        self._ends = (low, high)

    def title_within(self, length: float) -> str:
        ends, metrics = list(self._ends), QFontMetricsF(self.font())
        while any(ends):
            title = "      ".join(filter(None, (ends[0] and f"← {ends[0]}", ends[1] and f"{ends[1]} →")))
            if metrics.horizontalAdvance(title) <= length:
                return title
            at = int(len(ends[1]) > len(ends[0]))
            cut = max(ends[at].rfind(", "), ends[at].rfind(": "))
            if cut < 0 and all(ends) and not self._across:
                ends = ["", self._ends[1]]
                continue
            if cut < 0 and len(ends[at]) < 4:
                return title
            ends[at] = ends[at][:cut] if cut > 0 else f"{ends[at][:-2]}…"
        return self._title

    def ticks(self) -> list[tuple[float, float, str]]:
        """The value, share of the axis's length and text of each tick."""
        (low, high), metrics = self.range, QFontMetricsF(self.font())
        size = self.size().width() if self._across else self.size().height()
        if not high > low:
            return []
        if self._marks is None:
            most = min(max(size / (56 if self._across else 26), 4), 12)
            values = round_values(low, high, most, self._smallest_step)
            texts = [compact(round(at, 12)) for at in values]
            if len(set(texts)) < len(texts):
                texts = [significant(at, 10) for at in values]
        else:
            values = sorted(at for at in self._marks if low <= at <= high)
            texts = [self._marks[at] for at in values]
        kept, edge = [], math.inf
        # From the far end, since the last mark, such as the whole training part, matters most.
        for at, text in zip(values[::-1], texts[::-1], strict=True):
            half = (metrics.horizontalAdvance(text) + 8 if self._across else metrics.ascent()) / 2
            share = (at - low) / (high - low)
            if share * size + half <= edge:
                kept.append((at, share, text))
                edge = share * size - half
        return kept[::-1]

    def setRange(self, mn: float, mx: float) -> None:
        super().setRange(mn, mx)
        self._make_room()

    def resizeEvent(self, ev: Any = None) -> None:
        self._make_room()

    def _make_room(self) -> None:
        if not self._colours[0]:
            return
        metrics = QFontMetricsF(self.font())
        title = metrics.height() * bool(self._title)
        if self._across:
            self.setHeight(TICK + 1 + metrics.height() + title)
        else:
            # It only grows, or a locked aspect ratio could make it shake.
            self._widest = max(
                [self._widest, *(metrics.horizontalAdvance(text) for *_, text in self.ticks())]
            )
            self.setWidth(math.ceil(TICK + 7 + self._widest + title))
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        width, height, line = self.size().width(), self.size().height(), QFontMetricsF(self.font()).height()
        view, (ink, faint) = self.linkedView(), self._colours
        flipped = view.xInverted() if self._across else not view.yInverted()
        painter.setFont(self.font())
        rules = [QLineF(0, 0.5, width, 0.5) if self._across else QLineF(width - 0.5, 0, width - 0.5, height)]
        for _value, share, text in self.ticks():
            at = (1 - share if flipped else share) * (width if self._across else height)
            if self._across:
                rules.append(QLineF(at, 0, at, TICK))
                half = QFontMetricsF(self.font()).horizontalAdvance(text) / 2
                paint_text(
                    painter, QRectF(min(at, width + 12 - half) - 150, TICK + 1, 300, line), text, ink, 0.5
                )
            else:
                rules.append(QLineF(width - TICK, at, width, at))
                paint_text(painter, QRectF(0, at - line / 2, width - TICK - 3, line), text, ink, 1)
        painter.setPen(QPen(QColor(faint), 1))
        painter.drawLines(rules)
        if self._across:
            paint_text(painter, QRectF(0, height - line, width, line), self.title_within(width), ink, 0.5)
        else:
            painter.save()
            painter.rotate(-90)
            # In a low plot the title may run on, down beside the other axis.
            title = self.title_within((height + 2 * line) / 0.85)
            wanted = QFontMetricsF(self.font()).horizontalAdvance(title)
            length = max(height, min(wanted, height + 2 * line))
            # It shrinks a little before it is cut.
            if wanted > length:
                shrink = max(length / wanted, SMALLEST_TITLE)
                painter.scale(shrink, shrink)
                length /= shrink
            paint_text(painter, QRectF(-length, 0, length, line), title, ink, 0.5)
            painter.restore()

    def boundingRect(self) -> QRectF:
        return self.rect().adjusted(-30, -10, 14, 0) if self._across else self.rect().adjusted(0, -10, 0, 40)
