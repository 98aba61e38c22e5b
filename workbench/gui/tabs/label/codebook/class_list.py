"""The classes of the codebook, each with its description and the number of texts that it would take."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.engine.corpus.labels.classes import Palette
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import having, tip
from workbench.gui.widgets.table_model import Index
from workbench.gui.widgets.text_size import scaled
from workbench.plots.canvas.style import colour_of
from workbench.plots.canvas.text import paint_text

DESCRIPTION, COUNT, COLOUR = (Qt.ItemDataRole.UserRole + at for at in range(3))
_PADDING, _INDENT = 6, 28


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * (option.fontMetrics.height() + _PADDING) + 4)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, box, line = theme.current(), QRectF(option.rect), option.fontMetrics.height()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if option.state & QStyle.StateFlag.State_Selected:
            if option.state & QStyle.StateFlag.State_HasFocus:
                painter.setPen(QColor(colours.accent))
            painter.setBrush(QColor(colours.selection))
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setPen(Qt.PenStyle.NoPen)
        first = QRectF(box.left() + _INDENT, box.top() + _PADDING, box.width() - _INDENT - 8, line)
        painter.setBrush(QColor(index.data(COLOUR)))
        painter.drawEllipse(QRectF(box.left() + 9, first.center().y() - 5, 10, 10))
        painter.setFont(option.font)
        paint_text(painter, first, index.data(COUNT), colours.text, align=1)
        description = " ".join(index.data(DESCRIPTION).split())
        below = first.translated(0, line + 3)
        paint_text(
            painter,
            below,
            description or "No description yet",
            colours.muted,
        )
        (bold := QFont(option.font)).setBold(True)
        painter.setFont(bold)
        paint_text(painter, first.adjusted(0, 0, -scaled(60), 0), index.data(), colours.text)
        painter.restore()


class ClassList(QListWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        having(self, accessibleName="Your classes", objectName="codebook-classes", uniformItemSizes=True)
        self.setItemDelegate(_TwoLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.itemSelectionChanged.connect(self._announce)
        self._names: tuple[str, ...] = ()

    def _announce(self) -> None:
        for item in self.selectedItems():
            self.chosen.emit(item.text())

    def show_classes(self, codebook: Codebook, palette: Palette, counts: Mapping[str, int]) -> None:
        with QSignalBlocker(self):
            # The items are kept, so that the list does not scroll at each edit.
            while self.count() > len(codebook):
                self.takeItem(self.count() - 1)
            while self.count() < len(codebook):
                self.addItem(QListWidgetItem())
        self._names = codebook.names
        for at, each in enumerate(codebook):
            item, count = self.item(at), f"{counts[each.name]:,}" if each.name in counts else ""
            item.setText(each.name)
            item.setToolTip(tip(f"{each.name}\n{each.description:.600}".strip()))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{each.description} {count}")
            for role, value in (
                (DESCRIPTION, each.description),
                (COUNT, count),
                (COLOUR, colour_of(each.name, palette)),
            ):
                item.setData(role, value)

    def mark(self, name: str) -> None:
        """Select a class, or none, without a signal."""
        with QSignalBlocker(self):
            if name not in self._names:
                self.clearSelection()
            elif not self.item(at := self._names.index(name)).isSelected():
                self.setCurrentRow(at)
