"""One run against another."""

from functools import partial

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.merged_classes import merging_between
from workbench.engine.comparison.two_runs import (
    by_fit,
    compare,
    on_same_task,
    recipe_differences,
    time_and_size,
)
from workbench.engine.corpus.splitting.splits import FIT_TO_CHOSEN
from workbench.engine.evaluation.confusion import by_confidence
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import Comparison
from workbench.engine.model.metrics import Metric
from workbench.engine.runs.project import RunRecord
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.views.evidence_pane import EvidencePane, Subset
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import Choice, Note, label
from workbench.gui.widgets.cells import answer_cell
from workbench.gui.widgets.layouts import Card, column, grow, row, splitter
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.wording import run_title
from workbench.plots.canvas.text import one_line


def _details(run: Run, reference: Run, found: Comparison) -> str:
    both, metric = on_same_task(run, reference), found.metric
    assert both is not None
    ours, theirs = (each.score(metric).written for each in both)
    name = FIT_TO_CHOSEN if by_fit(run, reference) else run.score_name if run.estimate else metric.title
    beside = [
        f"; {other.title} {_change_in(other, both)}"
        for other in both[0].metrics[1:]
        if other in both[1].metrics
    ]
    unit = "points of" if metric.is_share else "gain in"
    shown = (round(each.score(metric).value, 3 if metric.is_share else 2) for each in both)
    rounded = " (rounded)" * (metric.written_gain(metric.gain(*shown)) != found.written)
    return (
        f"{unit} {name}: {ours} against {theirs}{rounded}\n95% interval {found.written_interval}{beside[0]}"
    )


def _change_in(metric: Metric, both: tuple[Evaluation, Evaluation]) -> str:
    ours, theirs = (each.score(metric) for each in both)
    # A gain of "+0.13" would read as if an error had grown.
    if metric.direction < 0:
        return f"{ours.written} against {theirs.written}"
    return metric.written_gain(metric.gain(ours.value, theirs.value))


def _about_merging(record: RunRecord, reference: RunRecord) -> str:
    if (merging := merging_between(record.run, reference.run)) is None:
        return ""
    fine, coarse = (record, reference) if merging.fine is record.run else (reference, record)
    return merging.in_words(f"run {fine.number}", f"run {coarse.number}")


def _in_words(title: str) -> str:
    """After a colon, the minus sign of a removed template would be read as a dash."""
    return f"without {title[2:]}" if title.startswith("− ") else title


class TwoRuns(RunView):
    """Compares the run in view with another: by default the pinned run, or else the one before."""

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._against: RunRecord | None = None
        self._shown: tuple[RunRecord, RunRecord, Comparison, tuple[Evaluation, Evaluation]] | None = None
        self.first, self.second = Choice("Run").shrinkable(), Choice("Against").shrinkable()
        self.first.activated.connect(self._choose_first)
        self.second.activated.connect(self._choose_second)
        self.difference, self.detail = label(role="figure"), Note()
        self.verdict = label(wrap=True)
        self.settings = Table("What differs")
        self.pane = EvidencePane(state)
        self.which = Choice("Documents", (("Fixed errors", True), ("New errors", False)))
        self.which.currentIndexChanged.connect(self._list)
        self.pane.card.header.insertWidget(0, self.which)
        choices = column(self.first, row(label("against"), grow(self.second)))
        card = Card("", choices, row(self.difference, grow(self.detail)), self.verdict, grow(self.settings))
        self.setLayout(column(splitter({card: 1000, self.pane: 1000})))
        state.runs_changed.connect(self.invalidate)

    @property
    def _records(self) -> list[RunRecord]:
        return self.state.project.records if self.state.project else []

    def set_reference(self, record: RunRecord) -> None:
        self._against = record
        self.invalidate()

    def _choose_first(self, index: int) -> None:
        self.state.select(self._records[index])

    def _choose_second(self, index: int) -> None:
        self.set_reference(self._records[index])

    def _reference_for(self, record: RunRecord) -> RunRecord | None:
        records, pinned = self._records, self.state.project and self.state.project.pinned
        index = records.index(record)
        likely = (self._against, pinned, *reversed(records[:index]), *records[index:])
        return next((each for each in likely if each and each is not record and each in records), None)

    def refresh(self) -> None:
        record = self.state.record
        reference = record and self._reference_for(record)
        titles = [
            (f"Run {each.number}: {one_line(_in_words(run_title(each)), 60)}", each.number)
            for each in self._records
        ]
        for choice, chosen in ((self.first, record), (self.second, reference)):
            choice.fill(titles)
            choice.show_value(chosen and chosen.number)
        if not (record and reference):
            self.settings.clear()
            self.show_problem(
                "There is nothing to compare yet. Go to Train, and change a feature or the learner. "
                "That trains a second model."
            )
            return
        differences = recipe_differences(record.run.recipe, reference.run.recipe)
        header = ("what differs", f"run {record.number}", f"run {reference.number}")
        rows = [
            *(differences or [("nothing in the recipes", "", "")]),
            *time_and_size(record.run, reference.run),
        ]
        self.settings.show_rows(header, rows, (0, 1, 2))

        def work(_: Progress) -> tuple[Comparison, tuple[Evaluation, Evaluation], str, str]:
            found, both = compare(record.run, reference.run), on_same_task(record.run, reference.run)
            assert both is not None
            return found, both, _details(record.run, reference.run, found), _about_merging(record, reference)

        self.compute("Comparing", work, lambda result: self._show(record, reference, *result))

    def show_problem(self, message: str) -> None:
        self._shown = None
        for part in (self.difference, self.detail, self.which):
            part.hide()
        self.pane.hide()
        self.verdict.setText(message)
        self.pane.clear()

    def _show(
        self,
        record: RunRecord,
        reference: RunRecord,
        found: Comparison,
        both: tuple[Evaluation, Evaluation],
        details: str,
        merging: str,
    ) -> None:
        self._shown = (record, reference, found, both)
        self.difference.setText(found.written)
        self.detail.setText(details)
        verdict = found.verdict(f"Run {record.number}", f"run {reference.number}")
        if by_fit(record.run, reference.run):
            verdict = f"On the selected texts only: {verdict} {record.run.caveat}"
        # "p = 1" must not be divided between two lines.
        verdict = verdict.replace("p = ", "p\xa0=\xa0").replace("p < ", "p\xa0<\xa0")
        self.verdict.setText(f"{merging}\n\n{verdict}".strip())
        for part in (self.difference, self.detail, self.which, self.pane):
            part.show()
        if not len(found.fixed) or not len(found.broken):
            self.which.show_value(not len(found.broken))
        self._list()

    def _list(self) -> None:
        if self._shown is None:
            return
        record, reference, found, both = self._shown
        fixed, evaluation = self.which.currentData(), both[0]
        # One of the two gave the label, so only the other's answer needs a column.
        mistaken = reference if fixed else record

        def members() -> Array:
            return by_confidence(evaluation, found.fixed if fixed else found.broken)

        title = f"{'fixed' if fixed else 'made'} by run {record.number}"
        answers = {f"run {mistaken.number} said": partial(answer_cell, both[fixed])}
        self.pane.show_subset(Subset(record.run, evaluation, title, members, None, answers))
