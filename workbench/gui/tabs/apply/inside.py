"""A model's weights, and a text to try on it. It needs no corpus, so it serves a model from a file."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QStackedWidget

from workbench.engine.model.model import Model
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.views.live_prediction import LivePrediction
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Choice, ElidedLabel, having, tab_bar, tip
from workbench.gui.widgets.layouts import column, grow, row
from workbench.plots.canvas.choices import Choices
from workbench.plots.kinds.weights import WeightsFigure, model_bars

_TOP = 20
_MANY_CLASSES, _TOP_OF_MANY = 4, 8


class InsideTab(ApplyTab):
    needs_texts = False

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._model: Model | None = None
        self._recipe, self._word = ElidedLabel(role="muted"), Choice("Target word").shrinkable(12)
        self._search = QLineEdit(placeholderText="Search features", clearButtonEnabled=True)
        having(self._search, maximumWidth=220, accessibleName="Search features")
        self.weights, self.prediction = PlotCard("Top weights", WeightsFigure()), LivePrediction(state.jobs)
        self.weights.add_controls(self._word, self._search)
        self._word.currentIndexChanged.connect(self._draw_weights)
        self._search.textEdited.connect(self._draw_weights)
        views = QStackedWidget()
        views.addWidget(self.weights)
        views.addWidget(self.prediction)
        self.tabs = tab_bar("Model views", ("Weights", "Try it"), views.setCurrentIndex)
        self.lay_out(column(row(self.tabs, grow(self._recipe)), views))

    def refresh(self) -> None:
        if (model := self.applying.model) is None or model is self._model:
            return
        self._model = model
        self._recipe.setText(f"{model.recipe.learner.title}. It learned from {model.learnt_from}.")
        self._recipe.setToolTip(tip(model.recipe.describe()))
        self._word.fill((word, word) for word in dict.fromkeys([model.first_task, *model.tasks]))
        self._word.setVisible(len(model.tasks) > 1)
        self._search.clear()
        self.weights.heading.setText(
            "Strongest phrases" if "phrases" in model.learner.shows else "Top weights"
        )
        self.prediction.set_model(model, self.applying.palette)
        self.weights.show_message("Ranking the weights…")
        self._draw_weights()

    def _draw_weights(self) -> None:
        if (model := self._model) is None:
            return
        word = self._word.currentData()
        top = _TOP if len(model.tasks[word].classes) <= _MANY_CLASSES else _TOP_OF_MANY
        choices = Choices(word=word, top=top, search=self._search.text())
        self.state.jobs.start(
            (id(self), "weights"),
            "Ranking the weights",
            partial(model_bars, model, choices, palette=self.applying.palette),
            self.weights.show_data,
            lambda error: self.weights.show_message(str(error)),
            stopped=lambda: self.weights.show_message(
                "Cancelled. To see the weights, type in the search box or open the model again."
            ),
        )
