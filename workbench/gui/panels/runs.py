"""Every run so far, newest first."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QResizeEvent

from workbench.engine.comparison.two_runs import by_fit
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.score import Score
from workbench.engine.model.metrics import Metric
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.model.schemes.single import SingleLabel
from workbench.engine.runs.project import RunRecord
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import label
from workbench.gui.widgets.cells import LEFT, Column, Value
from workbench.gui.widgets.layouts import Card
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.text_size import follow_font, scaled
from workbench.gui.widgets.wording import run_title

_NOTE, _SPARE = 6, (2, 4)
_ROOMY = 740
_ABOUT_SELECTED = (
    "The score on the texts that were selected for labelling. They were not drawn at random, "
    "so it does not tell how well the model does on new texts."
)


def _against(record: RunRecord, reference: RunRecord | None, scheme: LabelScheme, metric: Metric) -> str:
    if reference is None or record is reference:
        return ""
    if not all(each.run.measured or each.run.evaluation for each in (record, reference)):
        return ""
    both = record.run.paired_with(reference.run) or ()
    scores = [found for each in both if (found := _score(each, scheme, metric))]
    if len(scores) < 2:
        return "not comparable"
    gain = metric.written_gain(metric.gain(scores[0].value, scores[1].value))
    return f"{gain} on selected" if by_fit(record.run, reference.run) else gain


def _score(scored: Evaluation | None, scheme: LabelScheme, metric: Metric) -> Score | None:
    judged = scored and scored.judged_by(scheme)
    return judged.score(metric) if judged and metric in judged.metrics else None


class RunsPanel(Card):
    def __init__(self, state: AppState, commands: Actions) -> None:
        super().__init__("Runs")
        self._state = state
        self._openings = label(role="muted")
        self.header.insertWidget(1, self._openings)
        links = {
            "restore": "Restore recipe",
            "pin": "Pin",
            "export-model": "Export model…",
            "open-test": "Open the test set…",
        }
        self._links = {name: commands.button(name, text) for name, text in links.items()}
        self._links["pin"].setObjectName("pin-link")
        for link in self._links.values():
            self.header.addWidget(link)
        self._records: list[RunRecord] = []
        self._reference: RunRecord | None = None
        self._against = cache(_against)
        self._table = Table("Runs")
        self._table.setObjectName("runs")
        follow_font(
            self._table, lambda: self._table.setMinimumHeight(3 * (self._table.fontMetrics().height() + 8))
        )
        self._table.show_columns(self._columns(), 0)
        self._table.chosen.connect(self._select)
        self._table.doubleClicked.connect(self._restore)
        self.body.setSpacing(0)
        self.body.setContentsMargins(12, 6, 12, 4)
        self.body.addWidget(self._table)
        state.runs_changed.connect(self._reload)
        state.run_changed.connect(self._show_selection)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Under larger text, what changed matters more than two figures that the tiles repeat."""
        super().resizeEvent(event)
        for index in _SPARE:
            self._table.setColumnHidden(index, self.width() < scaled(_ROOMY))

    def _columns(self) -> list[Column]:
        records, reference = self._records, self._reference
        pinned = self._state.project and self._state.project.pinned
        # All runs are listed by the same scores, which are those of the latest.
        latest = records[0].run if records else None
        scheme, classes = (latest.scheme, latest.corpus.classes) if latest else (SingleLabel(), ())
        main = scheme.main_metric(classes)
        other = next(each for each in scheme.metrics(classes) if each != main)
        chosen = any(each.run.split.chosen for each in records)

        @cache
        def written(scored: Evaluation | None, metric: Metric) -> str:
            return found.written if (found := _score(scored, scheme, metric)) else ""

        def features(record: RunRecord) -> str:
            return "raw text" if record.run.learner.reads_raw_text else f"{record.run.features:,}"

        def score(record: RunRecord) -> str:
            run = record.run
            if value := written(run.measured, main):
                return (
                    f"{value}, {len(run.measured or ()):,} checks"
                    if run.estimate
                    else f"{value} {run.scored_on}"
                )
            return "no checks yet" if run.split.chosen and not run.estimate else "no score"

        def second(record: RunRecord) -> str:
            if chosen:
                return written(record.run.evaluation, main) * record.run.split.chosen
            return written(record.run.measured, other)

        def about(at: int) -> str:
            run = records[at].run
            return f"{run.recipe.describe()}\n{run.split.describe()}. {run.caveat}\nDouble-click to restore."

        def column(title: str, width: int, cell: Callable[[RunRecord], str], help: str = "") -> Column:
            def value(at: int) -> Value:
                # With a number, a figure is exported to a spreadsheet as a number, and not as text.
                return Value(cell(records[at]), 0 if width else None)

            return Column(title, value, width, stretch=not width, align=LEFT, help=help, tooltip=about)

        cross_validated = any(each.run.split.folds and not each.run.split.chosen for each in records)

        return [
            column("run", 44, lambda record: str(record.number)),
            column("what changed", 0, lambda record: "Pinned: " * (record is pinned) + run_title(record)),
            column("features", 84, features),
            column(main.title.removesuffix(" in steps"), 162 if cross_validated else 134, score),
            column("selected texts", 104, second, _ABOUT_SELECTED)
            if chosen
            else column(other.title.removesuffix(" in steps"), 104, second),
            column(
                f"against run {reference.number}" if reference else "against",
                126 if chosen else 112,
                lambda record: self._against(record, reference, scheme, main),
                "How much better (+) or worse (−) each run scores than the pinned run, "
                "or than the first run if none is pinned. The difference is calculated before the scores are "
                "rounded.",
            ),
            replace(
                column("note", 96, lambda record: record.note),
                tooltip=lambda at: records[at].note or "Double-click to write a note.",
                edit=lambda at, note: self._state.set_note(records[at], note),
            ),
        ]

    def _reload(self) -> None:
        project, before = self._state.project, self._records
        self._records = project.records[::-1] if project else []
        reference = (project.pinned or next(iter(project.records), None)) if project else None
        if reference is not self._reference:
            self._reference, self._against = reference, cache(_against)
        self._table.show_columns(self._columns(), len(self._records), in_place=self._records == before)
        count = len(self._state.project.openings) if self._state.project else 0
        self._openings.setText(
            f"test set opened {'once' if count == 1 else f'{count} times'}" if count else ""
        )
        self._show_selection()

    def _show_selection(self) -> None:
        project, record = self._state.project, self._state.record
        self._links["pin"].setText("Unpin" if project and record and record is project.pinned else "Pin")
        if record in self._records and (at := self._records.index(record)) != self._table.current:
            self._table.choose(at)

    def _select(self, at: int) -> None:
        if self._records[at] is not self._state.record:
            self._state.select(self._records[at])

    def _restore(self, index: QModelIndex) -> None:
        if index.column() != _NOTE:
            self._state.restore(self._records[index.row()])
