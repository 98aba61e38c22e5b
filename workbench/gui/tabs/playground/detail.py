"""A small plot beside the plane: the losses, the hidden units and so on."""

from functools import partial
from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent

from workbench.engine.teaching.playground.training import Setup
from workbench.gui.tabs.playground.latest import LatestJob
from workbench.gui.tabs.playground.state import PlaygroundState
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Choice, delayed
from workbench.plots.playground.views import VIEWS

# A view that trains many models waits for a pause in a drag; the others leave most of the time to the plane.
_SLOW_PAUSE_MS, _QUICK_PAUSE_MS = 250, 90


class Detail(PlotCard):
    def __init__(self, state: PlaygroundState, index: int) -> None:
        super().__init__("", VIEWS[state.views[index]].figure(), compact=True)
        self.setObjectName(f"playground-detail:{index}")
        self.export_button.setAccessibleName("Export this plot")
        self._state, self._index = state, index
        self.picked.connect(self._adopt_setup)
        self._shown: tuple[object, ...] = ()
        self.painter = LatestJob(state.app.jobs, "Drawing in the playground", self._say, self)
        self.choice = Choice("Plot", [(view.title, view.name) for view in VIEWS])
        self.choice.currentIndexChanged.connect(lambda: state.set_view(index, self.choice.currentData()))
        self.heading.hide()
        self._header.insertWidget(0, self.choice)
        self._soon = delayed(self, _QUICK_PAUSE_MS, self._compute)
        state.side_changed.connect(self._follow)
        state.choices_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._soon.stop()
        self.painter.cancel()
        self._shown = ()

    def _follow(self) -> None:
        state, view = self._state, VIEWS[self._state.views[self._index]]
        training = state.trainings[0]
        wanted = (
            view,
            training,
            state.problems[0],
            state.step if view.stepwise else None,
            view.pointwise and state.focus,
        )
        if not self.isVisible() or wanted == self._shown:
            return
        if self._shown[:1] != (view,):
            self.choice.show_value(view.name)
            self.use_figure(view.figure)
            self.painter.cancel()
            self._say("Working…")
        self._shown = wanted
        if not view.stepwise or training is None:
            self.painter.cancel()
            self.set_stale(True)
            self._soon.start(_SLOW_PAUSE_MS)
        elif not self._soon.isActive():
            self._soon.start(_QUICK_PAUSE_MS)

    def _compute(self) -> None:
        state, view = self._state, VIEWS[self._state.views[self._index]]
        if training := state.trainings[0]:
            compute = view.about(min(state.focus or 0, len(training.points) - 1))
            self.painter.request(partial(compute, training, training.clamp(state.step)), self._draw)
        else:
            self._say("There is no model to show." if state.problems[0] else "Working…")

    def _draw(self, data: Any) -> None:
        self.set_stale(False)
        self.show_data(data)

    def _say(self, message: str) -> None:
        self.set_stale(False)
        self.show_message(message)

    def _adopt_setup(self, setup: Setup) -> None:
        if not self.stale:
            self._state.set_setup(0, setup)
