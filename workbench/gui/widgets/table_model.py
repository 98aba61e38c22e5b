"""How Qt reads and draws the cells and headings of a `Table`."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import tip
from workbench.gui.widgets.cells import LEFT, RIGHT, Column, Value
from workbench.plots.canvas.style import tint
from workbench.plots.canvas.text import one_line

Index = QModelIndex | QPersistentModelIndex
_Role, _Flag, _Check = Qt.ItemDataRole, Qt.ItemFlag, Qt.CheckState


def _bold() -> QFont:
    font = QFont()
    font.setBold(True)
    return font


def _themed(name: str) -> QColor | None:
    return QColor(getattr(theme.current(), name)) if name else None


def _alignment(column: Column, cell: Value) -> Qt.AlignmentFlag:
    return column.align or (LEFT if cell.number is None else RIGHT)


_ANSWERS: dict[int, Callable[[Column, Value], object]] = {
    _Role.DisplayRole: lambda _, cell: one_line(cell.text, 1000),
    _Role.EditRole: lambda _, cell: cell.text,
    _Role.TextAlignmentRole: _alignment,
    _Role.FontRole: lambda _, cell: _bold() if cell.bold else None,
    _Role.ForegroundRole: lambda _, cell: _themed(cell.foreground),
    _Role.BackgroundRole: lambda _, cell: _themed(cell.background),
    _Role.DecorationRole: lambda _, cell: cell.icon,
    _Role.CheckStateRole: lambda _, cell: {True: _Check.Checked, False: _Check.Unchecked, None: None}[
        cell.checked
    ],
}
_HAS_TEXT = QStyleOptionViewItem.ViewItemFeature.HasDisplay
_GAP = "\u2003"
_SELECTABLE = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column] = ()
        self.order: Sequence[int] = ()
        self.sorted_by: tuple[int, bool] | None = None
        self.value = lru_cache(2048)(self._value)

    def _value(self, number: int, column_index: int) -> Value:
        cell = self.columns[column_index].cell(number)
        return Value(cell) if isinstance(cell, str) else cell

    def at(self, index: Index) -> tuple[Column, int, Value]:
        number, column_index = self.order[index.row()], index.column()
        return self.columns[column_index], number, self.value(number, column_index)

    def gap_before(self, section: int) -> str:
        """Keeps text from running into the figures of the column before it."""
        if not section or not self.order:
            return ""
        return _GAP if self._aligned(section) == LEFT and self._aligned(section - 1) != LEFT else ""

    def _aligned(self, section: int) -> Qt.AlignmentFlag:
        column = self.columns[section]
        if column.align or not self.order:
            return column.align or LEFT
        return _alignment(column, self.value(self.order[-1], section))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _Role.TextAlignmentRole:
            return self._aligned(section)
        if role == _Role.DisplayRole:
            # The arrow is part of the heading, since Qt's own covers text that is aligned right.
            arrows = {(section, False): " ▴", (section, True): " ▾", None: ""}
            return one_line(column.title) + arrows.get(self.sorted_by, "")
        return tip(column.help or column.title) if role == _Role.ToolTipRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        column, number, cell = self.at(index)
        if answer := _ANSWERS.get(role):
            return answer(column, cell)
        if role == _Role.ToolTipRole:
            return tip(column.tooltip(number) if column.tooltip else one_line(cell.text, 1000))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        column = self.columns[index.column()] if index.isValid() else None
        if column and column.edit and self.at(index)[2].checked is not None:
            return _SELECTABLE | _Flag.ItemIsUserCheckable
        return (
            _SELECTABLE | _Flag.ItemIsEditable if column and (column.edit or column.editor) else _SELECTABLE
        )

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        column, number, cell = self.at(index)
        if column.edit:
            column.edit(number, value if cell.checked is None else _Check(value) == _Check.Checked)
        return column.edit is not None


class CellDelegate(QStyledItemDelegate):
    def __init__(self, model: TableModel) -> None:
        super().__init__(model)
        self._at, self._gap_before = model.at, model.gap_before

    def initStyleOption(self, option: Any, index: Index) -> None:
        column, _, cell = self._at(index)
        if cell.checked is None and not (cell.icon or cell.bold or cell.foreground or cell.background):
            # Most cells are plain. For each, Qt would ask the model seven questions.
            option.index, option.displayAlignment = index, _alignment(column, cell)
            option.features = _HAS_TEXT
            text = one_line(cell.text, 1000)
        else:
            super().initStyleOption(option, index)
            text = option.text
        option.text = self._gap_before(index.column()) + text

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (column, _, cell), option = self._at(index), QStyleOptionViewItem(option)
        if cell.colour and cell.bar is None:
            box = QRectF(option.rect)
            painter.fillRect(QRectF(box.left() + 2, box.top() + 4, 4, box.height() - 8), QColor(cell.colour))
            option.rect = option.rect.adjusted(8, 0, 0, 0)
        if cell.colour and cell.bar:
            box = QRectF(option.rect).adjusted(3, 2, 0, -2)
            box.setWidth(box.width() * cell.bar)
            painter.fillRect(box, tint(cell.colour, 0.3))
        if column.elide is not None:
            option.textElideMode = column.elide
        super().paint(painter, option, index)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        column, number, _ = self._at(index)
        editor = column.editor(number) if column.editor else super().createEditor(parent, option, index)
        editor.setParent(parent)
        return editor

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not self._at(index)[0].editor:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if not self._at(index)[0].editor:
            super().setModelData(editor, model, index)

    def eventFilter(self, editor: Any, event: Any) -> bool:
        """Enter is left to a combo box, where it makes the choice."""
        entered = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        return not (entered and isinstance(editor, QComboBox)) and super().eventFilter(editor, event)


class TableHeader(QHeaderView):
    def __init__(self, model: TableModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._gap_before = model.gap_before
        self.setSectionsClickable(True)

    def initStyleOptionForIndex(self, option: Any, section: int) -> None:
        super().initStyleOptionForIndex(option, section)
        option.text = self._gap_before(section) + option.text
