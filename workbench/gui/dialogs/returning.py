"""Bringing labels back from a sheet that was edited elsewhere."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.engine.applying.returning import Returned, label_column, match_labels
from workbench.engine.base.phrases import counted, quoted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.read import read_corpus
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Choice, label
from workbench.gui.widgets.cells import count_cell
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.table import Table

_LEFT = {
    "same": "the same as here",
    "model": "the model's own, which nobody changed",
    "hidden": "of sealed texts or random checks",
}


class ReturnDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, corpus: Corpus, path: str) -> None:
        column, table = Choice("Label column").shrinkable(20), Table("What would change")
        add = QCheckBox("Add the unmatched texts as documents")
        overrule = QCheckBox("In a conflict, the sheet wins")
        content = row(label("Label column"), column, None), table, add, overrule
        text = f"Labels for {corpus.name}. It is one step of Undo, and neither file is changed."
        super().__init__(parent, state, "Bring labels back", text, "Take the labels", *content)
        self.column, self.table, self.add, self.overrule, self._corpus = column, table, add, overrule, corpus
        self.found: Returned | None = None
        add.setChecked(True)
        column.activated.connect(self._match)
        self.resize(640, 380)

        def read(progress: Progress) -> tuple[Corpus, str]:
            sheet = read_corpus([path], progress=progress, labelled=False)
            return sheet, label_column(sheet, corpus)

        self.work("Reading", read, self._offer)

    def _offer(self, read: tuple[Corpus, str]) -> None:
        self._sheet, name = read
        self.column.fill((each, each) for each in self._sheet.columns)
        self.column.show_value(name)
        self._match()

    def _match(self) -> None:
        visible, name = self.state.visible_rows(), self.column.currentData()
        self.work("Matching", partial(match_labels, self._corpus, visible, self._sheet, name), self._show)

    def _show(self, found: Returned) -> None:
        self.found = found
        rows = [
            ("new", count_cell(len(found.new)), "These had no label from a person."),
            ("changed", count_cell(len(found.changed)), "The sheet's label replaces the file's."),
            (
                "conflicting",
                count_cell(len(found.conflicting)),
                "You labelled them otherwise here, or the sheet has two labels.",
            ),
            ("unmatched", count_cell(len(found.unmatched)), "The corpus does not have these."),
        ]
        self.table.show_rows(("labels", "count", "meaning"), rows, (2,))
        self.add.setEnabled(any(found.unmatched.texts))
        self.overrule.setEnabled(any(found.conflicting.values()))
        sentences = [f"Matched by {found.matched_by}."]
        sentences += [
            f"Left alone: {counted(count, 'label')} {_LEFT[kind]}." for kind, count in found.left.items()
        ]
        given = {*found.new.values(), *found.changed.values(), *found.unmatched.classes}
        if fresh := sorted(given - set(self._corpus.classes)):
            sentences.append(f"New classes: {quoted(fresh, most=5)}.")
        self.say(" ".join(sentences), ready=bool(given or any(found.conflicting.values())))

    def submit(self) -> None:
        corpus, found = self._corpus, self.found
        add, overrule = (box.isEnabled() and box.isChecked() for box in (self.add, self.overrule))
        if found:
            self.edit(
                corpus, "bring labels back", lambda _: found.applied(corpus, overrule=overrule, add=add)
            )
