"""A card with a title and a few lines, all of which is one button."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from workbench.gui.widgets.basic import ElidedLabel, Note, button
from workbench.gui.widgets.layouts import column, grow
from workbench.gui.widgets.text_size import follow_font


def card_button(name: str, title: str, text: str, clicked: Callable[[], object], lines: int) -> QPushButton:
    card = button("", clicked, "sample")
    card.setObjectName(name)
    card.setAccessibleName(title)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    about = Note(text)
    about.setAlignment(Qt.AlignmentFlag.AlignTop)
    card.setLayout(column(ElidedLabel(title, "heading"), grow(about), spacing=3, margins=(12, 10, 12, 4)))
    follow_font(card, lambda: card.setFixedHeight((lines + 1) * card.fontMetrics().lineSpacing() + 22))
    return card
