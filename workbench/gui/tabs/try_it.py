"""The Try it tab: the run's model on whatever is typed."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QTabBar

from workbench.engine.explanation.live_prediction import field_values_of
from workbench.engine.model.model import Model
from workbench.gui.state.app_state import AppState
from workbench.gui.views.live_prediction import LivePrediction
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import button
from workbench.gui.widgets.layouts import column


class TryItTab(RunView):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.prediction = LivePrediction(state.jobs)
        self._examples_shown = 0
        self.example = button(
            "Show an example", self._show_example, "link", "Copy a document of the corpus into the box."
        )
        self.prediction.input_card.header.addWidget(self.example)
        self.setLayout(column(self.prediction))
        self._fresh = True
        state.project_changed.connect(self._start_afresh)

    def showEvent(self, event: QShowEvent) -> None:
        """Typing goes to the text, unless the arrow keys are walking along the tabs."""
        super().showEvent(event)
        if not event.spontaneous() and not isinstance(QApplication.focusWidget(), QTabBar):
            self.prediction.text.setFocus()

    def refresh(self) -> None:
        run = self.state.run
        self.example.setEnabled(run is not None)
        self.show_problem("Getting the model ready…" if run else "Train a model to try it here.")
        if run:
            self.compute("Training the model", run.model, partial(self._take_model, run.corpus.palette))

    def _take_model(self, palette: Sequence[str], model: Model) -> None:
        self.prediction.set_model(model, palette)
        if self._fresh and not self.prediction.text.toPlainText():
            self._show_example()
            self.prediction.text.replaceable = True
        self._fresh = False

    def show_problem(self, message: str) -> None:
        self.prediction.set_model(None, waiting=message)

    def _start_afresh(self) -> None:
        self.prediction.show_document("")
        self._fresh = True

    def _show_example(self) -> None:
        """Of the chosen word; a dev document if there is one, since the model has not learnt from those."""
        if run := self.state.run:
            parts = (run.split.dev, run.split.train)
            of_word = (part[run.corpus.in_task(self.state.task, part)] for part in parts)
            # A model of a codebook may have no labelled text at all.
            rows = next(filter(len, (*of_word, run.split.train)), run.split.visible(len(run.corpus)))
            if run.corpus.has_sequences:
                # Most tokens have the commonest label, and say little about the model.
                labels = run.corpus.y[rows]
                rows = rare if len(rare := rows[labels != np.bincount(labels.clip(0)).argmax()]) else rows
            self._examples_shown += 1
            # A prime stride wanders through a corpus that is sorted by class.
            row, corpus = int(rows[self._examples_shown * 7919 % len(rows)]), run.corpus
            self.prediction.show_document(corpus.texts[row], corpus.target(row), field_values_of(corpus, row))
