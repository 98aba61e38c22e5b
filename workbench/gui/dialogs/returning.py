"""Bringing labels back from a sheet that was edited elsewhere."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.engine.applying.returning import Returned, label_column, match_labels, read_returned
from workbench.engine.base.phrases import counted, quoted
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import intersection
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import add_documents
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import CHANGED
from workbench.gui.widgets.basic import Choice, label
from workbench.gui.widgets.cells import count_cell
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.table import Table

_EDIT = "bring labels back"
_LEFT = {
    "same": "that the corpus has already",
    "model": "from a model or a rule, which nobody changed",
}


class ReturnDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, corpus: Corpus, path: str) -> None:
        column, table = Choice("Label column").shrinkable(20), Table("What would change")
        add = QCheckBox("Add the unmatched texts to the corpus")
        overrule = QCheckBox("In a conflict, use the sheet's label")
        content = row(label("Label column"), column, None), table, add, overrule
        text = (
            f"The sheet's labels will be copied to {corpus.name}. You can undo this, and neither file is "
            "changed."
        )
        super().__init__(parent, state, "Bring labels back", text, "Take the labels", *content)
        self.column, self.table, self.add, self.overrule, self._corpus = column, table, add, overrule, corpus
        self.found: Returned | None = None
        add.setChecked(True)
        column.activated.connect(self._match)
        self.resize(640, 380)

        def read(progress: Progress) -> tuple[Corpus, str]:
            sheet = read_returned(path, corpus, progress)
            return sheet, label_column(sheet, corpus)

        self.work("Reading", read, self._offer)

    def _offer(self, read: tuple[Corpus, str]) -> None:
        self._sheet, name = read
        self.column.fill((each, each) for each in self._sheet.columns)
        self.column.show_value(name)
        self._match()

    def _match(self) -> None:
        name = self.column.currentData()
        self.work("Matching", partial(match_labels, self._corpus, self._sheet, name), self._show)

    def _show(self, found: Returned) -> None:
        self.found = found
        rows = [
            ("new", count_cell(len(found.new)), "No person had labelled these texts before."),
            (
                "changed",
                count_cell(len(found.changed)),
                "The sheet's label replaces the one from the original file.",
            ),
            (
                "conflicting",
                count_cell(len(found.conflicting)),
                "You gave another label here, or the sheet gives two.",
            ),
            ("unmatched", count_cell(len(found.unmatched)), "These texts are not in the corpus yet."),
        ]
        self.table.show_rows(("labels", "count", "meaning"), rows, (2,))
        self.add.setEnabled(any(found.unmatched.texts))
        self.overrule.setEnabled(any(found.conflicting.values()))
        sentences = [f"Matched by {found.matched_by}."]
        sentences += [
            f"Left alone: {counted(count, 'label')} {_LEFT[kind]}." for kind, count in found.left.items()
        ]
        test = self.state.split.test if self.state.split else NO_ROWS
        if edited := len(intersection(test, [*found.changed, *found.conflicting])):
            sentences.append(
                f"This edits {counted(edited, 'label')} of the test set, and reports will say so."
            )
        given = {*found.new.values(), *found.changed.values(), *found.unmatched.classes}
        if fresh := sorted(given - set(self._corpus.classes)):
            sentences.append(f"New classes: {quoted(fresh, most=5)}.")
        self.say(" ".join(sentences), ready=bool(given or any(found.conflicting.values())))

    def submit(self) -> None:
        corpus, found = self._corpus, self.found
        add, overrule = (box.isEnabled() and box.isChecked() for box in (self.add, self.overrule))
        if found is None or (project := self.state.project) is None:
            return
        change = project.with_pool_marked(found.relabelling(corpus, overrule=overrule))
        if add:
            self.edit(corpus, _EDIT, lambda _: add_documents(change.applied(corpus), found.unmatched))
        elif project.corpus is corpus:
            self.state.relabel(change, _EDIT, retrain=True)
            self.finish()
        else:
            self.refuse(CHANGED)
