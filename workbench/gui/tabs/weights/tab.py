"""What the model learnt: its strongest weights as bars, all of them as a table, or its rules."""

from PySide6.QtWidgets import QLineEdit, QSpinBox, QStackedWidget, QWidget

from workbench.engine.teaching.hand_weights import can_set_by_hand
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.weights.by_hand import WeightsByHand
from workbench.gui.tabs.weights.feature_card import FeatureCard
from workbench.gui.tabs.weights.tables import NeighboursTable, RulesTable, WeightsTable
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.views.plot_controls import RANKS, SIDES, choice, class_items
from workbench.gui.views.plot_feed import PlotFeed
from workbench.gui.widgets.basic import delayed
from workbench.gui.widgets.layouts import column, row
from workbench.gui.widgets.text_size import fix_width
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.heat_map import HeatMapFigure
from workbench.plots.kinds.transitions import TRANSITIONS
from workbench.plots.kinds.weights import WEIGHTS, WeightsFigure

_BY_HAND = 5


class WeightsTab(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        card = PlotCard("Top weights", WeightsFigure())
        self.bars = PlotFeed(state, card, WEIGHTS, self._choices)
        self.table, self.rules = WeightsTable(state, self._choices), RulesTable(state, self._choices)
        self.feature = FeatureCard(state)
        fix_width(self.feature, 300)
        self._pages = QStackedWidget()
        self.transitions = PlotFeed(state, PlotCard("Transitions", HeatMapFigure()), TRANSITIONS)
        self.neighbours = NeighboursTable(state, self._choices)
        self.by_hand = WeightsByHand(state)
        for page in (self.bars, self.table, self.rules, self.transitions, self.neighbours, self.by_hand):
            self._pages.addWidget(page)
        self._view = choice("Show", (), self._turn_page)
        self._label = choice("Class", (), self._invalidate).shrinkable(14)
        self._template = choice("Template", (), self._invalidate).shrinkable(14)
        self._search = QLineEdit(placeholderText="Search the features", clearButtonEnabled=True)
        self._search.setObjectName("plot:search")
        self._search.setAccessibleName("Search the features")
        typing = delayed(self, 200, self._invalidate)
        self._search.textChanged.connect(lambda *_: typing.start())
        self._side = choice("Side", SIDES, self.bars.invalidate)
        self._rank = choice("Rank", RANKS, self.bars.invalidate)
        self._top = QSpinBox(minimum=1, maximum=100, value=15, prefix="top ")
        self._top.setAccessibleName("How many")
        self._top.valueChanged.connect(self.bars.invalidate)
        card.add_controls(self._side, self._rank, self._top)
        filters = row(self._view, self._label, self._template, self._search, spacing=6)
        self.setLayout(row(column(filters, self._pages), self.feature, spacing=6))
        self.bars.picked.connect(lambda weight: self.feature.show_feature(weight.feature))
        for page in (self.table, self.rules):
            page.chosen.connect(self.feature.show_feature)
        state.run_changed.connect(self._follow_run)
        state.project_changed.connect(self._search.clear)
        self._follow_run()

    def _follow_run(self) -> None:
        run = self.state.run
        phrases = run is not None and "phrases" in run.learner.shows
        views = [("Bars", 0)] if phrases else [("Bars", 0), ("Table", 1)]
        self.bars.card.hint = (
            "" if phrases else "Click a bar to see texts with its feature, or to train without that feature."
        )
        self.bars.card.heading.setText("Strongest phrases" if phrases else "Top weights")
        self._search.setPlaceholderText(f"Search the {'phrases' if phrases else 'features'}")
        for control in (self._view, self._template, self._rank):
            control.setHidden(phrases)
        if run and "rules" in run.learner.shows:
            views.append(("Rules", 2))
        if run and run.learner.tags_sentences and not phrases:
            views.append(("Transitions", 3))
        if run and "word vectors" in run.learner.shows:
            views.append(("Neighbours", 4))
        if run and can_set_by_hand(run):
            views.append(("By hand", _BY_HAND))
        self._view.fill(views)
        self._label.fill([("all classes", ""), *class_items(run, self.state.task)])
        names = [each.name for each in run.recipe.features.templates] if run else []
        self._template.fill([("all templates", ""), *((name, name) for name in names)])
        self._turn_page()

    def _turn_page(self) -> None:
        page = self._view.currentData()
        self._pages.setCurrentIndex(page)
        for control in (self._label, self._template):
            control.setEnabled(page < 3)
        self._search.setEnabled(page not in (3, _BY_HAND))
        if page == _BY_HAND:
            self.feature.hide()

    def _invalidate(self) -> None:
        for page in (self.bars, self.table, self.rules, self.neighbours):
            page.invalidate()

    def _choices(self) -> Choices:
        return Choices(
            word=self.state.task,
            classes=(self._label.currentData(),),
            template=self._template.currentData(),
            search=self._search.text(),
            side=self._side.currentData(),
            rank=self._rank.currentData(),
            top=self._top.value(),
        )
