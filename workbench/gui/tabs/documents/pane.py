"""The selected document in full, with its target and what was searched for marked."""

import re
from itertools import islice

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from workbench.engine.base.arrays import Rows
from workbench.engine.base.number_format import in_full
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.runs.document_list import DocumentList
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import Card, ElidedLabel, button, having, label, row, tip
from workbench.gui.widgets.cells import excerpt
from workbench.gui.widgets.label_box import LabelBox

# Qt lays out a paragraph in one go, so a longer text is shown a page at a time.
PAGE = 12_000
_CHARACTERS_SEARCHED = 1_000_000
_MOST_MARKS = 200
_MOST_DETAILS = 100


def _details(corpus: Corpus, at: int) -> str:
    named = {"word": corpus.tasks, "group": None if corpus.token_labelling else corpus.groups}
    cells = [(name, values[at]) for name, values in (*named.items(), *corpus.fields.items()) if values]
    cells.append(("label's origin", corpus.origin(at)))
    if numbers := corpus.numbers:
        own = numbers.values[at]
        columns = range(len(numbers.names)) if len(numbers.names) <= _MOST_DETAILS else sorted(own.indices)
        cells += [(numbers.names[column], in_full(own[0, column])) for column in columns[: _MOST_DETAILS + 1]]
    shown = [f"{name}: {excerpt(cell)}" for name, cell in cells if cell]
    return "  ·  ".join([*shown[:_MOST_DETAILS], "…"] if len(shown) > _MOST_DETAILS else shown)


class DocumentPane(Card):
    sum_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Corpus, int, re.Pattern[str] | None] | None = None
        self._page = 0
        self.summary = ElidedLabel(role="muted")
        self._pages = label(role="muted")
        self.back = button("Previous", lambda: self._turn(-1), "link")
        self.on = button("Next", lambda: self._turn(1), "link")
        self._caption = label("Label")
        self.labels = LabelBox("Label of the selected documents")
        self.labels.setToolTip(
            tip("Choose a class, or type a new one and press Enter. Put ; between several.")
        )
        self.text = having(
            QPlainTextEdit(readOnly=True), accessibleName="The selected document", minimumHeight=40
        )
        self.text.setUndoRedoEnabled(False)
        self.text.setStyleSheet("border: none; padding: 0")
        self.sum_button = button("Show the sum", self.sum_wanted.emit, "link")
        top = row(self.summary, self.sum_button, self._pages, self.back, self.on, self._caption, self.labels)
        top.setStretch(0, 1)
        self.body.addLayout(top)
        self.body.addWidget(self.text, 1)
        self.body.setSpacing(0)
        self.body.setContentsMargins(12, 5, 8, 4)

    def show_document(
        self, listing: DocumentList | None, at: int | None, selected: Rows, sought: re.Pattern[str] | None
    ) -> None:
        for widget in (self._caption, self.labels):
            widget.setEnabled(at is not None)
        self._caption.setText(f"Label all {len(selected):,}" if len(selected) > 1 else "Label")
        if listing is None or at is None:
            self._shown = None
            self.summary.setText("Select a document to read it in full, or to correct its label.")
            self.labels.offer(None, "", "")
            self._write()
            return
        corpus, predicted = listing.corpus, listing.prediction(at)
        verdict = predicted and f"predicted {predicted}{', an error' if listing.wrong[at] else ''}"
        self.summary.setText(
            "  ·  ".join(filter(None, (f"Document {corpus.ids[at]}", listing.part(at), verdict)))
        )
        mixed = bool((corpus.y[selected] != corpus.y[at]).any())
        own = "" if mixed else corpus.written(at)
        if not self.labels.typing:
            self.labels.offer(corpus, own, "several" if mixed else "no label")
        old, self._shown = self._shown, (corpus, at, sought)
        same_text = old and old[0].texts is corpus.texts and old[0].targets is corpus.targets
        if not (old and same_text and old[1:] == (at, sought)):
            match = sought and sought.search(corpus.texts[at], 0, _CHARACTERS_SEARCHED)
            self._page = (corpus.target(at) or (match.span() if match else (0, 0)))[0] // PAGE
            self._write()

    def _turn(self, step: int) -> None:
        self._page += step
        self._write()

    def _write(self) -> None:
        self.text.clear()
        pages = -(-len(self._shown[0].texts[self._shown[1]]) // PAGE) if self._shown else 0
        for widget in (self._pages, self.back, self.on):
            widget.setVisible(pages > 1)
        self._pages.setText(f"Page {self._page + 1:,} of {pages:,}")
        self.back.setEnabled(self._page > 0)
        self.on.setEnabled(self._page + 1 < pages)
        if self._shown is None:
            return
        corpus, at, sought = self._shown
        colours, offset = theme.current(), self._page * PAGE
        text = corpus.texts[at][offset : offset + PAGE]
        target, hit, aside = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        target.setFontWeight(QFont.Weight.Bold)
        target.setForeground(QColor(colours.accent))
        target.setBackground(QColor(colours.selection))
        hit.setBackground(QColor(colours.warning_fill))
        hit.setFontUnderline(True)
        aside.setForeground(QColor(colours.muted if corpus.has_text else colours.text))
        marks = (
            [(match.span(), hit) for match in islice(sought.finditer(text), _MOST_MARKS)] if sought else []
        )
        if (span := corpus.target(at)) and span[1] > offset and span[0] < offset + PAGE:
            start, end = max(span[0] - offset, 0), span[1] - offset
            apart = [mark for mark in marks if mark[0][1] <= start or mark[0][0] >= end]
            marks = [((start, end), target), *apart]
        cursor = QTextCursor(self.text.document())
        first = _insert(cursor, text, marks)
        notes = ["This text is empty."] if not text.strip() and corpus.has_text else []
        for note in filter(None, [*notes, _details(corpus, at)]):
            cursor.insertText(("\n" if cursor.position() else "") + note, aside)
        cursor.setPosition(first)
        self.text.setTextCursor(cursor)
        self.text.ensureCursorVisible()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "text"):
            self._write()


def _insert(cursor: QTextCursor, text: str, marks: list[tuple[Span, QTextCharFormat]]) -> int:
    """Write a text with these looks, and give Qt's position of the first of the marks.

    It goes in piece by piece, since Qt counts in UTF-16 and makes one character of CR LF.
    """
    done, first = 0, 0
    for (start, end), look in sorted(marks, key=lambda mark: mark[0]):
        cursor.insertText(text[done:start], QTextCharFormat())
        if (start, end) == marks[0][0]:
            first = cursor.position()
        cursor.insertText(text[start:end], look)
        done = end
    cursor.insertText(text[done:], QTextCharFormat())
    return first
