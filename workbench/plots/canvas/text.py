"""Keeping users' text as text wherever Qt would read it as HTML."""

import html
import re

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def one_line(text: str, most: int = 300) -> str:
    """Text that is safe to paint and to write into XML, cut short with an ellipsis."""
    return _UNPRINTABLE.sub(" ", text if len(text) <= most else f"{text[: most - 1]}…")


def as_html(text: str) -> str:
    """For a tooltip, or anything else that insists on HTML."""
    return f"<qt>{'<br>'.join(html.escape(one_line(line, 600)) for line in text.splitlines())}</qt>"


def paint_text(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    align: float = 0,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    """One line, centred in the box's height and elided to its width. `align` runs from 0, left, to 1."""
    metrics = QFontMetricsF(painter.font())
    shown = one_line(text)
    if (width := metrics.horizontalAdvance(shown)) > box.width() + 1:
        shown = metrics.elidedText(shown, cut, box.width() + 1)
        width = metrics.horizontalAdvance(shown)
    left = box.left() + align * (box.width() - width)
    painter.setPen(QColor(colour))
    painter.drawText(QPointF(left, box.center().y() + (metrics.ascent() - metrics.descent()) / 2), shown)


def paint_upright(painter: QPainter, box: QRectF, text: str, colour: str, align: float = 0) -> None:
    """As `paint_text`, but reading upwards from the bottom of the box."""
    painter.save()
    painter.translate(box.bottomLeft())
    painter.rotate(-90)
    paint_text(painter, QRectF(0, 0, box.height(), box.width()), text, colour, align)
    painter.restore()


def around(text: str, span: tuple[int, int], reach: int) -> tuple[str, str, str]:
    """A little of what comes before a span, the span, and a little of what follows, on one line."""
    start, end = span
    before = ("…" if start > reach else "") + text[max(start - reach, 0) : start]
    after = text[end : end + reach] + ("…" if end + reach < len(text) else "")
    first, middle, last = (
        one_line(re.sub(r"\s+", " ", part), reach + 2) for part in (before, text[start:end], after)
    )
    return first, middle, last


def excerpt(text: str, target: tuple[int, int] | None, reach: int = 90) -> str:
    """The start of a text, or the words round its target, which is bracketed."""
    return "{}‹{}›{}".format(*around(text, target, reach)) if target else around(text, (0, 0), 2 * reach)[2]
