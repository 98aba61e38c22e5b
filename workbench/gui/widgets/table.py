"""A read-only table whose rows are made only as they come into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from workbench.gui.widgets.basic import column, table_view, tip
from workbench.plots.canvas.marks import tint
from workbench.plots.canvas.text import one_line

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
# Enough to judge a column's width by.
_MEASURED_ROWS = 12


@dataclass(frozen=True)
class Value:
    """A cell. With a number, it stands to the right and sorts by that number."""

    text: str
    number: float | None = None
    colour: str = ""
    # The share of the cell that is filled in its colour; without one, the colour is a small swatch.
    bar: float | None = None
    bold: bool = False


def percent(share: float) -> Value:
    return Value(f"{share:.1%}", share)


def whole(count: int) -> Value:
    return Value(f"{count:,}", count)


def interval(ends: tuple[float, float]) -> Value:
    return Value(f"{100 * ends[0]:.1f} to {100 * ends[1]:.1f}", ends[0])


Line = Sequence[Value | str]


class _Lines(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.header: Sequence[str] = ()
        self.order: Sequence[int] = ()
        self.line: Callable[[int], Line] = lambda _: ()

    def value(self, number: int, place: int) -> Value:
        cell = self.line(number)[place]
        return Value(cell) if isinstance(cell, str) else cell

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        if role == _Role.TextAlignmentRole and self.order:
            return _LEFT if self.value(self.order[-1], section).number is None else _RIGHT
        if role == _Role.ToolTipRole:
            return tip(self.header[section])
        return one_line(self.header[section]) if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        cell = self.value(self.order[index.row()], index.column())
        if role == _Role.DisplayRole:
            return one_line(cell.text)
        if role == _Role.TextAlignmentRole:
            return _LEFT if cell.number is None else _RIGHT
        if role == _Role.FontRole and cell.bold:
            font = QFont()
            font.setBold(True)
            return font
        return tip(one_line(cell.text)) if role == _Role.ToolTipRole else None


class _Marks(QStyledItemDelegate):
    def __init__(self, lines: _Lines) -> None:
        super().__init__(lines)
        self._lines = lines

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, box = self._lines.value(self._lines.order[index.row()], index.column()), QRectF(option.rect)
        if cell.colour and cell.bar is None:
            painter.fillRect(QRectF(box.left() + 2, box.top() + 4, 4, box.height() - 8), QColor(cell.colour))
            option = QStyleOptionViewItem(option)
            option.rect = option.rect.adjusted(8, 0, 0, 0)
        if cell.colour and cell.bar:
            filled = QRectF(box.left() + 3, box.top() + 2, (box.width() - 3) * cell.bar, box.height() - 4)
            painter.fillRect(filled, tint(cell.colour, 0.3))
        super().paint(painter, option, index)


class Sheet(QWidget):
    """Lines are known by the number that they were given, however they are sorted."""

    chosen = Signal(int)

    def __init__(self, name: str, *, sortable: bool = False) -> None:
        super().__init__()
        self.view = table_view(name)
        self._lines = _Lines(self)
        self._sorted: tuple[int, bool] | None = None
        self.view.setModel(self._lines)
        self.view.setItemDelegate(_Marks(self._lines))
        self.view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.view.setMinimumHeight(50)
        self.view.selectionModel().selectionChanged.connect(self._announce)
        if sortable:
            self.view.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.setLayout(column(self.view))

    @property
    def current(self) -> int | None:
        selected = self.view.selectionModel().selection()
        return self._lines.order[selected.first().top()] if selected.count() else None

    def fill(
        self,
        header: Sequence[str],
        count: int,
        line: Callable[[int], Line],
        stretch: Sequence[int] = (0,),
        widest: int = 140,
    ) -> None:
        """The `stretch` columns share the room that the others, each at most `widest`, leave."""
        lines = self._lines
        if self._sorted and self._sorted[0] >= len(header):
            self._sorted = None
        lines.beginResetModel()
        lines.header, lines.line = header, lru_cache(256)(line)
        lines.order = self._in_order(count)
        lines.endResetModel()
        bar, metrics = self.view.horizontalHeader(), self.view.fontMetrics()
        for place, title in enumerate(header):
            texts = [title, *(lines.value(number, place).text for number in lines.order[:_MEASURED_ROWS])]
            needed = max(metrics.horizontalAdvance(one_line(text, 40)) for text in set(texts))
            mode = QHeaderView.ResizeMode.Stretch if place in stretch else QHeaderView.ResizeMode.Interactive
            bar.setSectionResizeMode(place, mode)
            if place not in stretch:
                bar.resizeSection(place, min(needed + 20, widest))

    def show_lines(self, header: Sequence[str], lines: Sequence[Line], stretch: Sequence[int] = (0,)) -> None:
        self.fill(header, len(lines), lines.__getitem__, stretch)

    def clear(self) -> None:
        self.show_lines((), ())

    def choose(self, number: int) -> None:
        if number in self._lines.order:
            self.view.selectRow(self._lines.order.index(number))

    def _announce(self) -> None:
        if (number := self.current) is not None:
            self.chosen.emit(number)

    def _in_order(self, count: int) -> Sequence[int]:
        if self._sorted is None:
            return range(count)
        place, descending = self._sorted

        def key(number: int) -> tuple[bool, float, str]:
            cell = self._lines.value(number, place)
            return cell.number is not None, cell.number or 0, cell.text

        return sorted(range(count), key=key, reverse=descending)

    def _sort_by(self, place: int) -> None:
        current, descending = self.current, self._sorted == (place, False)
        self._sorted = (place, descending)
        self._lines.beginResetModel()
        self._lines.order = self._in_order(len(self._lines.order))
        self._lines.endResetModel()
        bar = self.view.horizontalHeader()
        bar.setSortIndicatorShown(True)
        bar.setSortIndicator(
            place, Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        )
        if current is not None:
            self.choose(current)
