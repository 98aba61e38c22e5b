"""Small shared widgets. Whatever text they are given stays text: none of it is read as HTML."""

import html
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

Made = TypeVar("Made", bound=QObject)


def having(made: Made, **properties: object) -> Made:
    """Set inherited Qt properties, which the type stubs do not let constructors take."""
    for name, value in properties.items():
        if not made.setProperty(name, value):
            raise AttributeError(f"{type(made).__name__} has no property {name}")
    return made


def tell_window(widget: QWidget, event: QEvent) -> None:
    """Send an event to the main window, from however deep in a dialog."""
    while parent := widget.parentWidget():
        widget = parent
    QApplication.sendEvent(widget, event)


def tip(text: str) -> str:
    """For setToolTip: shown literally, and wrapped."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """For buttons, check boxes, tabs and menus, which swallow a lone ampersand."""
    return text.replace("&", "&&")


def set_role(widget: QWidget, role: str) -> None:
    """Choose a look from resources/style.qss."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Roles: title, heading, figure, muted, good, bad."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """One line that gives way to its layout, with the whole text as a tooltip when it is cut."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(12, self.fontMetrics().height())

    def _shown(self) -> str:
        return self.fontMetrics().elidedText(
            " ".join(self.text().split()), Qt.TextElideMode.ElideRight, self.width()
        )

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self._shown() != self.text():
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), tip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(self.rect(), int(self.alignment()), self._shown())


def button(text: str, clicked: Callable[[], object], role: str = "", help: str = "") -> QPushButton:
    """Roles: primary, link."""
    made = QPushButton(literal(text), autoDefault=False)
    made.setProperty("role", role)
    made.setToolTip(tip(help))
    made.clicked.connect(lambda *_: clicked())
    if role == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
        made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made


class Choice(QComboBox):
    """A combo box of (title, value) pairs that a passing scroll wheel does not change."""

    def __init__(self, name: str, items: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        # The combo box's own delegate ignores the style sheet's padding.
        self.setItemDelegate(QStyledItemDelegate(self))
        self.fill(items)

    def fill(self, items: Iterable[tuple[str, Any]]) -> None:
        """Replace the items without a signal, keeping the chosen value if it is still there."""
        chosen, was_blocked = self.currentData(), self.blockSignals(True)
        self.clear()
        for title, value in items:
            self.addItem(title, value)
        self.setCurrentIndex(max(0, self.findData(chosen)))
        self.blockSignals(was_blocked)

    def show_value(self, value: Any) -> None:
        """Choose by value, without a signal."""
        was_blocked = self.blockSignals(True)
        self.setCurrentIndex(self.findData(value))
        self.blockSignals(was_blocked)

    def shrinkable(self, characters: int = 8) -> "Choice":
        """Keep long items from widening the layout."""
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        return self

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long title short with no sign that it had."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        room -= 0 if option.currentIcon.isNull() else option.iconSize.width() + 4
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, room + 2
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(600, self.view().sizeHintForColumn(0) + 30))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


def _fill(layout: QBoxLayout, items: Iterable[QWidget | QLayout | None], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)


def row(*items: QWidget | QLayout | None, spacing: int = 8) -> QHBoxLayout:
    """Side by side, with no margins. None is a stretch."""
    _fill(layout := QHBoxLayout(), items, spacing)
    return layout


def column(*items: QWidget | QLayout | None, spacing: int = 6) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), items, spacing)
    return layout


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()


class Card(QFrame):
    """A rounded panel. Controls go in `header`, after the title, and content in `body`."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = label(title, "heading")
        self.header = row(self.title, None)
        self.body = column(spacing=4)
        self.body.setContentsMargins(12, 8, 12, 8)
        self.body.addLayout(self.header)
        self.setLayout(self.body)
        if not title:
            self.title.hide()
        self.setAccessibleName(title)
