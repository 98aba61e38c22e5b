"""Small shared widgets. Whatever text they are given stays text: none of it is read as HTML."""

import html
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QFontDatabase, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLabel,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QTabBar,
    QToolTip,
    QWidget,
)

Made = TypeVar("Made", bound=QObject)


def having(made: Made, **properties: object) -> Made:
    """Set inherited Qt properties, which the type stubs do not let constructors take."""
    for name, value in properties.items():
        if not made.setProperty(name, value):
            raise AttributeError(f"{type(made).__name__} has no property {name}")
    return made


def send_to_window(widget: QWidget, event: QEvent) -> None:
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


def set_text_or_hide(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


class Note(QLabel):
    """Wrapped text that says how some work went. The role "bad" is for a problem."""

    def __init__(self, text: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.say(text)

    def say(self, text: object, role: str = "muted") -> None:
        self.setText(str(text))
        set_role(self, role)

    def refuse(self, problem: object) -> None:
        self.say(problem, "bad")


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


def monospaced_box(name: str, hint: str = "") -> QPlainTextEdit:
    """A text box for tables and rules, whose lines are not wrapped."""
    box = having(QPlainTextEdit(placeholderText=hint), accessibleName=name)
    box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    box.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    return box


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
        chosen = self.currentData()
        with QSignalBlocker(self):
            self.clear()
            for title, value in items:
                self.addItem(title, value)
            self.setCurrentIndex(max(0, self.findData(chosen)))

    def show_value(self, value: Any) -> None:
        """Choose by value, without a signal."""
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findData(value))

    def set_tips(self, tips: Iterable[str]) -> None:
        """One tooltip for each item."""
        for index, text in enumerate(tips):
            self.setItemData(index, tip(text), Qt.ItemDataRole.ToolTipRole)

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


def delayed(parent: QObject, milliseconds: int, slot: Callable[[], object]) -> QTimer:
    """A timer that calls `slot` once, that long after it was last started."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(slot)
    return timer


def tab_bar(name: str, titles: Iterable[str], chosen: Callable[[int], object]) -> QTabBar:
    bar = having(QTabBar(drawBase=False, expanding=False), accessibleName=name)
    for title in titles:
        bar.addTab(title)
    bar.currentChanged.connect(chosen)
    return bar
