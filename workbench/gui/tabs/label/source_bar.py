"""Choosing what is shown next."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QPushButton, QWidget

from workbench.gui.widgets.basic import Choice, button, having, label, row, tip

_WAYS = {
    "useful": ("Most useful", "Spread over the corpus at first, then those that the model is least sure of."),
    "random": ("Random", "In no order. For an estimate, use the random checks instead."),
    "likely": ("Likely in a class", "For finding more of a rare class."),
    "search": ("Search", 'Words, "phrases" and endings*, with AND, OR, NOT and brackets.'),
}


class SourceBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.way, self.buttons = "useful", dict[str, QPushButton]()
        self._group = QButtonGroup(self)
        for name, (title, sentence) in _WAYS.items():
            made = self.buttons[name] = button(title, partial(self.choose, name), help=sentence)
            made.setCheckable(True)
            self._group.addButton(made)
        self.classes = Choice("Class to look for").shrinkable(14)
        self.query = having(
            QLineEdit(placeholderText='late OR "not arrived"'),
            accessibleName="Search",
            toolTip=tip(_WAYS["search"][1]),
        )
        self.classes.activated.connect(self.changed)
        self.query.returnPressed.connect(self.changed)
        ways = row(*self.buttons.values(), spacing=2)
        self.setLayout(layout := row(label("Show me", "muted"), ways, self.classes, self.query, None))
        layout.setStretch(3, 100)
        self.show_way("useful")

    def show_way(self, way: str) -> None:
        self.way = way
        self.buttons[way].setChecked(True)
        self.classes.setVisible(way == "likely")
        self.query.setVisible(way == "search")

    def choose(self, way: str) -> None:
        self.show_way(way)
        self.changed.emit()
        if way == "search":
            self.query.setFocus()
            self.query.selectAll()
