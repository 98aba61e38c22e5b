"""A model on its own: its weights, a text to try, and the labels of dropped files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabBar, QWidget

from workbench.engine.model.file import load_model
from workbench.engine.model.model import Model
from workbench.engine.workflows.predict import unlabelled
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.shell.exporting import Exports
from workbench.gui.shell.labelled_texts import LabelledTexts
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import remember_file
from workbench.gui.views.live_prediction import LivePrediction
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import Card, Choice, ElidedLabel, button, column, having, row
from workbench.plots.canvas.choices import Choices
from workbench.plots.kinds.weights import WeightsFigure, model_bars

_TOP = 20
_MANY_CLASSES, _TOP_OF_MANY = 4, 8


class ModelPage(QWidget):
    opened = Signal()
    closed = Signal()

    def __init__(self, state: AppState, commands: Actions, exports: Exports) -> None:
        super().__init__()
        self.setObjectName("model-page")
        self._state, self._jobs, self._exports = state, state.jobs, exports
        self.model: Model | None = None
        self._classes: Sequence[str] = ()
        self._title, self._about = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self._recipe = ElidedLabel(role="muted")
        self._word = Choice("Target word").shrinkable(12)
        self._search = QLineEdit(placeholderText="Search features", clearButtonEnabled=True)
        having(self._search, maximumWidth=220, accessibleName="Search features")
        self.weights = PlotCard("Top weights", WeightsFigure())
        self.weights.add_control(self._word)
        self.weights.add_control(self._search)
        self._word.currentIndexChanged.connect(self._draw_weights)
        self._search.textEdited.connect(self._draw_weights)
        self.prediction = LivePrediction(self._jobs)
        self.labelled = LabelledTexts(state, commands, exports)
        self._lay_out()

    def _lay_out(self) -> None:
        self.tabs = having(QTabBar(drawBase=False, expanding=False), accessibleName="Model views")
        self._views = QStackedWidget()
        for title, view in {
            "Weights": self.weights,
            "Try it": self.prediction,
            "Label texts": self.labelled,
        }.items():
            self.tabs.addTab(title)
            self._views.addWidget(view)
        self.tabs.currentChanged.connect(self._views.setCurrentIndex)
        close = button("Close the model", self.closed.emit, help="Go back to the corpus and its runs.")
        close.setObjectName("close-model")
        choose = button("Label texts…", self._choose_files, "primary", "Or drop files on the window.")
        heading = row(column(self._title, self._recipe, self._about, spacing=0), choose, close)
        heading.setStretch(0, 1)
        card = Card()
        card.body.addLayout(heading)
        self.setLayout(column(card, row(self.tabs, None), self._views))

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._state.notify(topic="labelling")

    def open_model(self, path: str, texts: Sequence[str] = ()) -> None:
        """Show a model's file, and label any files that came with it."""

        def loaded(model: Model) -> None:
            remember_file(str(Path(path).absolute()))
            self._show(model, Path(path).name, model.classes)
            if texts:
                self.label_files(texts)

        self._jobs.start("open", "Opening the model", partial(load_model, path), loaded)

    def open_run(self) -> None:
        """Show the model of the run in view, and label the corpus's unlabelled documents."""
        record, corpus = self._state.record, self._state.corpus
        assert record is not None and corpus is not None
        documents = unlabelled(corpus, self._state.visible_rows())

        def fitted(model: Model) -> None:
            self._show(model, f"{corpus.name}, run {record.number}", record.run.corpus.palette)
            self.tabs.setCurrentIndex(self._views.indexOf(self.labelled))
            if len(corpus.labelled) < len(corpus):
                self.labelled.label(corpus.name, documents)

        self._jobs.start("open", "Fitting the model", record.run.model, fitted)

    def _show(self, model: Model, name: str, classes: Sequence[str]) -> None:
        self.model, self._classes = model, classes
        features = sum(task.space.size for task in model.tasks.values())
        self._title.setText(name)
        self._about.setText(
            f"{len(model.classes):,} classes and {features:,} features, learnt from {model.learnt_from}."
        )
        self._recipe.setText(f"{model.recipe.describe()}.")
        self._word.fill((word, word) for word in model.tasks)
        self._word.setVisible(len(model.tasks) > 1)
        self._search.clear()
        self.prediction.set_model(model, classes)
        self.labelled.set_model(model, classes)
        self.weights.show_message("Ranking the weights…")
        self._draw_weights()
        self.tabs.setCurrentIndex(0)
        for topic in ("error", "note"):
            self._state.notify(topic=topic)
        self.opened.emit()

    def _draw_weights(self) -> None:
        if (model := self.model) is None:
            return
        word = self._word.currentData()
        top = _TOP if len(model.tasks[word].classes) <= _MANY_CLASSES else _TOP_OF_MANY
        choices = Choices(word=word, top=top, search=self._search.text())
        self._jobs.start(
            (id(self), "weights"),
            "Ranking the weights",
            partial(model_bars, model, choices, palette=self._classes),
            self.weights.show_data,
            lambda error: self.weights.show_message(str(error)),
            stopped=lambda: self.weights.show_message("Cancelled. Search, or open the model again."),
        )

    def _choose_files(self) -> None:
        if paths := ask_files(self, "Choose texts to label"):
            self.label_files(paths)

    def label_files(self, paths: Sequence[str]) -> None:
        self.tabs.setCurrentIndex(self._views.indexOf(self.labelled))
        self.labelled.label_files(paths)

    def export_weights(self) -> None:
        if (model := self.model) is not None:
            self._exports.weights_of(self._title.text(), lambda _: model)
