"""Larger text, for a projector. What is sized in pixels follows it through `scaled` and `follow_font`."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QWidget

_LARGER = 1.3
_usual: QFont | None = None
_factor = 1.0


def set_larger(larger: bool) -> None:
    global _usual, _factor
    if _factor == (factor := _LARGER if larger else 1.0):
        return
    _usual, _factor = _usual or QApplication.font(), factor
    font = QFont(_usual)
    if font.pixelSize() > 0:
        font.setPixelSize(scaled(font.pixelSize()))
    else:
        font.setPointSizeF(font.pointSizeF() * factor)
    QApplication.setFont(font)


def scaled(pixels: int) -> int:
    return round(pixels * _factor)


class _Follower(QObject):
    def __init__(self, widget: QWidget, fit: Callable[[], object]) -> None:
        super().__init__(widget)
        self._fit = fit
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        return False


def follow_font(widget: QWidget, fit: Callable[[], object]) -> None:
    """Call `fit` now, and whenever the widget's font changes."""
    _Follower(widget, fit)
    fit()


def fix_width(widget: QWidget, pixels: int) -> None:
    follow_font(widget, lambda: widget.setFixedWidth(scaled(pixels)))
