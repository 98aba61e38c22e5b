"""Curves by training size, epoch and option; the regularisation path; the optimisers' race."""

from PySide6.QtWidgets import QWidget

from workbench.engine.comparison.curves import numeric_options
from workbench.engine.model.metrics import LOG_LOSS
from workbench.engine.runs.project import RunRecord
from workbench.gui.state.app_state import AppState
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.views.plot_controls import TickList, choice, class_items, follow_cost
from workbench.gui.views.plot_feed import CurveFeed
from workbench.gui.widgets.layouts import column
from workbench.plots.canvas.chart import WideChartFigure
from workbench.plots.canvas.choices import Choices
from workbench.plots.kinds.epochs import EPOCHS
from workbench.plots.kinds.labelling import LABELLING
from workbench.plots.kinds.learning_curve import LEARNING_CURVE
from workbench.plots.kinds.optimisers import OPTIMISERS
from workbench.plots.kinds.option_curve import OPTION_CURVE, Setting
from workbench.plots.kinds.weight_path import WEIGHT_PATH

_KINDS = (
    ("by training size", LEARNING_CURVE),
    ("by epoch", EPOCHS),
    ("by an option", OPTION_CURVE),
    ("regularisation path", WEIGHT_PATH),
    ("optimisers", OPTIMISERS),
    ("useful or random labels", LABELLING),
)


class CurvesTab(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self._pinned: RunRecord | None = None
        card = PlotCard("Curves", WideChartFigure())
        self._runs = TickList("Add other runs", "Draw other runs' curves too.")
        self.feed = CurveFeed(state, card, LEARNING_CURVE, self._choices, self._runs.ticked)
        self._kind = choice("Curve", _KINDS, self._change_kind)
        self._vary = choice("Option", (), self.feed.invalidate)
        self._label = choice("Class", (), self.feed.invalidate).shrinkable(16)
        self._metric = choice("Measure", [("main score", "auto")], self.feed.invalidate)
        card.add_controls(self._kind, self._vary, self._label, self._metric, self._runs)
        self.setLayout(column(self.feed))
        self.feed.picked.connect(self._adopt)
        self._runs.changed.connect(self.feed.follow_others)
        state.runs_changed.connect(self._list_runs)
        state.run_changed.connect(self._list_runs)
        self._list_runs()
        self._change_kind()
        follow_cost(self._kind, state)

    def _change_kind(self) -> None:
        kind = self._kind.currentData()
        options = {self._vary: "vary", self._label: "classes", self._metric: "metric", self._runs: "metric"}
        for control, name in options.items():
            control.setVisible(name in kind.reads)
        self.feed.card.hint = "Click a point to train with that value." if kind is OPTION_CURVE else ""
        self.feed.set_kind(kind)

    def _list_runs(self) -> None:
        project = self.state.project
        records, pinned = (project.records, project.pinned) if project else ([], None)
        ticked = self._runs.ticked()
        if pinned is not self._pinned:
            ticked = [*ticked, pinned]
        self._pinned = pinned
        self._runs.fill(((f"run {each.number}: {each.title}", each) for each in reversed(records)), ticked)
        self._runs.setEnabled(len(records) > 1)
        self.feed.follow_others()

    def _choices(self) -> Choices:
        run = self.state.run
        self._vary.fill((name, name) for name in (numeric_options(run.recipe) if run else ()))
        if run:
            others = [each for each in run.scheme.metrics(run.corpus.classes) if each != run.metric]
            self._metric.fill(
                [(run.metric.title, "auto"), *((each.title, each.name) for each in (*others, LOG_LOSS))]
            )
        self._vary.setEnabled(self._vary.count() > 0)
        self._label.fill([("the default class", ""), *class_items(run, self.state.task)])
        return Choices(
            metric=self._metric.currentData(),
            vary=self._vary.currentData() or "",
            classes=(self._label.currentData(),),
        )

    def _adopt(self, setting: Setting) -> None:
        if run := self.feed.shown:
            self.state.change_recipe(lambda _: run.recipe.with_settings({setting.key: setting.value}))
