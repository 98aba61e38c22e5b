"""The field's terms as links to the manual's glossary."""

import html
import re
from functools import cache

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QWidget

from workbench.engine.base.paths import bundled
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import ElidedLabel, send_to_window, tip

GLOSSARY = "glossary.md"


class TermWanted(QEvent):
    """Sent to the main window, which owns the manual."""

    TYPE = QEvent.Type(QEvent.registerEventType())

    def __init__(self, term: str) -> None:
        super().__init__(self.TYPE)
        self.term = term


def explain(widget: QWidget, term: str) -> None:
    send_to_window(widget, TermWanted(term))


@cache
def definitions() -> dict[str, str]:
    """Each heading of the glossary in lower case, with its first sentence."""
    text = (bundled("docs") / GLOSSARY).read_text(encoding="utf-8")
    found = re.findall(r"(?ms)^## (.+?)\n\n(.+?\.)\s", text)
    return {term.lower(): " ".join(sentence.split()) for term, sentence in found}


@cache
def _terms() -> re.Pattern[str]:
    longest_first = sorted(definitions(), key=len, reverse=True)
    return re.compile(rf"(?i)(?<![\w-])({'|'.join(map(re.escape, longest_first))})(?:s|ing)?(?![\w-])")


def term_in(text: str) -> str:
    return found[1].lower() if (found := _terms().search(text)) else ""


class Term(ElidedLabel):
    """One line. If it holds a term, a click on it opens the glossary there."""

    def __init__(self, text: str = "", role: str = "", term: str = "") -> None:
        super().__init__(role=role)
        self._given = term
        self.setText(text)

    def setText(self, text: str) -> None:
        if text and text == self.text():
            return
        super().setText(text)
        self.term = self._given or term_in(text)
        self.setCursor(Qt.CursorShape.WhatsThisCursor if self.term else Qt.CursorShape.ArrowCursor)
        self.setToolTip(tip(f"{definitions()[self.term]}\nClick for more.") if self.term else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.term:
            explain(self, self.term)


class LinkedText(QLabel):
    """Wrapped plain text, in which the first use of each term is a link."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._plain = ""
        self.setProperty("role", "muted")
        self.linkActivated.connect(lambda term: explain(self, term))

    def text(self) -> str:
        return self._plain

    def setText(self, text: str) -> None:
        self._plain, pieces, done, linked = text, [], 0, set()
        for found in _terms().finditer(text):
            if (term := found[1].lower()) not in linked:
                link = f'<a href="{term}" style="color: {theme.current().muted}">{html.escape(found[0])}</a>'
                pieces += [html.escape(text[done : found.start()]), link]
                done = found.end()
                linked.add(term)
        super().setText("".join([*pieces, html.escape(text[done:])]).replace("\n", "<br>"))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.setText(self._plain)
