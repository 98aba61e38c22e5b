"""The Documents tab: every unsealed document, to search, read and relabel."""

import dataclasses
import re
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import SAMPLED
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.runs.document_list import (
    UNLABELLED,
    DocumentList,
    Filter,
    in_order,
    list_documents,
    phrase_pattern,
    search,
)
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.documents.pane import DocumentPane
from workbench.gui.tabs.documents.table import DocumentTable
from workbench.gui.views.evidence_pane import show_sum
from workbench.gui.widgets.basic import Choice, ElidedLabel, button, delayed, having, label, literal, tip
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row, splitter
from workbench.gui.widgets.swatches import swatch
from workbench.gui.widgets.wording import documents

_JOB = "list documents"
_TYPING_MS = 120
_CHIP_WIDTH = 420


@dataclasses.dataclass(frozen=True, eq=False)
class _RequestedRows:
    """Rows that another view asked for, of the corpus with these ids."""

    rows: Rows
    title: str
    ids: Sequence[str]


@dataclasses.dataclass(frozen=True, eq=False)
class _SearchResult:
    phrase: str
    texts: Sequence[str]
    found: Array


class DocumentsTab(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self._subset: _RequestedRows | None = None
        self._last_search: _SearchResult | None = None
        self._sought: re.Pattern[str] | None = None
        self._outdated = True
        # The filters changed, so the list starts from its top.
        self._afresh = True
        self.table, self.pane = DocumentTable(), DocumentPane()
        self._lay_out()
        self._typing = delayed(self, _TYPING_MS, self._filter)
        self.search.textChanged.connect(lambda _: self._typing.start())
        self.search.returnPressed.connect(self._filter)
        self.classes.activated.connect(self._filter)
        self.errors.clicked.connect(self._filter)
        self.table.reordered.connect(self._filter)
        self.table.picked.connect(self._pick)
        self.table.relabelled.connect(self._relabel)
        self.pane.labels.chosen.connect(self._relabel)
        self.pane.sum_wanted.connect(self._show_sum)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        state.project_changed.connect(lambda: self._reset(None))
        for signal in (state.corpus_changed, state.split_changed, state.run_changed):
            signal.connect(self._update)
        state.document_selected.connect(self._follow)

    def _lay_out(self) -> None:
        self.search = having(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), accessibleName="Search"
        )
        self.search.setToolTip(
            tip(
                "Type a word or phrase to find in the texts and fields, or a whole id. Capital letters do "
                "not matter."
            )
        )
        self.search.setMaximumWidth(260)
        self.classes = Choice("Class to list").shrinkable(14)
        self.errors = QCheckBox("Errors only")
        self.errors.setToolTip(
            tip("List only the errors of the selected run, on texts that the model did not learn from.")
        )
        self.count = ElidedLabel(role="muted")
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.chip = button("", self._drop_subset)
        self.chip.setCheckable(True)
        self.withheld = label(role="muted")
        self._chip_line = boxed(row(self.chip, self.withheld, None))
        self._chip_line.hide()
        bar = row(grow(self.search), self.classes, self.errors, grow(self.count))
        card = Card("", bar, self._chip_line, grow(self.table))
        card.body.setContentsMargins(10, 4, 8, 4)
        self.setLayout(column(both := splitter({card: 720, self.pane: 260}, vertical=True)))
        both.setStretchFactor(0, 3)
        both.setStretchFactor(1, 1)

    def show_only(self, rows: Rows | Sequence[int], title: str) -> None:
        """List these rows of the present corpus, in this order, until the user removes the filter."""
        if corpus := self.state.corpus:
            self._reset(_RequestedRows(np.asarray(rows, dtype=np.int64), title, corpus.ids))

    def _reset(self, subset: _RequestedRows | None) -> None:
        self._subset, self._last_search = subset, None
        self.table.order = None
        self.search.clear()
        self.classes.setCurrentIndex(0)
        self.errors.setChecked(False)
        self._filter()

    def _drop_subset(self) -> None:
        self._subset = None
        self._filter()

    def _filter(self) -> None:
        self._typing.stop()
        self._afresh = True
        self._update()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._outdated:
            self._update()
        else:
            self._follow()

    def _update(self) -> None:
        state, corpus, split = self.state, self.state.corpus, self.state.split
        visible, listed = state.visible_rows(), self.table.listing
        state.jobs.cancel(_JOB)
        self._outdated = True
        if self._subset and not (corpus and self._subset.ids is corpus.ids):
            self._subset = None
        related = listed and corpus and listed.corpus.ids is corpus.ids
        if listed and not (related and np.isin(listed.rows, visible, kind="table").all()):
            # Nothing sealed stays in view while the new list is made.
            self._clear("")
        if corpus is None or split is None or not self.isVisible():
            return
        wanted, phrase = self._wanted(corpus), self.search.text().strip()
        run, known, order = state.run, self._last_search, self.table.order

        def work(progress: Progress) -> tuple[DocumentList, _SearchResult | None]:
            made = known if known and known.phrase == phrase and known.texts is corpus.texts else None
            if phrase and made is None:
                made = _SearchResult(phrase, corpus.texts, search(corpus, phrase, progress))
            narrowed = dataclasses.replace(wanted, found=made.found if made else None)
            listing = list_documents(corpus, visible, split, run, narrowed)
            return in_order(listing, order, progress) if order else listing, made

        def landed(made: tuple[DocumentList, _SearchResult | None]) -> None:
            listing, self._last_search = made
            self._outdated = False
            self._sought = phrase_pattern(phrase, re.IGNORECASE) if phrase else None
            self._show(listing, wanted, len(visible))

        stopped = "Cancelled. Press Enter in the search box to list the documents."
        state.jobs.start(_JOB, "Listing documents", work, landed, stopped=lambda: self._clear(stopped))

    def _wanted(self, corpus: Corpus) -> Filter:
        """What the controls ask for, once they have been fitted to this corpus and run."""
        run, task = self.state.run, self.state.task
        task = task if self._subset is None and task in corpus.task_names else ""
        rows = (
            np.flatnonzero(corpus.in_task(task, np.arange(len(corpus)))) if task else np.arange(len(corpus))
        )
        present = corpus.counts_in(rows)
        class_ids = [at for at in corpus.listed if present[at]]
        items = [("All classes", None), *((corpus.classes[class_id],) * 2 for class_id in class_ids)]
        items += [("Unlabelled", "")] if (corpus.y[rows] < 0).any() else []
        if [value for _, value in items] != [self.classes.itemData(at) for at in range(self.classes.count())]:
            self.classes.fill(items)
        for at, class_id in enumerate(class_ids, 1):
            self.classes.setItemIcon(at, swatch(corpus.styles[class_id]))
        self.errors.setEnabled(bool(run and run.evaluation and run.corpus.ids is corpus.ids))
        name = self.classes.currentData()
        chosen = None if name is None else corpus.classes.index(name) if name else UNLABELLED
        errors = self.errors.isEnabled() and self.errors.isChecked()
        return Filter(self._subset.rows if self._subset else None, chosen, errors, task)

    def _clear(self, reason: str) -> None:
        self.table.empty_text = reason
        self.table.show_listing(None, None)
        self.count.clear()
        self._show_selection()

    def _show(self, listing: DocumentList, wanted: Filter, visible: int) -> None:
        table = self.table
        line, top = table.currentIndex().row(), table.verticalScrollBar().value()
        table.empty_text = "No document matches."
        table.show_listing(listing, self._sought)
        if len(listing.rows) and table.current_row() is None:
            # After a correction takes a document out of the list, the next one takes its place.
            table.updateGeometries()
            table.verticalScrollBar().setValue(0 if self._afresh else top)
            table.go_to(0 if self._afresh else min(max(line, 0), len(listing.rows) - 1))
        if not (self._afresh and table.order):
            self._follow()
        self._afresh = False
        self._pick()
        count = documents(listing.corpus, visible)
        count = count if len(listing.rows) == visible else f"{len(listing.rows):,} of {count}"
        count += f", for {wanted.task}" if wanted.task else ""
        pooled = len(self.state.split.pool) if self.state.split else 0
        sealed = len(listing.corpus) - visible - pooled
        count += f"; {sealed:,} more kept aside for the final test" if sealed > 0 else ""
        self.count.setText(count + (f"; {pooled:,} kept for random checks" if pooled else ""))
        self._chip_line.setVisible(self._subset is not None)
        if self._subset:
            title = " ".join(self._subset.title.split())
            shown = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, _CHIP_WIDTH)
            self.chip.setText(literal(f"{shown}   ✕"))
            self.chip.setChecked(True)
            self.chip.setToolTip(tip(f"{title}\nClick to remove this filter."))
            left_out = f"Not shown: {listing.withheld:,} kept aside for the final test."
            self.withheld.setText(left_out if listing.withheld else "")

    def _show_selection(self) -> None:
        table, run = self.table, self.state.run
        self.pane.show_document(table.listing, table.current_row(), table.selected_rows(), self._sought)
        has_sum = run is not None and run.learner.has_sums
        self.pane.sum_button.setVisible(has_sum and table.current_row() is not None)

    def _show_sum(self) -> None:
        listing, at = self.table.listing, self.table.current_row()
        if listing and at is not None and (record := self.state.record):
            show_sum(self, record.run, listing.corpus, at)

    def _pick(self) -> None:
        self._show_selection()
        if (at := self.table.current_row()) is not None and at != self.state.selected_row:
            self.state.select_document(at)

    def _follow(self) -> None:
        """Go to the document that is selected elsewhere, if it is listed."""
        listing, at = self.table.listing, self.state.selected_row
        if listing is None or at is None or at == self.table.current_row() or self._outdated:
            return
        if len(lines := np.flatnonzero(listing.rows == at)):
            self.table.go_to(int(lines[0]))
            self._show_selection()

    def _relabel(self, name: str) -> None:
        corpus, listing, rows = self.state.corpus, self.table.listing, self.table.selected_rows()
        self.table.setFocus()
        if corpus is None or listing is None or listing.corpus.ids is not corpus.ids:
            return
        answers = corpus.answers_in(name)
        if len(rows := rows[[corpus.answers_in(corpus.written(at)) != answers for at in rows.tolist()]]):
            what = f"document {corpus.ids[rows[0]]:.30}" if len(rows) == 1 else f"{len(rows):,} documents"
            description = f"label {what} as {name:.30}" if name else f"unlabel {what}"
            scored = bool(np.isin(rows, corpus.labelled_by(*SAMPLED)).any())
            self.state.relabel(Relabelling.by_hand(corpus, rows.tolist(), name), description, retrain=scored)
