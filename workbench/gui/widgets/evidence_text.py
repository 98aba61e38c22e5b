"""A text box whose words are shaded by evidence."""

import html
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextCursor, QTextLayout
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QSizePolicy, QTextEdit

from workbench.engine.corpus.marks import Span
from workbench.engine.explanation.evidence import SHADED_CHARACTERS, Evidence
from workbench.plots.canvas.style import tint
from workbench.plots.canvas.text import one_line

ColourOf = Callable[[str], str]
_MOST_MARKS = 300
_FAINTEST = 0.04
_NEAREST_HUES, _GREY = 0.1, "#8a8a8a"


def qt_offset(text: str, offset: int) -> int:
    """Qt counts UTF-16 units, of which an emoji has two."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def python_offset(text: str, units: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "surrogatepass"))


def _colours(evidence: Evidence, colour_of: ColourOf) -> dict[str, str]:
    """Among many classes two colours may look alike, and then the rival is grey."""
    own = colour_of(evidence.label)
    rival = colour_of(evidence.rival) if evidence.rival in evidence.task.classes else own
    apart = abs(QColor(own).hueF() - QColor(rival).hueF())
    return {evidence.rival: rival if min(apart, 1 - apart) > _NEAREST_HUES else _GREY, evidence.label: own}


def _marks(evidence: Evidence, colour_of: ColourOf) -> list[tuple[Span, QTextCharFormat]]:
    looks: dict[Span, QTextCharFormat] = defaultdict(QTextCharFormat)
    colours = _colours(evidence, colour_of)
    shades = sorted(evidence.shades, key=lambda shade: -abs(shade.weight))[:_MOST_MARKS]
    for start, end, weight in shades:
        if (strength := abs(weight / shades[0].weight)) >= _FAINTEST:
            colour = colours[evidence.label if weight > 0 else evidence.rival]
            looks[start, end].setBackground(tint(colour, 0.08 + 0.5 * strength))
    for span in evidence.unknown[:_MOST_MARKS]:
        looks[span].setFontItalic(True)
        looks[span].setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
    if evidence.target:
        looks[evidence.target].setFontWeight(QFont.Weight.Bold)
        looks[evidence.target].setFontUnderline(True)
    return list(looks.items())


class ShadedText(QPlainTextEdit):
    """The shading is laid over the text, so it is neither undone nor copied."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setMinimumHeight(44)
        self._shaded_until = 0

    def show_text(self, text: str) -> None:
        # Qt would make one character of CR LF, and every later offset would slip.
        self.setPlainText(text.replace("\r", " "))

    def mark_target(self, text: str, target: Span | None) -> None:
        """Highlight a word of the text that is shown, and scroll to it."""
        marks = []
        if target:
            cursor = QTextCursor(self.document())
            cursor.setPosition(qt_offset(text, target[0]))
            self.setTextCursor(cursor)
            self.centerCursor()
            cursor.setPosition(qt_offset(text, target[1]), QTextCursor.MoveMode.KeepAnchor)
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = cursor
            mark.format.setBackground(self.palette().highlight())
            mark.format.setForeground(self.palette().highlightedText())
        self.setExtraSelections(marks)

    def shade(self, evidence: Evidence | None, colour_of: ColourOf) -> None:
        """The evidence must be for the text that is shown."""
        text = evidence.text[:SHADED_CHARACTERS] if evidence else ""
        wide = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32) > 0xFFFF
        units = np.concatenate([[0], np.cumsum(1 + wide)]).tolist()
        found = _marks(evidence, colour_of) if evidence else []
        marks = [(units[start], units[end], look) for (start, end), look in found if end < len(units)]
        reach = max((end for _, end, _ in marks), default=0)
        until, self._shaded_until = max(reach, self._shaded_until), reach
        block = self.document().firstBlock()
        while block.isValid() and (first := block.position()) <= until:
            last, ranges = first + block.length(), []
            for start, end, look in marks:
                if first <= start < last:
                    ranges.append(stretch := QTextLayout.FormatRange())
                    stretch.start, stretch.length, stretch.format = start - first, end - start, look
            if ranges or block.layout().formats():
                block.layout().setFormats(ranges)
                self.document().markContentsDirty(first, last - first)
            block = block.next()


class ShadingKey(QLabel):
    """What the shading means."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True)
        self.setProperty("role", "muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def explain(self, evidence: Evidence | None, colour_of: ColourOf) -> None:
        if evidence is None or not evidence.text:
            self.clear()
            return
        parts = [
            f'<span style="color: {colour}">■</span>&nbsp;for {html.escape(one_line(name, 32))}'
            for name, colour in reversed(_colours(evidence, colour_of).items())
        ]
        if evidence.unknown:
            parts.append("<i>dotted:&nbsp;unknown&nbsp;word</i>")
        if evidence.target:
            parts.append("<b>target</b>")
        if len(evidence.text) > SHADED_CHARACTERS:
            parts.append(f"first {SHADED_CHARACTERS:,} characters")
        self.say_html(" &nbsp; ".join(parts))

    def say(self, text: str) -> None:
        self.say_html(html.escape(text))

    def say_html(self, markup: str) -> None:
        self.setText(f"<qt>{markup}</qt>")
