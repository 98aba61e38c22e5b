"""ROC and precision-recall curves: what each threshold would gain and cost."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import compact
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.thresholds import Sweep, class_sweeps
from workbench.engine.runs.facets import facet
from workbench.engine.runs.held_out import scored
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import Figure, FigureTable, Hit, PickedDocuments
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.marks import Key
from workbench.plots.canvas.style import class_colour, class_symbol
from workbench.plots.canvas.text import one_line
from workbench.plots.kinds.class_choice import chosen_class_ids

_MOST_CURVES = 5
_MOST_POINTS = 600


@dataclass(frozen=True, eq=False)
class Tradeoffs:
    evaluation: Evaluation
    scored_on: str
    # By index in `corpus.classes`.
    sweeps: dict[int, Sweep]
    # Whether these are only the weakest of many classes.
    weakest: bool


def tradeoffs(run: Run, choices: Choices, progress: Progress) -> Tradeoffs:
    """Curves for the classes named. By default, for the rarer of two classes, or the weakest of many."""
    run = facet(run, choices.label, progress)
    evaluation = scored(run, task_of(run, choices))
    scores, class_ids = evaluation.by_class, chosen_class_ids(run.corpus, choices)
    present = np.flatnonzero(scores.support)
    weakest = not len(class_ids) and len(present) > _MOST_CURVES
    if not len(class_ids) and len(present) == 2:
        class_ids = present[[int(scores.support[present[1]] <= scores.support[present[0]])]]
    elif not len(class_ids):
        class_ids = np.sort(present[np.argsort(scores.f1[present], kind="stable")[:_MOST_CURVES]])
    sweeps = class_sweeps(evaluation, class_ids)
    if not sweeps:
        raise WorkbenchError(
            "A curve needs held-out documents both in a class and outside it. Choose another class, or "
            "use cross-validation."
        )
    return Tradeoffs(evaluation, run.scored_on, sweeps, weakest)


class _TradeoffFigure(Figure):
    data: Tradeoffs
    usual_size = (620, 560)
    axis_titles: ClassVar[tuple[str, str]]
    reading: ClassVar[str]

    def coordinates(self, sweep: Sweep) -> tuple[Array, Array]:
        raise NotImplementedError

    def summary(self, sweep: Sweep) -> str:
        raise NotImplementedError

    def chance(self) -> tuple[float, float] | None:
        """The heights at which the line of a model that guesses begins and ends."""
        raise NotImplementedError

    def draw(self) -> None:
        plot = self.axes(*(f"{title} (%)" for title in self.axis_titles))
        plot.vb.setRange(xRange=(0, 100), yRange=(0, 100), padding=0.03)
        keys = [self._draw_class(plot, class_id, sweep) for class_id, sweep in self.data.sweeps.items()]
        if ends := self.chance():
            self.line(plot, (0, 100), ends, self.theme.faint, 1, dashed=True)
            keys.append(Key("guessing", self.theme.faint, dashed=True))
        self.legend(keys)

    def _draw_class(self, plot: Any, class_id: int, sweep: Sweep) -> Key:
        evaluation = self.data.evaluation
        name, style = evaluation.corpus.classes[class_id], evaluation.corpus.styles[class_id]
        colour = class_colour(style)
        x, y = (100 * each for each in self.coordinates(sweep))
        # Points are kept at even distances along the curve, so that its corners survive.
        along = np.concatenate([[0], np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))])
        kept = np.unique(along.searchsorted(np.linspace(0, along[-1], _MOST_POINTS)))
        kept = np.arange(len(x)) if len(x) <= _MOST_POINTS else kept
        self.line(plot, x[kept], y[kept], colour)
        now = Sweep.as_decided(evaluation, class_id)
        at = [100 * each[:1] for each in self.coordinates(now)]
        self.markers(plot, at[0], at[1], colour, class_symbol(style), 11)

        def words(of: Sweep, cut: int) -> str:
            return f"finds {of.hits[cut]:,} of {of.positives:,}, with {of.false_alarms[cut]:,} false alarms"

        def describe(index: int) -> Hit:
            return Hit(f"{name}\nabove {compact(sweep.thresholds[kept[index]])}, {words(sweep, kept[index])}")

        wrong = evaluation.rows[evaluation.mistaken_about(class_id)]
        errors = PickedDocuments(wrong, f"missed or wrongly called {name}")
        self.hover_points(plot, at[0], at[1], lambda _: Hit(f"{name}\nthis run {words(now, 0)}", errors))
        self.hover_points(plot, x[kept], y[kept], describe)
        return Key(f"{one_line(name, 18)} {self.summary(sweep)}", colour, class_symbol(style))

    def caption(self) -> str:
        which = f", for the {len(self.data.sweeps)} classes with the lowest F1" if self.data.weakest else ""
        return (
            f"A curve shows every possible threshold, on {len(self.data.evaluation):,} documents "
            f"({self.data.scored_on}){which}. {self.reading} A marker shows the threshold that this run "
            "uses."
        )

    def table(self) -> FigureTable:
        rows = (
            (self.data.evaluation.corpus.classes[class_id], *numbers)
            for class_id, sweep in self.data.sweeps.items()
            for numbers in np.column_stack([sweep.thresholds, *self.coordinates(sweep)]).tolist()
        )
        return ("class", "threshold", *self.axis_titles), rows


class RocFigure(_TradeoffFigure):
    axis_titles = ("false alarm rate", "recall")
    reading = "Top left is best. The legend gives the area under each curve."

    def coordinates(self, sweep: Sweep) -> tuple[Array, Array]:
        return sweep.false_alarm_rate, sweep.recall

    def summary(self, sweep: Sweep) -> str:
        return f"{sweep.area_under_roc:.3f}"

    def chance(self) -> tuple[float, float]:
        return 0, 100

    def title(self) -> str:
        return "ROC curve"


class PrecisionRecallFigure(_TradeoffFigure):
    axis_titles = ("recall", "precision")
    reading = "Top right is best. The legend gives the average precision."

    def coordinates(self, sweep: Sweep) -> tuple[Array, Array]:
        return sweep.recall, sweep.precision

    def summary(self, sweep: Sweep) -> str:
        return f"{sweep.average_precision:.3f}"

    def chance(self) -> tuple[float, float] | None:
        sweep, *others = self.data.sweeps.values()
        # Guessing is as precise as flagging everything, which is the last cut.
        share = 100 * sweep.precision[-1]
        return None if others else (share, share)

    def title(self) -> str:
        return "Precision and recall"


ROC = PlotKind(
    "roc",
    "Recall against false alarms at every threshold.",
    tradeoffs,
    RocFigure,
    ("word", "label", "classes"),
)
PRECISION_RECALL = PlotKind(
    "precision-recall",
    "Precision against recall at every threshold.",
    tradeoffs,
    PrecisionRecallFigure,
    ("word", "label", "classes"),
)
