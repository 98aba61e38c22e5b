"""The plots and tables of the Errors tab. Each sends the documents behind its numbers to the pane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import in_points
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.confusion import ClassPair, Confusion, by_confidence, cell_members
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.slices import TARGET_WORD, scores_by, slice_fields
from workbench.engine.runs.facets import facet, facets_of, together
from workbench.engine.runs.held_out import scored
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.views.evidence_pane import EvidencePane, Subset
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.views.plot_controls import class_items
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import Choice, Note
from workbench.gui.widgets.cells import Row, class_cell, count_cell, percent_cell, score_cells
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import PickedDocuments
from workbench.plots.kinds.calibration import CALIBRATION
from workbench.plots.kinds.confusion import CONFUSION, ConfusionData, ConfusionFigure, PickedCell
from workbench.plots.kinds.tradeoffs import PRECISION_RECALL, ROC

NO_RUN = "Train a model to see its errors."
_MOST_PAIRS = 1000


def cell_subset(run: Run, evaluation: Evaluation, cell: ClassPair | None) -> Subset:
    title = "random checks that it got wrong" if run.estimate else "errors, the worst first"
    if cell:
        true, predicted = (evaluation.corpus.classes[class_id] for class_id in cell)
        title = (
            f"“{true}”, labelled correctly" if true == predicted else f"“{true}” predicted as “{predicted}”"
        )
    return Subset(run, evaluation, title, partial(cell_members, evaluation, cell), cell)


def _subset(run: Run, evaluation: Evaluation, title: str, members: Callable[[], Array]) -> Subset:
    return Subset(run, evaluation, title, lambda: by_confidence(evaluation, members()))


class ErrorView(RunView):
    # Whether, of several labels a text, it shows the chosen one against the rest.
    of_one_label = False

    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state)
        self.pane = pane

    def show_run(self, run: Run) -> None:
        raise NotImplementedError

    def say(self, message: str) -> None:
        """Show this in place of the view's content."""
        raise NotImplementedError

    def refresh(self) -> None:
        run = self.state.run
        if run and self.of_one_label and facets_of(run):
            self.compute("Scoring one label", partial(facet, run, self.state.label), self.show_run)
        elif run:
            self.show_run(run)
        else:
            self.show_problem(NO_RUN)

    def show_problem(self, message: str) -> None:
        self.say(message)
        self.pane.clear()


class ConfusionView(ErrorView):
    of_one_label = True

    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state, pane)
        self.figure = ConfusionFigure()
        self.figure.picked.connect(self._pick)
        self.card = PlotCard("Confusion matrix", self.figure)
        self.setLayout(column(self.card))
        self._run: Run | None = None

    def say(self, message: str) -> None:
        self.card.show_message(message)

    def show_run(self, run: Run) -> None:
        work = partial(CONFUSION.compute, run, Choices(word=self.state.task))
        self.compute("Counting errors", work, partial(self._show, run))

    def _show(self, run: Run, data: ConfusionData) -> None:
        cell = self.figure.selected
        same = self._run and self._run.corpus.classes == run.corpus.classes
        self._run = run
        self.card.show_data(data)
        self._select(cell if cell and same and np.isin(cell, data.confusion.class_ids).all() else None)

    def _pick(self, picked: PickedCell) -> None:
        self._select(None if picked.cell == self.figure.selected else picked.cell)

    def _select(self, cell: ClassPair | None) -> None:
        assert self._run is not None
        self.figure.select(cell)
        self.pane.show_subset(cell_subset(self._run, self.figure.data.evaluation, cell))


class CurvesView(ErrorView):
    of_one_label = True

    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state, pane)
        self._kinds = {kind.name: kind for kind in (ROC, PRECISION_RECALL, CALIBRATION)}
        self.kind = Choice(
            "Curve", zip(("ROC", "Precision and recall", "Calibration"), self._kinds, strict=True)
        )
        self.subject = Choice("Class").shrinkable(10)
        self.card = PlotCard("Curves", ROC.figure())
        self.card.picked.connect(self._pick)
        self.card.add_controls(self.kind, self.subject)
        for control in (self.kind, self.subject):
            control.currentIndexChanged.connect(self.invalidate)
        self.setLayout(column(self.card))
        self._shown: tuple[Run, Evaluation] | None = None

    def say(self, message: str) -> None:
        self.card.show_message(message)

    def show_run(self, run: Run) -> None:
        self.subject.fill([("Default classes", ""), *class_items(run, self.state.task)])
        kind, task = self._kinds[self.kind.currentData()], self.state.task
        choices = Choices(word=task, classes=(self.subject.currentData(),))
        self.card.use_figure(kind.figure)
        self.say("Working…")

        def show(found: tuple[Evaluation, object]) -> None:
            self._shown = (run, found[0])
            self.card.show_data(found[1])
            self.pane.show_subset(cell_subset(run, found[0], None))

        self.compute(
            "Drawing the curve",
            lambda progress: (scored(run, task), kind.compute(run, choices, progress)),
            show,
        )

    def _pick(self, picked: PickedDocuments) -> None:
        assert self._shown is not None
        run, evaluation = self._shown
        self.pane.show_subset(
            _subset(run, evaluation, picked.title, lambda: evaluation.rows.searchsorted(picked.rows))
        )


@dataclass(frozen=True, eq=False)
class Breakdown:
    header: Sequence[str]
    rows: Sequence[Row]
    subsets: Sequence[Subset]
    caption: str
    stretch: Sequence[int] = (0,)


