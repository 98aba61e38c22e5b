"""The window's one table. A cell is plain text, and is made only when it comes into view."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from PySide6.QtCore import (
    QItemSelectionModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QHeaderView,
    QTableView,
)

from workbench.engine.base.phrases import natural_order
from workbench.gui.widgets.basic import having
from workbench.gui.widgets.cells import Column, Row, Value
from workbench.gui.widgets.table_copying import Contents, copy, copying_menu
from workbench.gui.widgets.table_model import CellDelegate, TableHeader, TableModel
from workbench.gui.widgets.text_size import follow_font, scaled
from workbench.plots.canvas.text import one_line

# Enough to judge a column's width by.
_MEASURED_ROWS = 12
# Qt's search as you type makes a cell of every row.
_MOST_SEARCHED = 2000


class Table(QTableView):
    """Rows are known by the number that they were given, however they are sorted.

    A `sortable` table reads a whole column to sort it. The owner of a long one sorts in the background
    instead, when a heading is clicked, and calls `mark_sorted`.
    """

    chosen = Signal(int)

    def __init__(self, name: str, *, sortable: bool = False) -> None:
        super().__init__()
        having(self, showGrid=False, wordWrap=False, tabKeyNavigation=False, accessibleName=name)
        self.setMinimumHeight(50)
        self._model, self._sortable = TableModel(self), sortable
        self._widths: dict[int, int] = {}
        self.setHorizontalHeader(TableHeader(self._model))
        self.setModel(self._model)
        self.setItemDelegate(CellDelegate(self._model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        follow_font(self, self._fit_text)
        header = self.horizontalHeader()
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        # A header asks about every row of a selection each time that it is drawn, so it gets an empty one.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        if sortable:
            header.sectionClicked.connect(self._sort_by)

    def _fit_text(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        if self.columns:
            self._widths = {}
            self.fit_columns()

    @property
    def columns(self) -> Sequence[Column]:
        return self._model.columns

    def cell(self, number: int, column_index: int) -> Value:
        return self._model.value(number, column_index)

    def headers(self) -> list[str]:
        """The titles of the columns that are shown."""
        return self.contents().header

    def rows(self) -> Iterator[list[Value]]:
        """The cells under `headers`, in the order shown."""
        shown = [at for at in range(len(self.columns)) if not self.isColumnHidden(at)]
        return ([self.cell(number, at) for at in shown] for number in self._model.order)

    def contents(self) -> Contents:
        shown = [each for at, each in enumerate(self.columns) if not self.isColumnHidden(at)]
        return Contents(self.accessibleName(), shown, self._model.order)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.columns:
            copying_menu(self, self.contents()).popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            copy(self, self.contents(), ".tsv")
        else:
            super().keyPressEvent(event)

    def show_columns(self, columns: Sequence[Column], count: int, *, in_place: bool = False) -> None:
        """`in_place` is for new cells in the same columns: the selection, widths and editors stay."""
        model = self._model
        in_place = in_place and len(columns) == len(model.columns)
        moved = in_place and count != len(model.order)
        if not in_place:
            model.beginResetModel()
        elif moved:
            model.layoutAboutToBeChanged.emit()
        model.columns = columns
        self.refresh()
        model.order = self._in_order(count)
        if not in_place:
            model.endResetModel()
            self.fit_columns()
        elif moved:
            model.layoutChanged.emit()

    def fill(
        self,
        header: Sequence[str],
        count: int,
        row: Callable[[int], Row],
        stretch: Sequence[int] = (0,),
        widest: int = 140,
        tips: Mapping[str, str] | None = None,
    ) -> None:
        """For cells that are made a row at a time. `stretch` has places in the header.

        `tips` has a tooltip for each heading or cell whose text needs explaining.
        """
        made = lru_cache(256)(row)

        def cell(column_index: int, number: int) -> Value | str:
            return made(number)[column_index]

        def tooltip(explained: Mapping[str, str], column_index: int, number: int) -> str:
            text = self.cell(number, column_index).text
            return explained.get(text, one_line(text, 1000))

        columns = [
            Column(title, partial(cell, at), 0, widest, at in stretch) for at, title in enumerate(header)
        ]
        if tips:
            columns = [
                replace(each, help=tips.get(each.title, ""), tooltip=partial(tooltip, tips, at))
                for at, each in enumerate(columns)
            ]
        self.show_columns(columns, count)

    def show_rows(
        self, header: Sequence[str], rows: Sequence[Row], stretch: Sequence[int] = (0,), widest: int = 140
    ) -> None:
        self.fill(header, len(rows), rows.__getitem__, stretch, widest)

    def clear(self) -> None:
        self.show_columns((), 0)

    def refresh(self) -> None:
        """Make the cells again, since what they are made from has changed."""
        self._model.value.cache_clear()
        self.viewport().update()
        self.horizontalHeader().viewport().update()

    def fit_columns(self) -> None:
        header, mode, model = self.horizontalHeader(), QHeaderView.ResizeMode, self._model
        for column_index, column in enumerate(self.columns):
            header.setSectionResizeMode(column_index, mode.Stretch if column.stretch else mode.Interactive)
            # A width that the user has dragged stays while the column does.
            if column.stretch or (column.width and self._widths.get(column_index) == column.width):
                continue
            sample = () if column.width else model.order[:_MEASURED_ROWS]
            texts = {column.title, *(model.value(number, column_index).text for number in sample)}
            needed = max(self.fontMetrics().horizontalAdvance(one_line(text, 80)) for text in texts)
            header.resizeSection(
                column_index, scaled(column.width) or min(needed + 20, scaled(column.widest))
            )
        self._widths = {column_index: column.width for column_index, column in enumerate(self.columns)}

    def fit_height(self, most: int = 12) -> None:
        """Be as tall as the rows, up to `most`."""
        rows = min(len(self._model.order), most) * self.verticalHeader().defaultSectionSize()
        around = (self.horizontalHeader(), self.horizontalScrollBar())
        self.setFixedHeight(rows + sum(each.sizeHint().height() for each in around) + 4)

    @property
    def current(self) -> int | None:
        selected = self.selectionModel().selection()
        return self._model.order[selected.first().top()] if selected.count() else None

    def choose(self, number: int) -> None:
        if number in self._model.order:
            self.selectRow(self._model.order.index(number))

    def _announce(self) -> None:
        if (number := self.current) is not None:
            self.chosen.emit(number)

    def keyboardSearch(self, search: str) -> None:
        if len(self._model.order) <= _MOST_SEARCHED:
            super().keyboardSearch(search)

    def mark_sorted(self, by: tuple[int, bool] | None) -> None:
        """The place of a column, and whether it runs from the largest down."""
        self._model.sorted_by = by
        self.horizontalHeader().viewport().update()

    def _in_order(self, count: int) -> Sequence[int]:
        by = self._model.sorted_by
        if not self._sortable or by is None or by[0] >= len(self.columns):
            return range(count)

        def key(number: int) -> tuple[Any, ...]:
            cell = self._model.value(number, by[0])
            return cell.number is not None, cell.number or 0, natural_order(cell.text)

        return sorted(range(count), key=key, reverse=by[1])

    def _sort_by(self, column_index: int) -> None:
        current, model = self.current, self._model
        self.mark_sorted((column_index, model.sorted_by == (column_index, False)))
        model.beginResetModel()
        model.order = self._in_order(len(model.order))
        model.endResetModel()
        if current is not None:
            self.choose(current)
