"""Keeping a card's plot in step with the run in view."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.cost import CostlyJob, NotAsked, agree
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.project import RunRecord
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import delayed
from workbench.gui.widgets.layouts import column
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import PickedDocuments
from workbench.plots.canvas.kind import PlotKind
from workbench.plots.kinds.epochs import EPOCHS, history_chart
from workbench.plots.kinds.score_series import metric_of

LIVE_REDRAW_MS = 200
CURVE_JOB = "costly curve"


class PlotFeed(RunView):
    """Draws a plot of the run in view in a card. Call `invalidate` when a control changes `choices`."""

    # A click on anything but a set of documents.
    picked = Signal(object)

    def __init__(
        self, state: AppState, card: PlotCard, kind: PlotKind, choices: Callable[[], Choices] = Choices
    ) -> None:
        super().__init__(state)
        self.card, self.kind, self.choices = card, kind, choices
        # The run that is drawn; None while the plot on show waits to be replaced.
        self.shown: Run | None = None
        self.setLayout(column(card))
        card.figure.picked.connect(self._follow)
        state.status_changed.connect(self._dim)
        state.project_changed.connect(self._clear)

    def work(self, run: Run, choices: Choices) -> Callable[[Progress], Any]:
        return partial(self.kind.compute, run, choices)

    def refresh(self) -> None:
        run = self.state.run
        if run is None:
            self._clear()
            return
        if not self.card.has_plot:
            self.card.show_message("Drawing…")
        work = self.work(
            run, self.choices().with_values({"word": self.state.task, "label": self.state.label})
        )
        self.compute(self.card.heading.text(), work, partial(self.show_result, run))

    def show_result(self, run: Run, data: Any) -> None:
        self.shown = run
        self.card.show_data(data)
        self._dim()

    def show_problem(self, message: str) -> None:
        self.card.show_message(message)

    def invalidate(self) -> None:
        self.shown = None
        self._dim()
        super().invalidate()

    def _clear(self) -> None:
        self.card.show_message("This is drawn once a model is trained.")

    def _dim(self) -> None:
        self.card.set_stale(self.state.dimmed or self.shown is None)

    def _follow(self, payload: object) -> None:
        if self.shown is None:
            return
        if isinstance(payload, PickedDocuments):
            self.state.show_documents(payload.rows, payload.title, self.shown.corpus)
        else:
            self.picked.emit(payload)


def _name(other: RunRecord, run: Run) -> str:
    learner, name = other.run.recipe.learner.name, f"run {other.number}"
    return name if learner == run.recipe.learner.name else f"{learner} ({name})"


class CurveFeed(PlotFeed):
    """Lays other runs over its curve, and draws epochs as they are trained."""

    def __init__(
        self,
        state: AppState,
        card: PlotCard,
        kind: PlotKind,
        choices: Callable[[], Choices],
        others: Callable[[], list[RunRecord]],
    ) -> None:
        super().__init__(state, card, kind, choices)
        self._others, self._overlaid = others, list[RunRecord]()
        self._live = delayed(self, LIVE_REDRAW_MS, self._draw_live)
        self._unasked: tuple[CostlyJob, Run] | None = None
        card.offer.clicked.connect(self._ask)
        state.epoch_done.connect(self._epoch_done)
        state.runs_changed.connect(self.follow_others)
        self._busy = False, False
        state.jobs.changed.connect(self._follow_jobs)
        state.project_changed.connect(partial(state.jobs.cancel, CURVE_JOB))

    def set_kind(self, kind: PlotKind) -> None:
        self.kind = kind
        self._watch()
        self.card.show_message("Drawing…")
        self.invalidate()

    def show_error(self, error: WorkbenchError) -> None:
        super().show_error(error)
        if isinstance(error, NotAsked) and self.state.run:
            self._unasked = error.job, self.state.run
            self.card.offer.show()

    def _ask(self) -> None:
        """The curve is a job of its own, which goes on when the view is hidden. The engine remembers it."""
        if self._unasked is None:
            return
        job, run = self._unasked
        chosen = {"word": self.state.task, "label": self.state.label}
        work = self.work(run, replace(self.choices().with_values(chosen), consent=agree))

        def start() -> None:
            self.state.jobs.start(CURVE_JOB, "Drawing the curve", work, lambda _: None)

        self.state.consent_wanted.emit(
            job, "Workbench must train one model for each point of the curve.", start
        )

    def refresh(self) -> None:
        if self._drawing_live():
            self._draw_live()
        elif self.state.training_costly and self.kind is EPOCHS:
            self.card.show_message("The loss and the held-out score will be drawn here as it trains.")
        elif self.state.jobs.running(CURVE_JOB) and self.kind is not EPOCHS:
            self.card.show_message("Training the models for a curve…")
        else:
            super().refresh()

    def _follow_jobs(self) -> None:
        busy = self.state.training_costly, self.state.jobs.running(CURVE_JOB)
        if busy != self._busy:
            self._busy = busy
            self.invalidate()

    def _wanted(self) -> list[RunRecord]:
        return [record for record in self._others() if record is not self.state.record]

    def follow_others(self) -> None:
        if self._wanted() != self._overlaid:
            self.invalidate()

    def work(self, run: Run, choices: Choices) -> Callable[[Progress], Any]:
        self._overlaid = self._wanted()
        if "metric" not in self.kind.reads:
            return super().work(run, choices)
        compute: Any = self.kind.compute
        others = [(_name(each, run), each.run) for each in self._overlaid]
        return partial(compute, run, choices, others=others)

    def _watch(self) -> None:
        watchers = self.state.epoch_watchers
        (watchers.add if self.kind is EPOCHS and self.isVisible() else watchers.discard)(self)

    def _epoch_done(self) -> None:
        if not self._live.isActive():
            self._live.start()

    def _drawing_live(self) -> bool:
        state = self.state
        enough = len(state.epochs) > (0 if state.training_costly else 1)
        return self in state.epoch_watchers and state.training and enough

    def _draw_live(self) -> None:
        if self._drawing_live() and self.state.in_training:
            if not self.state.training_costly:
                self.invalidate()
            corpus, recipe = self.state.in_training[0].corpus, self.state.in_training[1]
            scheme = scheme_for(corpus, recipe.decision)
            # The list of measures is that of the run in view, which may have had another kind of label.
            with contextlib.suppress(WorkbenchError):
                metric = metric_of(self.choices().metric, scheme, corpus.classes)
                self.card.show_data(history_chart(self.state.epochs, metric, costly=recipe.learner.costly))
            self._dim()

    def _dim(self) -> None:
        super()._dim()
        waiting = self.state.training_costly and self.kind is EPOCHS
        if (self._drawing_live() or waiting) and self.shown is None:
            self.card.set_stale(False)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._watch()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._watch()
