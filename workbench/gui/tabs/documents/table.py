"""The list of documents, in which a label can be corrected."""

import re
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView

from workbench.engine.base.arrays import Rows
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.runs.document_list import DocumentList, Order
from workbench.gui.tabs.documents.columns import document_columns
from workbench.gui.widgets.label_box import LabelBox
from workbench.gui.widgets.table import Table

_LABEL_COLUMN = 1
_ROWS_MEASURED = 60
_WIDEST = {"id": 110, "label": 190, "predicted": 170, "target": 130}
_WIDEST_OTHER = 140
_STRETCHED = ("text", "before", "after")
# The texts get at least this share of the width, and the fields are scrolled to.
_TEXT_SHARE = 0.5


class DocumentTable(Table):
    # The user changed the selection.
    picked = Signal()
    # The label for the selected rows.
    relabelled = Signal(str)
    # `order` changed.
    reordered = Signal()

    def __init__(self) -> None:
        super().__init__("Documents")
        self.listing: DocumentList | None = None
        self.order: Order | None = None
        self.empty_text = ""
        self._kinds: list[str] = []
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self.picked)

    def show_listing(self, listing: DocumentList | None, sought: re.Pattern[str] | None) -> None:
        old = self.listing
        related = old is not None and listing is not None and old.corpus.ids is listing.corpus.ids
        same_rows = bool(
            old and listing and related
            and old.corpus.targets is listing.corpus.targets and np.array_equal(old.rows, listing.rows)
        )  # fmt: skip
        made = list(document_columns(listing, sought)) if listing else []
        self.listing, self._kinds = listing, [kind for kind, _ in made]
        columns = [replace(each, editor=self._label_box) if kind == "label" else each for kind, each in made]
        with QSignalBlocker(self):
            self.show_columns(columns, len(listing.rows) if listing else 0, in_place=same_rows)
        if old and listing and same_rows and old.corpus.classes != listing.corpus.classes:
            self.fit_columns()
        names = [(kind, each.title) for kind, each in made]
        if (order := self.order) and (order.kind, order.name) in names:
            self.mark_sorted((names.index((order.kind, order.name)), order.descending))
        else:
            self.mark_sorted(None)
        if listing:
            self.setColumnHidden(_LABEL_COLUMN + 1, listing.run is None)
            self._stretch()

    def _label_box(self, line: int) -> LabelBox:
        listing, box = self.listing, LabelBox("Label")
        assert listing is not None
        box.offer(listing.corpus, listing.corpus.written(listing.rows[line]))
        box.setMinimumWidth(170)

        def choose(name: str) -> None:
            self.itemDelegate().closeEditor.emit(box)
            self.relabelled.emit(name)

        box.chosen.connect(choose)
        QTimer.singleShot(0, box, box.select_text)
        return box

    def _sort(self, column_index: int) -> None:
        """Upwards, then downwards, then back to the order of the corpus."""
        kind, title = self._kinds[column_index], self.columns[column_index].title
        up, down = (Order(kind, title, descending) for descending in (False, True))
        after: dict[Order | None, Order | None] = {up: down, down: None}
        self.order = after.get(self.order, up)
        self.reordered.emit()

    def selected_rows(self) -> Rows:
        """Rows of the corpus."""
        if (listing := self.listing) is None:
            return NO_ROWS
        chosen = np.zeros(len(listing.rows), dtype=bool)
        for stretch in self.selectionModel().selection().toList():
            chosen[stretch.top() : stretch.bottom() + 1] = True
        return listing.rows[chosen]

    def current_row(self) -> int | None:
        listing, index = self.listing, self.currentIndex()
        chosen = listing and index.isValid() and self.selectionModel().hasSelection()
        return int(listing.rows[index.row()]) if listing and chosen else None

    def go_to(self, line: int) -> None:
        """Select a line of the list, without a signal."""
        flag = QItemSelectionModel.SelectionFlag
        with QSignalBlocker(self):
            index = self.model().index(line, _LABEL_COLUMN)
            self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)
        self.scrollTo(index)

    def fit_columns(self) -> None:
        if (listing := self.listing) is None:
            return
        metrics, count = self.fontMetrics(), len(listing.rows)
        sample = range(0, count, count // _ROWS_MEASURED + 1)
        longest_class = max(listing.corpus.classes, key=len, default="")[:60]
        known = {"label": longest_class, "predicted": longest_class, "part": "part 10 of 10"}
        for column_index, (kind, column) in enumerate(zip(self._kinds, self.columns, strict=True)):
            self.setColumnHidden(column_index, False)
            if kind not in _STRETCHED:
                cells = [f"{column.title} ▴", known.get(kind, "")]
                cells += (
                    []
                    if kind == "predicted"
                    else [self.cell(line, column_index).text[:60] for line in sample]
                )
                padding = {"label": 36, "predicted": 30, "target": 24}.get(kind, 14)
                width = max(map(metrics.horizontalAdvance, cells)) + padding
                self.setColumnWidth(column_index, min(width, _WIDEST.get(kind, _WIDEST_OTHER)))

    def _stretch(self) -> None:
        kinds, room = self._kinds, self.viewport().width()
        texts = [column_index for column_index, kind in enumerate(kinds) if kind in _STRETCHED]
        taken = sum(
            self.columnWidth(column_index) for column_index in range(len(kinds)) if column_index not in texts
        )
        for column_index in texts:
            self.setColumnWidth(column_index, int(max(room - taken, room * _TEXT_SHARE) / len(texts)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._stretch()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QAbstractItemView.State.EditingState
        if event.key() in (Qt.Key.Key_F2, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.current_row() is not None and not editing:
                index = self.currentIndex().siblingAtColumn(_LABEL_COLUMN)
                self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.edit(index)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """A stray key must not move the selection that is about to be relabelled."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.empty_text)
