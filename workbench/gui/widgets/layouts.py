"""Rows, columns, cards and the other things that hold widgets."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from workbench.gui.widgets.basic import having, label

# A part of a row or a column. None is empty space that stretches, and a pair comes from `grow`.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
# Left, top, right and bottom.
Margins = tuple[int, int, int, int]


def grow(item: QWidget | QLayout, share: int = 1) -> Item:
    """Give an item a share of the spare room in its row or column."""
    return item, share


def _fill(layout: QBoxLayout, items: Iterable[Item], spacing: int, margins: Margins) -> None:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, share)
        else:
            layout.addWidget(part, share)


def row(*items: Item, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), items, spacing, margins)
    return layout


def column(*items: Item, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), items, spacing, margins)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """A layout as a widget, which can be hidden, scrolled or given a width."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def splitter(sizes: Mapping[QWidget, int], *, vertical: bool = False) -> QSplitter:
    """Widgets with a handle between them. They start with their sizes in these proportions."""
    orientation = Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal
    made = QSplitter(orientation, handleWidth=6, childrenCollapsible=False)
    for widget in sizes:
        made.addWidget(widget)
    made.setSizes(list(sizes.values()))
    return made


class ScrollPage(QScrollArea):
    """Scrolls up and down, with no frame. Only one that has a name takes the keyboard's focus."""

    def __init__(self, name: str = "", *, sideways: bool = False) -> None:
        super().__init__(widgetResizable=True)
        having(self, frameShape=QFrame.Shape.NoFrame, accessibleName=name)
        if not name:
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if not sideways:
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()


class Card(QFrame):
    """A rounded panel. Its `header` has the title and then the controls; its `body` has the content too."""

    def __init__(self, title: str = "", *content: Item, controls: Iterable[Item] = ()) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = label(title, "heading")
        self.header = row(self.title, None, *controls)
        self.body = column(self.header, *content, spacing=4, margins=(12, 8, 12, 8))
        self.setLayout(self.body)
        if not title:
            self.title.hide()
        self.setAccessibleName(title)
