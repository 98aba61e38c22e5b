"""The calculation behind one answer, to read and to copy."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.evidence import Evidence
from workbench.engine.explanation.sums import sums_for
from workbench.engine.explanation.sums.steps import Sum, SumCell, SumStep, written
from workbench.gui.dialogs.prompts import ToolDialog
from workbench.gui.widgets.basic import Choice, ElidedLabel, Note, button, label
from workbench.gui.widgets.cells import Value
from workbench.gui.widgets.layouts import Card, ScrollPage, boxed, column, row
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.text import excerpt, one_line


def _value(entry: SumCell) -> Value:
    return Value(written(entry), None if isinstance(entry, str) and entry and not entry.isdigit() else 0)


def _card(number: int, step: SumStep) -> Card:
    table = Table(step.title)
    rows = [list(map(_value, each)) for each in step.rows]
    table.show_rows(step.header, rows, (), widest=520)
    table.fit_height(len(rows))
    notes = [Note(" ".join(step.note.split()))] if step.note.strip() else []
    return Card(f"{number}. {step.title}", label(step.formula[0], wrap=True), table, *notes)


class SumDialog(ToolDialog):
    """It stays open beside the window, so that two sums can be compared."""

    def __init__(
        self, parent: QWidget, weigh: Callable[[Progress], Evidence | None], truth: str = ""
    ) -> None:
        super().__init__(parent, "sum-dialog", "The sum")
        self._evidence: Evidence | None = None
        self.sums: list[Sum] = []
        self.subject = ElidedLabel("Working it out…", "muted")
        self.kind, self.truth = Choice("Show").shrinkable(22), Choice("True class").shrinkable(14)
        self._truth_label = label("True class")
        self.kind.currentIndexChanged.connect(self._show_steps)
        self.truth.currentIndexChanged.connect(self._work_out)
        self.page = ScrollPage("Steps", sideways=True)
        self.copy_text = button("Copy as text", partial(self._copy, Sum.as_text))
        self.copy_latex = button("Copy as LaTeX", partial(self._copy, Sum.as_latex))
        buttons = self.button_box(QDialogButtonBox.StandardButton.Close, self.copy_text, self.copy_latex)
        choices = row(label("Show"), self.kind, self._truth_label, self.truth, None)
        self.lay_out(choices, self.subject, self.page, buttons, spacing=8)
        self.resize(min(1200, parent.window().width()), parent.window().height() - 60)
        self._show_steps()
        self.jobs.start("sum", "", weigh, partial(self._weighed, truth), self._refuse)

    def _refuse(self, error: WorkbenchError) -> None:
        self.subject.setText(str(error))

    def _weighed(self, truth: str, evidence: Evidence | None) -> None:
        if evidence is None:
            self.subject.setText("The model has no classifier for this document's target word.")
            return
        self._evidence, classes = evidence, evidence.task.classes
        text = excerpt(evidence.text, evidence.target)
        self.subject.setText(f"Predicted: {'; '.join(evidence.labels)}" + f"  ·  “{text}”" * bool(text))
        self.truth.fill((one_line(name, 60), name) for name in classes)
        self.truth.show_value(truth if truth in classes else evidence.label)
        self._work_out()

    def _work_out(self) -> None:
        if evidence := self._evidence:
            truth = self.truth.currentData()
            self.jobs.start("sum", "", lambda _: sums_for(evidence, truth), self._show_sums, self._refuse)

    def _show_sums(self, sums: list[Sum]) -> None:
        self.sums = sums
        self.kind.fill((each.title, at) for at, each in enumerate(sums))
        self._show_steps()

    @property
    def shown(self) -> Sum | None:
        return self.sums[self.kind.currentData()] if self.sums else None

    def _show_steps(self) -> None:
        shown = self.shown
        for each in (self.kind, self.copy_text, self.copy_latex):
            each.setEnabled(shown is not None)
        for part in (self._truth_label, self.truth):
            part.setVisible(shown is not None and shown.uses_truth)
        steps = shown.steps if shown else ()
        self.page.setWidget(boxed(column(*(_card(*each) for each in enumerate(steps, 1)), None)))

    def _copy(self, form: Callable[[Sum], str]) -> None:
        if shown := self.shown:
            QGuiApplication.clipboard().setText(form(shown))
