"""The card under the list of documents: the selected one, and the box that corrects its label."""

import re

from PySide6.QtCore import Signal

from workbench.engine.base.arrays import Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.runs.document_list import DocumentList
from workbench.gui.views.document_view import DocumentView
from workbench.gui.widgets.basic import ElidedLabel, button, label, tip
from workbench.gui.widgets.cells import DOT
from workbench.gui.widgets.label_box import LabelBox
from workbench.gui.widgets.layouts import Card, grow, row
from workbench.gui.widgets.wording import SUM_HELP


class DocumentPane(Card):
    sum_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Corpus, int, re.Pattern[str] | None] | None = None
        self.summary = ElidedLabel(role="muted")
        self._caption = label("Label")
        self.labels = LabelBox("Label of the selected documents")
        self.labels.setToolTip(
            tip(
                "Choose a class, or type a new one and press Enter. To give several labels, put ; "
                "between them."
            )
        )
        self.reader = DocumentView("The selected document")
        self.reader.text.setStyleSheet("border: none; padding: 0")
        self.sum_button = button("How the model scores it", self.sum_wanted.emit, "link", SUM_HELP)
        self.body.addLayout(row(grow(self.summary), self.sum_button, self._caption, self.labels))
        self.body.addWidget(self.reader, 1)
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
            self.reader.show_text("")
            return
        corpus, predicted = listing.corpus, listing.prediction(at)
        answer = predicted and f"predicted {predicted}{', an error' if listing.wrong[at] else ''}"
        self.summary.setText(DOT.join(filter(None, (f"Document {corpus.ids[at]}", listing.part(at), answer))))
        mixed = bool((corpus.y[selected] != corpus.y[at]).any())
        own = "" if mixed else corpus.written(at)
        if not self.labels.typing:
            word = corpus.tasks[at] if corpus.tasks else ""
            self.labels.offer(corpus, own, "several" if mixed else "no label", word)
        old, self._shown = self._shown, (corpus, at, sought)
        same_text = old and old[0].texts is corpus.texts and old[0].targets is corpus.targets
        if not (old and same_text and old[1:] == (at, sought)):
            self.reader.show_row(corpus, at, sought=sought, details=True)
