"""Asking a student for a name and the chosen run, before the work is handed in."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.teaching.hand_in import (
    MOST_NAME_CHARACTERS,
    handed_runs,
    handed_worksheet,
    prepare_hand_in,
    score_in_words,
    unanswered,
)
from workbench.gui.dialogs.prompts import Question
from workbench.gui.widgets.basic import Choice, Note, having, label, set_text_or_hide
from workbench.plots.canvas.text import one_line

_MOST_LISTED = 8
_ABOUT = (
    "Workbench saves two files: your project, and a PDF of your answers. Send both to your teacher, who "
    "will also see how many runs you made, how often you opened the test set, and how many labels you "
    "edited."
)


class HandInDialog(Question):
    """`write` asks where the files go, and returns whether it was told."""

    def __init__(
        self, parent: QWidget, project: Project, in_view: RunRecord | None, write: Callable[[], bool]
    ) -> None:
        name = having(QLineEdit(project.student, maxLength=MOST_NAME_CHARACTERS), objectName="student")
        records = handed_runs(project)[::-1]
        titles = (
            f"Run {each.number}: {score_in_words(each)} ({one_line(each.title, 50)})" for each in records
        )
        runs = Choice("Chosen run", zip(titles, range(len(records)), strict=True)).shrinkable(40)
        form, recipe, problem = QFormLayout(), Note(), Note()
        form.addRow("Your name", name)
        if records:
            form.addRow("Chosen run", runs)
            form.addRow("", recipe)
        caution = label(role="caution", wrap=True)
        lacking = unanswered(worksheet := handed_worksheet(project))
        status = label(_listed(lacking) if lacking else "Every question has an answer.", wrap=True)
        status.setProperty("role", "caution" if lacking else "good")
        super().__init__(
            parent, "Hand in", _ABOUT, "Save both files…", lambda: None, form, caution, status, problem
        )
        self.name, self.runs, self.status, self.problem = name, runs, status, problem
        self.caution = caution
        self._project, self._records, self._write = project, records, write
        status.setVisible(worksheet is not None)
        problem.hide()
        self.setMinimumWidth(600)

        def describe() -> None:
            chosen = records[runs.currentIndex()]
            recipe.say(one_line(chosen.run.recipe.describe(), 240))
            # A run may be pinned only for comparison, or by an earlier hand-in.
            earlier = f"Run {chosen.number} will be marked, and not your latest, run {records[0].number}."
            set_text_or_hide(caution, "" if chosen is records[0] else earlier)

        if records:
            runs.setCurrentIndex(records.index(project.pinned or in_view or records[0]))
            runs.currentIndexChanged.connect(describe)
            describe()
        else:
            none = "You have not trained a model, so your teacher will have no model to score."
            set_text_or_hide(caution, "" if project.records else none)

    def accept(self) -> None:
        try:
            record = self._records[self.runs.currentIndex()] if self._records else None
            prepare_hand_in(self._project, self.name.text(), record)
        except WorkbenchError as error:
            self.problem.refuse(error)
            self.problem.show()
            return
        if self._write():
            super().accept()


def _listed(lacking: list[str]) -> str:
    lines = [one_line(each, 140) for each in lacking[:_MOST_LISTED]]
    more = [f"And {len(lacking) - _MOST_LISTED} more."] * (len(lacking) > _MOST_LISTED)
    return "\n".join([f"You have not answered {counted(len(lacking), 'question')}:", *lines, *more])
