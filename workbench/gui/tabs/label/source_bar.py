"""Choosing what is shown next."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QPushButton, QWidget

from workbench.engine.labelling.strategies import STRATEGIES
from workbench.gui.widgets.basic import Choice, button, having, label, tip
from workbench.gui.widgets.layouts import grow, row


class SourceBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.way, self.buttons = "useful", dict[str, QPushButton]()
        self._group = QButtonGroup(self)
        for each in STRATEGIES:
            made = self.buttons[each.name] = button(
                each.title, partial(self.choose, each.name), help=each.help
            )
            made.setCheckable(True)
            self._group.addButton(made)
        self.classes = Choice("Class to look for").shrinkable(14)
        self.query = having(
            QLineEdit(placeholderText='late OR "not arrived"'),
            accessibleName="Search",
            toolTip=tip(STRATEGIES["search"].help),
        )
        self.classes.activated.connect(self.changed)
        self.query.returnPressed.connect(self.changed)
        ways = row(*self.buttons.values(), spacing=2)
        self.setLayout(row(label("Show me", "muted"), ways, self.classes, grow(self.query, 100), None))
        self.show_way("useful")

    def show_way(self, way: str) -> None:
        self.way = way
        self.buttons[way].setChecked(True)
        self.classes.setVisible(STRATEGIES[way].takes == "class")
        self.query.setVisible(STRATEGIES[way].takes == "search")

    def choose(self, way: str) -> None:
        self.show_way(way)
        self.changed.emit()
        if STRATEGIES[way].takes == "search":
            self.query.setFocus()
            self.query.selectAll()
