"""Makes the Tab key follow the layout. Qt follows the order of creation, and many parts are made late."""

from collections.abc import Iterator
from itertools import pairwise

import shiboken6
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLayout, QSplitter, QWidget


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if (widget := item.widget()) is not None:
            yield widget
        if isinstance(item, QLayout):
            yield from _laid_out(item)
        else:
            # PySide is not told when Qt deletes an item, and would mistake the next object at its address.
            shiboken6.invalidate(item)


def _stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None:
        yield widget
    parts = [child for child in widget.children() if isinstance(child, QWidget)]
    if isinstance(widget, QSplitter):
        parts.sort(key=widget.indexOf)
    elif (layout := widget.layout()) is not None:
        parts = list(dict.fromkeys([*_laid_out(layout), *parts]))
    for part in parts:
        if part.isVisible() and not part.isWindow():
            yield from _stops(part)


class TabOrder(QObject):
    """Puts a window's widgets in order just before each press of Tab takes effect."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow)

    def _follow(self, left: QWidget | None, entered: QWidget | None) -> None:
        if left is not None:
            left.removeEventFilter(self)
        if entered is not None and entered.window() is self.parent():
            entered.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key()
        if pressed in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and isinstance(watched, QWidget):
            for first, second in pairwise(list(_stops(watched.window()))):
                QWidget.setTabOrder(first, second)
        return False
