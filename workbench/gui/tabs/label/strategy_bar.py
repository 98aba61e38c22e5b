"""Choosing what is shown next."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QPushButton, QWidget

from workbench.engine.labelling.strategies import STRATEGIES
from workbench.gui.widgets.basic import Choice, button, having, label, tip
from workbench.gui.widgets.layouts import grow, row


class StrategyBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.strategy, self.buttons = "useful", dict[str, QPushButton]()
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
        strategies = row(*self.buttons.values(), spacing=2)
        self.setLayout(row(label("Show me", "muted"), strategies, self.classes, grow(self.query, 100), None))
        self.show_strategy("useful")

    def show_strategy(self, strategy: str) -> None:
        self.strategy = strategy
        self.buttons[strategy].setChecked(True)
        self.classes.setVisible(STRATEGIES[strategy].takes == "class")
        self.query.setVisible(STRATEGIES[strategy].takes == "search")

    def choose(self, strategy: str) -> None:
        self.show_strategy(strategy)
        self.changed.emit()
        if STRATEGIES[strategy].takes == "search":
            self.query.setFocus()
            self.query.selectAll()
