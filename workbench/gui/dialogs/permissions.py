"""Asking a teacher which of the things that hand-ins need may be run or reached."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from workbench.engine.base.phrases import listed
from workbench.engine.teaching.marking.gradebook import Gradebook
from workbench.engine.teaching.marking.permissions import Need
from workbench.gui.dialogs.prompts import Question
from workbench.gui.widgets.basic import label, monospaced_box, set_text_or_hide
from workbench.gui.widgets.cells import Column, Value
from workbench.gui.widgets.layouts import grow
from workbench.gui.widgets.table import Table

_ABOUT = "Tick each item that you trust. A hand-in is trained only if you allow everything that it needs."


class PermissionDialog(Question):
    def __init__(self, parent: QWidget, book: Gradebook, allow: Callable[[set[Need]], object]) -> None:
        table, risk, code = Table("What the hand-ins need"), label(wrap=True), monospaced_box("The code")
        ticked: set[Need] = set()
        content = (grow(table), risk, grow(code, 2))
        super().__init__(parent, "Allow", _ABOUT, "Allow and train", lambda: allow(ticked), *content)
        self.table, self.risk, self.code, self._ticked = table, risk, code, ticked
        self._book, students = book, book.waiting
        self._needs = needs = list(students)
        code.setReadOnly(True)
        columns = [
            Column("allow", lambda at: Value("", checked=needs[at] in ticked), 50, edit=self._tick),
            Column("kind", lambda at: needs[at].kind, 100),
            Column("name", lambda at: needs[at].name, stretch=True),
            Column("needed by", lambda at: listed(students[needs[at]], most=4), stretch=True),
        ]
        table.show_columns(columns, len(needs))
        table.chosen.connect(self._explain)
        table.choose(0)
        self.accept_button.setEnabled(False)
        self.resize(780, min(600, parent.window().height() - 40))

    def _tick(self, at: int, ticked: bool) -> None:
        (self._ticked.add if ticked else self._ticked.discard)(self._needs[at])
        self.table.refresh()
        self.accept_button.setEnabled(bool(self._ticked))

    def _explain(self, at: int) -> None:
        need = self._needs[at]
        set_text_or_hide(self.risk, need.risk)
        self.code.setPlainText(self._book.code.get(need.checksum, b"").decode("utf-8", "replace"))
        self.code.setVisible(need.kind == "template")
