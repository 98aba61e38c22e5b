"""A text box whose words are shaded by evidence."""

import html
from collections.abc import Sequence
from typing import Literal

import numpy as np
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextCursor, QTextLayout
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QSizePolicy

from workbench.engine.corpus.marks import Span
from workbench.engine.explanation.evidence import FAINTEST_SHADE, SHADED_CHARACTERS, Evidence
from workbench.plots.canvas.style import application_theme, colour_of, tint
from workbench.plots.canvas.text import one_line

# A stretch of text, and how it is to look.
TextMark = tuple[Span, QTextCharFormat]
_MOST_MARKS = 300
_NEAREST_HUES, _PALEST, _GREY, _RED = 0.1, 0.1, "#8a8a8a", "#d55e00"


def qt_offset(text: str, offset: int) -> int:
    """Qt counts UTF-16 units, of which an emoji has two."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def python_offset(text: str, units: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "surrogatepass"))


def look(kind: Literal["target", "found", "unknown", "removed", "footnote"]) -> QTextCharFormat:
    """How each kind of mark looks in the present theme."""
    style, colours = QTextCharFormat(), application_theme()
    if kind == "target":
        style.setFontWeight(QFont.Weight.Bold)
        style.setFontUnderline(True)
        style.setForeground(QColor(colours.accent))
        style.setBackground(QColor(colours.selection))
    elif kind == "found":
        style.setFontUnderline(True)
        style.setBackground(QColor(colours.warning_fill))
    elif kind == "unknown":
        style.setFontItalic(True)
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
    elif kind == "removed":
        style.setFontStrikeOut(True)
        style.setBackground(tint(_RED, 0.25))
    else:
        style.setForeground(QColor(colours.muted))
    return style


def _colours(evidence: Evidence, palette: Sequence[str]) -> dict[str, str]:
    """Each class has its own colour. Of several labels, the rival is "not this one", which is grey."""
    rival = colour_of(evidence.rival, palette) if evidence.rival in evidence.task.classes else _GREY
    return {evidence.rival: rival, evidence.label: colour_of(evidence.label, palette)}


def _look_alike(colours: dict[str, str]) -> bool:
    """Whether the rival's words need an underline, to be told from those of the predicted class."""
    if len(colours) < 2:
        return False
    rival, own = map(QColor, colours.values())
    if min(rival.saturationF(), own.saturationF()) < _PALEST:
        return max(rival.saturationF(), own.saturationF()) < _PALEST
    apart = abs(own.hueF() - rival.hueF())
    return min(apart, 1 - apart) <= _NEAREST_HUES


def evidence_marks(evidence: Evidence, palette: Sequence[str]) -> list[TextMark]:
    """The strongest words in the colour of the class that they support, and the unknown words."""
    marks = [(span, look("unknown")) for span in evidence.unknown[:_MOST_MARKS]]
    colours = _colours(evidence, palette)
    underlined = _look_alike(colours)
    shades = sorted(evidence.shades, key=lambda shade: -abs(shade.weight))[:_MOST_MARKS]
    for start, end, weight in shades:
        if (strength := abs(weight / shades[0].weight)) >= FAINTEST_SHADE:
            marks.append(((start, end), style := QTextCharFormat()))
            colour = colours[evidence.label if weight > 0 else evidence.rival]
            style.setBackground(tint(colour, 0.08 + 0.5 * strength))
            style.setForeground(QColor(application_theme().text))
            if underlined and weight < 0:
                style.setFontUnderline(True)
    return marks


class ShadedText(QPlainTextEdit):
    """A text box with marks. They are laid over the text, so Undo and Copy leave them out."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setMinimumHeight(44)
        self._shaded_until = 0

    def show_text(self, text: str) -> None:
        # Qt would make one character of CR LF, and every later offset would slip.
        self.setPlainText(text.replace("\r\n", " \n").replace("\r", "\n"))

    def scroll_to(self, offset: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(qt_offset(self.toPlainText(), offset))
        self.setTextCursor(cursor)
        self.centerCursor()

    def mark(self, marks: Sequence[TextMark]) -> None:
        """Replace the marks. Later ones lie over earlier ones, and what is outside the text is left out."""
        text = self.toPlainText()[: max([0, *(end for (_, end), _ in marks)])]
        wide = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32) > 0xFFFF
        units = np.concatenate([[0], np.cumsum(1 + wide)]).tolist()
        spans = [
            (units[max(start, 0)], units[min(end, len(text))], style)
            for (start, end), style in marks
            if max(start, 0) < min(end, len(text))
        ]
        until, self._shaded_until = max(units[-1], self._shaded_until), units[-1]
        block = self.document().firstBlock()
        while block.isValid() and (first := block.position()) <= until:
            last, ranges = first + block.length(), []
            for start, end, style in spans:
                if start < last and end > first:
                    ranges.append(stretch := QTextLayout.FormatRange())
                    stretch.start, stretch.format = max(start - first, 0), style
                    stretch.length = min(end, last) - max(start, first)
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

    def explain(self, evidence: Evidence | None, palette: Sequence[str]) -> None:
        if evidence is None or not evidence.text:
            self.clear()
            return
        if "contributions" not in evidence.model.learner.shows:
            self.say(f"{evidence.model.learner.title} cannot show which words led to its answer.")
            return
        colours, parts = _colours(evidence, palette), []
        for name, colour in reversed(colours.items()):
            words = f"for {html.escape(one_line(name, 32))}"
            words = f"<u>{words}</u>" if name != evidence.label and _look_alike(colours) else words
            parts.append(f'<span style="color: {colour}">■</span>&nbsp;{words}')
        if evidence.unknown:
            parts.append("<i>dotted:&nbsp;new&nbsp;word (its&nbsp;parts&nbsp;may&nbsp;still&nbsp;count)</i>")
        if evidence.target:
            parts.append("<b>target</b>")
        if len(evidence.text) > SHADED_CHARACTERS:
            parts.append(f"first {SHADED_CHARACTERS:,} characters")
        self.say_html(" &nbsp; ".join(parts))

    def say(self, text: str) -> None:
        self.say_html(html.escape(text))

    def say_html(self, markup: str) -> None:
        self.setText(f"<qt>{markup}</qt>")
        self.show()
