"""What helps to label the text in view: what each class means, and how texts like it were labelled."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QTextBrowser, QWidget

from workbench.engine.corpus.corpus import Corpus
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import button, having
from workbench.gui.widgets.layouts import Card, grow, row
from workbench.plots.canvas.style import colour_of
from workbench.plots.canvas.text import excerpt, one_line

# A class that gives the colour, the words in bold, and those that follow.
_Line = tuple[str, str, str]


class _ClassLines(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        # The tab keeps the keyboard, since its keys give the labels.
        having(self, accessibleName=name, focusPolicy=Qt.FocusPolicy.NoFocus, minimumHeight=40)
        self.setStyleSheet("QTextBrowser { border: none; padding: 0 }")
        self.document().setDocumentMargin(0)
        self._content: tuple[Sequence[_Line], Sequence[str], str] = ((), (), "")
        self._page = ""

    def show_lines(self, lines: Sequence[_Line], palette: Sequence[str], note: str) -> None:
        self._content, muted = (lines, palette, note), theme.current().muted
        page = "".join(
            f'<p style="margin: 0 0 4px 0"><span style="color: {colour_of(name, palette)}">●</span> '
            f"<b>{html.escape(one_line(lead))}</b>&nbsp; {html.escape(one_line(rest, 1000))}</p>"
            for name, lead, rest in lines
        )
        page += f'<p style="margin: 0; color: {muted}">{html.escape(note)}</p>' if note else ""
        # Or it would scroll back to the top at every text.
        if page != self._page:
            self._page = page
            self.setHtml(page)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_page"):
            self.show_lines(*self._content)


class Reference(QWidget):
    def __init__(self, edit: Callable[[], object]) -> None:
        super().__init__()
        self.descriptions, self.nearest = (
            _ClassLines("What the classes mean"),
            _ClassLines("Similar texts that you labelled"),
        )
        (link := button("Edit", edit, "link")).setFocusPolicy(Qt.FocusPolicy.NoFocus)
        left = Card("What the classes mean", grow(self.descriptions), controls=[link])
        self._right = Card("Similar texts that you labelled", grow(self.nearest))
        self.setLayout(row(grow(left), grow(self._right), spacing=6))

    def show_for(self, corpus: Corpus, names: Sequence[str], nearest: Sequence[int], *, blind: bool) -> None:
        """A blind check shows the descriptions, but no labelled text: that would be a hint."""
        described = [each for name in names if (each := corpus.codebook[name]).description or each.examples]
        lines = [
            (each.name, each.name, each.description or f"Such as: {each.examples[0]}") for each in described
        ]
        note = "" if lines else "Describe your classes in the Codebook tab. The model learns from that too."
        self.descriptions.show_lines(lines, corpus.palette, note)
        alike = [
            (corpus.labels[at][0], corpus.written(at), excerpt(corpus.texts[at], corpus.target(at), 70))
            for at in nearest
        ]
        self.nearest.show_lines(alike, corpus.palette, "" if alike else "None yet.")
        self._right.setVisible(not blind)
