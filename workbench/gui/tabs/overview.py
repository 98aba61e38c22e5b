"""The scores, and the three plots that say most about a run."""

from dataclasses import replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from workbench.engine.explanation.ranking import Weight
from workbench.engine.explanation.weight_tables import rows_with
from workbench.engine.runs.project import RunRecord
from workbench.gui.panels.scores import ScoreTiles
from workbench.gui.state.app_state import AppState
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.views.plot_controls import RANKS, SIDES, ViewChoice, choice, follow_cost
from workbench.gui.views.plot_feed import CurveFeed, PlotFeed
from workbench.gui.views.point_card import PointCard
from workbench.gui.widgets.layouts import ScrollPage
from workbench.gui.widgets.text_size import follow_font, scaled
from workbench.plots.canvas.chart import Chart, ChartFigure
from workbench.plots.canvas.choices import Choices
from workbench.plots.kinds.boundary import BOUNDARY
from workbench.plots.kinds.boundary_figure import BoundaryFigure
from workbench.plots.kinds.epochs import EPOCHS, LOSS
from workbench.plots.kinds.learning_curve import LEARNING_CURVE
from workbench.plots.kinds.weights import WEIGHTS, Bars, WeightsFigure

MOST_BARS = 12
# With less room, as under larger text, the page scrolls and the plots stay legible.
LEAST_HEIGHT = 400
# With less room than this, no weight bar would be in view, so the weights go above the other plots.
_HEIGHT_FOR_BOTH_ROWS = 330


class _ScoreFigure(ChartFigure):
    """Only a chart's first panel, for which there is room, and a network's loss."""

    def set_data(self, data: Chart | None) -> None:
        super().set_data(
            data
            and replace(data, panels=[data.panels[0], *(each for each in data.panels if each.y_name == LOSS)])
        )


class _FittedBars(WeightsFigure):
    """Shows as many of each class's bars as its card has room for."""

    _whole: Bars | None = None

    def set_data(self, data: Bars | None) -> None:
        self._whole = data
        super().set_data(data)

    def fit(self, height: int) -> None:
        if self._whole is None:
            return
        count = max(3, self.bars_within(height))
        classes = [replace(each, weights=each.weights[:count]) for each in self._whole.classes]
        if classes != self.data.classes:
            super().set_data(replace(self._whole, classes=classes))


class OverviewTab(ScrollPage):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        kinds = (("by training size", LEARNING_CURVE), ("by epoch", EPOCHS))
        self._by = choice("Curve", kinds, lambda: self.curve.set_kind(self._by.currentData()))
        self._view = ViewChoice()
        self._side = choice("Side", SIDES[:2], lambda: self.weights.invalidate())
        self._rank = choice("Rank", RANKS[:2], lambda: self.weights.invalidate())
        self._bars = _FittedBars()
        cards = (
            PlotCard("Learning curve", _ScoreFigure(), compact=True),
            PlotCard("Decision boundary", BoundaryFigure(), compact=True),
            PlotCard("Top weights per class", self._bars, compact=True),
        )
        cards[0].add_controls(self._by)
        cards[1].add_controls(self._view)
        cards[2].add_controls(self._side, self._rank)
        self.curve = CurveFeed(state, cards[0], LEARNING_CURVE, Choices, self._pinned)
        self.boundary = PlotFeed(state, cards[1], BOUNDARY, self._boundary_choices)
        self.weights = PlotFeed(state, cards[2], WEIGHTS, self._weights_choices)
        self._view.currentIndexChanged.connect(self.boundary.invalidate)
        follow_cost(self._by, state)
        self.point = PointCard(self.boundary)
        self.point.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.weights.picked.connect(self._list_uses)
        cards[2].room_changed.connect(self._bars.fit)
        self.setWidget(page := QWidget())
        follow_font(page, lambda: page.setMinimumSize(1, scaled(LEAST_HEIGHT)))
        grid = self._grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        grid.addWidget(ScoreTiles(state), 0, 0, 1, 2)
        self._arrange(weights_first=False)

    def _arrange(self, weights_first: bool) -> None:
        self._weights_first, grid = weights_first, self._grid
        plots, weights = (2, 1) if weights_first else (1, 2)
        for part, at in ((self.curve, 0), (self.point, 0), (self.boundary, 1)):
            grid.removeWidget(part)
            grid.addWidget(part, plots, at)
            grid.setColumnStretch(at, 1)
        grid.removeWidget(self.weights)
        grid.addWidget(self.weights, weights, 0, 1, 2)
        grid.setRowStretch(plots, 8)
        grid.setRowStretch(weights, 5)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (low := self.height() < scaled(_HEIGHT_FOR_BOTH_ROWS)) != self._weights_first:
            self._arrange(low)

    def _pinned(self) -> list[RunRecord]:
        pinned, run = self.state.project and self.state.project.pinned, self.state.run
        return [pinned] if pinned and run and run.corpus.ids is pinned.run.corpus.ids else []

    def _boundary_choices(self) -> Choices:
        self._view.follow(self.state.run)
        return Choices(view=self._view.currentData())

    def _weights_choices(self) -> Choices:
        phrases = self.state.run is not None and "phrases" in self.state.run.learner.shows
        self.weights.card.heading.setText(
            "Strongest phrases per class" if phrases else "Top weights per class"
        )
        self._rank.setHidden(phrases)
        return Choices(side=self._side.currentData(), rank=self._rank.currentData(), top=MOST_BARS)

    def _list_uses(self, weight: Weight) -> None:
        run, task = self.weights.shown, self.state.task
        if run:
            self.weights.compute(
                "Finding the feature's uses",
                lambda progress: rows_with(run, task, weight.feature, progress),
                lambda rows: self.state.show_documents(rows, f"With {weight.feature}", run.corpus),
                key="uses",
            )