class TableView(ErrorView):
    title: str

    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state, pane)
        self._subsets: Sequence[Subset] = ()
        self.table = Table(self.title, sortable=True)
        self.table.chosen.connect(self._list)
        self.caption = Note()
        self.card = Card(self.title, grow(self.table), self.caption)
        self.setLayout(column(self.card))

    def work(self, run: Run) -> Callable[[Progress], Breakdown]:
        """What makes the table on a worker. A view that has controls reads them here."""
        return partial(self.breakdown, run, self.state.task)

    def breakdown(self, run: Run, task: str, progress: Progress) -> Breakdown:
        raise NotImplementedError

    def say(self, message: str) -> None:
        self.table.clear()
        self.caption.setText(message)

    def show_run(self, run: Run) -> None:
        self.compute("Counting errors", self.work(run), self._show)

    def _show(self, found: Breakdown) -> None:
        self._subsets = found.subsets
        self.caption.setText(found.caption)
        self.table.show_rows(found.header, found.rows, found.stretch)
        if found.rows:
            self.table.selectRow(0)
        else:
            self.pane.clear()

    def _list(self, number: int) -> None:
        self.pane.show_subset(self._subsets[number])


class PairsView(TableView):
    title = "Most confused pairs"

    def breakdown(self, run: Run, task: str, progress: Progress) -> Breakdown:
        evaluation = scored(run, task)
        mistakes, support = Confusion.of(evaluation).mistakes(), evaluation.by_class.support
        shown = mistakes[:_MOST_PAIRS]
        rows = [
            (
                *(class_cell(evaluation.corpus, class_id) for class_id in cell),
                count_cell(count),
                count_cell(support[cell[0]]),
            )
            for cell, count in shown
        ]
        caption = (
            f"{len(shown):,} of {len(mistakes):,} confused pairs are listed. The column “of” counts the "
            "documents of the true class."
        )
        subsets = [cell_subset(run, evaluation, cell) for cell, _ in shown]
        header = ("true class", "predicted as", "errors", "of")
        return Breakdown(header, rows, subsets, caption if shown else "This run made no errors.", (0, 1))


class ClassesView(TableView):
    title = "Scores by class"

    def breakdown(self, run: Run, task: str, progress: Progress) -> Breakdown:
        evaluation = scored(run, task)
        scores = evaluation.by_class
        class_ids = sorted(np.flatnonzero(scores.present).tolist(), key=lambda class_id: scores.f1[class_id])

        def errors(class_id: int) -> Array:
            return np.flatnonzero(evaluation.mistaken_about(class_id))

        counts = (
            {"missed": scores.missed, "extra": scores.extra} if facets_of(run) else {"size": scores.support}
        )
        columns = (scores.precision, scores.recall, scores.f1)
        rows = [
            (
                class_cell(evaluation.corpus, class_id),
                *(percent_cell(each[class_id]) for each in columns),
                *(count_cell(each[class_id]) for each in counts.values()),
            )
            for class_id in class_ids
        ]
        titles = {at: f"missed or wrongly called “{evaluation.corpus.classes[at]}”" for at in class_ids}
        subsets = [_subset(run, evaluation, title, partial(errors, at)) for at, title in titles.items()]
        caption = (
            "The weakest class is first. Precision is the share of the predictions of a class that are "
            "right. Recall is the share of its documents that the model found. F1 combines both. "
            f"Macro-F1, their mean over the classes, is {in_points(evaluation.macro_f1)}."
        )
        return Breakdown(("class", "precision", "recall", "F1", *counts), rows, subsets, caption)


class TogetherView(TableView):
    title = "Labels that go together"

    def breakdown(self, run: Run, task: str, progress: Progress) -> Breakdown:
        corpus = (evaluation := scored(run)).corpus
        pairs = together(evaluation, _MOST_PAIRS) if facets_of(run) else []

        def members(one: int, other: int) -> Array:
            return np.flatnonzero((corpus.in_class(one) & corpus.in_class(other))[evaluation.rows])

        rows, subsets = [], []
        for a, b, both, found in pairs:
            rows.append((class_cell(corpus, a), class_cell(corpus, b), count_cell(both), count_cell(found)))
            title = f"with “{corpus.classes[a]}” and “{corpus.classes[b]}”"
            subsets.append(_subset(run, evaluation, title, partial(members, a, b)))
        caption = (
            "“texts” counts the held-out texts that have both labels. “found” counts those to which the "
            "model gave both."
        )
        return Breakdown(("label", "with", "texts", "found"), rows, subsets, caption, (0, 1))


class FieldsView(TableView):
    title = "Scores by"

    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state, pane)
        self.field = Choice("Field").shrinkable(20)
        self.field.currentIndexChanged.connect(self.invalidate)
        self.card.header.insertWidget(1, self.field)

    def work(self, run: Run) -> Callable[[Progress], Breakdown]:
        self.field.fill((name, name) for name in slice_fields(run.corpus))
        field = self.field.currentData()
        return partial(self._breakdown, run, "" if field == TARGET_WORD else self.state.task, field)

    @staticmethod
    def _breakdown(run: Run, task: str, field: str, progress: Progress) -> Breakdown:
        evaluation = scored(run, task)
        rows, subsets = [], []
        for each in scores_by(evaluation, field, progress):
            rows.append((each.value, count_cell(len(each.members)), *score_cells(each.evaluation.main)))
            title = f"with {field.strip('()')} {each.value}"
            subsets.append(_subset(run, evaluation, title, each.members.copy))
        caption = (
            "A group is clearly weaker only if its whole interval is worse than those of the other groups."
        )
        return Breakdown(("value", "size", run.metric.title, "95% interval"), rows, subsets, caption)
