"""The list of documents, in which a label can be corrected."""

import re

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelectionModel,
    QSignalBlocker,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from workbench.engine.analysis.document_list import DocumentList, Order
from workbench.engine.base.arrays import Rows
from workbench.engine.corpus.splits import NO_ROWS
from workbench.gui.widgets.basic import having
from workbench.gui.widgets.document_model import DocumentModel, Index
from workbench.gui.widgets.label_box import LabelBox

_LABEL_COLUMN = 1
_ROWS_MEASURED = 60
_WIDEST = {"id": 110, "label": 190, "predicted": 170, "target": 130}
_WIDEST_OTHER = 140
_STRETCHED = ("text", "before", "after")
# The texts get at least this share of the width, and the fields are scrolled to.
_TEXT_SHARE = 0.5


class _Cells(QStyledItemDelegate):
    def __init__(self, table: "DocumentTable") -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        cuts = {"before": Qt.TextElideMode.ElideLeft, "id": Qt.TextElideMode.ElideMiddle}
        option.textElideMode = cuts.get(
            self._table.documents.columns[index.column()].kind, option.textElideMode
        )

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        listing, box = self._table.documents.listing, LabelBox("Label")
        assert listing is not None
        box.setParent(parent)
        box.offer(listing.corpus.classes, next(iter(listing.corpus.labels[listing.rows[index.row()]]), ""))
        box.setMinimumWidth(170)

        def choose(name: str) -> None:
            self.closeEditor.emit(box)
            self._table.relabelled.emit(name)

        box.chosen.connect(choose)
        QTimer.singleShot(0, box, box.select_text)
        return box

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect)

    def eventFilter(self, editor: object, event: object) -> bool:
        """Enter is left to the box."""
        entered = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        return not entered and super().eventFilter(editor, event)  # type: ignore[arg-type]

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The box is filled once, when it is made."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Leaving the box changes nothing."""


class DocumentTable(QTableView):
    # The user changed the selection.
    picked = Signal()
    # The label for the selected rows.
    relabelled = Signal(str)
    # `documents.order` changed.
    reordered = Signal()

    def __init__(self) -> None:
        super().__init__()
        having(self, showGrid=False, wordWrap=False, tabKeyNavigation=False, accessibleName="Documents")
        self.documents = DocumentModel()
        self.empty_text = ""
        self.setModel(self.documents)
        self.setItemDelegate(_Cells(self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        # A header asks about every row of a selection each time that it is drawn, so it gets an empty one.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.documents, self))
        self.horizontalHeader().sectionPressed.disconnect()
        self.horizontalHeader().sectionEntered.disconnect()
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self.picked)

    def show_listing(self, listing: DocumentList | None, sought: re.Pattern[str] | None) -> None:
        old = self.documents.listing
        related = old is not None and listing is not None and old.corpus.ids is listing.corpus.ids
        same_rows = bool(
            old and listing and related
            and old.corpus.targets is listing.corpus.targets and np.array_equal(old.rows, listing.rows)
        )  # fmt: skip
        with QSignalBlocker(self):
            self.documents.show(listing, sought, same_rows=same_rows)
        if listing and not (old and same_rows and old.corpus.classes == listing.corpus.classes):
            self._measure(listing)
        if listing:
            self.setColumnHidden(_LABEL_COLUMN + 1, listing.run is None)
            self._stretch()
        self.viewport().update()
        self.horizontalHeader().viewport().update()

    def _sort(self, place: int) -> None:
        """Upwards, then downwards, then back to the order of the corpus."""
        column = self.documents.columns[place]
        up, down = (Order(column.kind, column.title, descending) for descending in (False, True))
        after: dict[Order | None, Order | None] = {up: down, down: None}
        self.documents.order = after.get(self.documents.order, up)
        self.reordered.emit()

    def selected_rows(self) -> Rows:
        """Rows of the corpus."""
        if (listing := self.documents.listing) is None:
            return NO_ROWS
        chosen = np.zeros(len(listing.rows), dtype=bool)
        for stretch in self.selectionModel().selection().toList():
            chosen[stretch.top() : stretch.bottom() + 1] = True
        return listing.rows[chosen]

    def current_row(self) -> int | None:
        listing, index = self.documents.listing, self.currentIndex()
        chosen = listing and index.isValid() and self.selectionModel().hasSelection()
        return int(listing.rows[index.row()]) if listing and chosen else None

    def go_to(self, line: int) -> None:
        """Select a line of the list, without a signal."""
        flag = QItemSelectionModel.SelectionFlag
        with QSignalBlocker(self):
            index = self.documents.index(line, _LABEL_COLUMN)
            self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)
        self.scrollTo(index)

    def _measure(self, listing: DocumentList) -> None:
        metrics, corpus = self.fontMetrics(), listing.corpus
        sample = listing.rows[:: len(listing.rows) // _ROWS_MEASURED + 1].tolist()
        longest_class = max(corpus.classes, key=len, default="")[:60]
        known = {"label": longest_class, "predicted": longest_class, "part": "fold 10"}
        for place, column in enumerate(self.documents.columns):
            self.setColumnHidden(place, False)
            if column.kind not in _STRETCHED:
                cells = [f"{column.title} ▴", known.get(column.kind, "")]
                cells += [] if column.kind == "predicted" else [column.cell(row)[:60] for row in sample]
                padding = {"label": 36, "predicted": 30, "target": 24}.get(column.kind, 14)
                width = max(map(metrics.horizontalAdvance, cells)) + padding
                self.setColumnWidth(place, min(width, _WIDEST.get(column.kind, _WIDEST_OTHER)))

    def _stretch(self) -> None:
        columns, room = self.documents.columns, self.viewport().width()
        texts = [place for place, column in enumerate(columns) if column.kind in _STRETCHED]
        taken = sum(self.columnWidth(place) for place in range(len(columns)) if place not in texts)
        for place in texts:
            self.setColumnWidth(place, int(max(room - taken, room * _TEXT_SHARE) / len(texts)))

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
        """Qt's own would make a cell of every row."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.documents.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.empty_text)
