"""Pasting a list of classes, with a view of how it was understood, and exporting the codebook."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.engine.base.phrases import counted
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.reading.codebooks import codebook_table, parse_codebook
from workbench.engine.writing.tables import write_table
from workbench.gui.dialogs.destinations import ask_destination, start_writing
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import delayed, having, label
from workbench.gui.widgets.layouts import grow
from workbench.gui.widgets.table import Table

_GUIDE = (
    "Paste a list from a document, or rows from a spreadsheet. Put each name first, and then what it means."
)
_HINT = "Fees: questions about a charge that the bank added\nFraud: a payment that the customer did not make"


class PasteCodebookDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, then: Callable[[Codebook], object]) -> None:
        box = having(QPlainTextEdit(placeholderText=_HINT), accessibleName="Your list", tabChangesFocus=True)
        table = Table("The classes that were found")
        content = grow(box), label("Workbench reads it as", "muted"), grow(table)
        super().__init__(parent, state, "Paste a list of classes", _GUIDE, "Add the classes", *content)
        self.box, self.table, self._then, self._found = box, table, then, Codebook()
        self._soon = delayed(self, 150, self._read)
        box.textChanged.connect(self._follow_typing)
        box.setFocus()
        self.say("", ready=False)
        self.resize(760, 520)

    def _follow_typing(self) -> None:
        self.stop_work()
        self.accept_button.setEnabled(False)
        self._soon.start()

    def _read(self) -> None:
        self.table.clear()
        if (text := self.box.toPlainText()).strip():
            self.work("Reading", lambda _: parse_codebook(text), self._show)
        else:
            self.say("", ready=False)

    def _show(self, found: Codebook) -> None:
        self._found = found
        rows = [(each.name, each.description, " | ".join(each.examples)) for each in found]
        self.table.show_rows(("name", "description", "examples"), rows, (1,), widest=220)
        self.say(f"Found {counted(len(found), 'class')}.", "muted", ready=True)

    def submit(self) -> None:
        found, then = self._found, self._then
        self.finish()
        then(found)


def export_codebook(parent: QWidget, state: AppState) -> None:
    if (corpus := state.corpus) is not None and (
        path := ask_destination(parent, state, "codebook", corpus.name)
    ):
        start_writing(state, path, lambda _: write_table(path, *codebook_table(corpus.full_codebook)))
