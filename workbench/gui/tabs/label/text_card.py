"""The text that is being labelled, in large type."""

from dataclasses import replace

from PySide6.QtCore import Qt

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.explanation.evidence import Evidence
from workbench.gui.views.document_view import DocumentView
from workbench.gui.widgets.basic import ElidedLabel, Note, set_text_or_hide
from workbench.gui.widgets.cells import DOT, excerpt
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.text_size import follow_font, scaled

_MOST_FIELDS = 4


class TextCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.details, self.message = ElidedLabel(role="muted"), Note()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        reader = self.reader = DocumentView("The text to label")
        # The tab keeps the keyboard, since its keys give the labels.
        for part in (reader.text, reader.back, reader.on):
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # The key has its line from the start, so that the text does not move when it is shaded.
        reader.key.show()
        follow_font(
            self, lambda: reader.text.setStyleSheet(f"border: none; padding: 0; font-size: {scaled(18)}px")
        )
        self.body.addLayout(column(self.details, grow(reader), grow(self.message), spacing=4))

    def say(self, message: str) -> None:
        self.details.clear()
        self.reader.show_text("")
        self.reader.hide()
        set_text_or_hide(self.message, message)

    def show_row(self, corpus: Corpus, row: int, note: str, *, blind: bool = False) -> None:
        """A blind check shows no field, since one may hold an earlier label."""
        fields = [
            excerpt(cells[row])[:40] for cells in list(corpus.fields.values())[: 0 if blind else _MOST_FIELDS]
        ]
        self.details.setText(DOT.join(filter(None, [f"id {corpus.ids[row]}", *fields, note])))
        self.message.hide()
        self.reader.show()
        self.reader.show_row(corpus, row)

    def shade(self, evidence: Evidence | None, palette: tuple[str, ...]) -> None:
        if evidence and (evidence.shades or "contributions" not in evidence.model.learner.shows):
            # With few labels most words are unknown, and marking them would only slow the reading.
            self.reader.shade(replace(evidence, unknown=[]), palette)
