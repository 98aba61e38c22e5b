"""Keeping a card's plot in step with the run in view."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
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
        state.epoch_done.connect(self._epoch_done)
        state.runs_changed.connect(self.follow_others)

    def set_kind(self, kind: PlotKind) -> None:
        self.kind = kind
        self._watch()
        self.card.show_message("Drawing…")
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
        return self in state.epoch_watchers and state.jobs.running("train") and len(state.epochs) > 1

    def _draw_live(self) -> None:
        if self._drawing_live() and (project := self.state.project):
            self.invalidate()
            scheme = scheme_for(project.corpus, project.recipe.decision)
            # The list of measures is that of the run in view, which may have had another kind of label.
            with contextlib.suppress(WorkbenchError):
                metric = metric_of(self.choices().metric, scheme, project.corpus.classes)
                self.card.show_data(history_chart(self.state.epochs, metric))

    def _dim(self) -> None:
        super()._dim()
        if self._drawing_live() and self.shown is None:
            self.card.set_stale(False)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._watch()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._watch()
