"""Play, pause, step and scrub through training."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from workbench.gui.tabs.playground.state import PlaygroundState
from workbench.gui.widgets.basic import button
from workbench.gui.widgets.layouts import Card, row


class Transport(Card):
    def __init__(self, state: PlaygroundState) -> None:
        super().__init__()
        self._state = state
        self.play = button(
            "Pause", state.play_or_pause, "primary", "Watch the training, from this step or from the start."
        )
        self.play.setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 40)
        self.start = button("Rewind", partial(state.go_to, 0), help="Go back to the first step.")
        self.back = button("Back", partial(state.step_by, -1), help="Go back one step.")
        self.forward = button(
            "Step",
            partial(state.step_by, 1),
            help="Go forward one epoch (one pass over the points). The perceptron goes forward one point.",
        )
        self.mistake = button(
            "Next mistake", state.next_mistake, help="Go to the next point that the perceptron gets wrong."
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step of training")
        self.slider.valueChanged.connect(state.go_to)
        self._buttons = (self.play, self.start, self.back, self.forward, self.mistake)
        self.body.setContentsMargins(8, 1, 12, 5)
        self.body.addLayout(row(*self._buttons, self.slider, spacing=5))
        for signal in (state.side_changed, state.playing_changed, state.choices_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        state = self._state
        self.play.setText("Pause" if state.playing else "Play")
        self.mistake.setHidden(not state.traceable)
        # Until a model arrives the controls stay as they were, rather than blink.
        if state.trainings[0] or state.problems[0]:
            for control in (*self._buttons, self.slider):
                control.setEnabled(state.last_step > 0)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(state.last_step)
                self.slider.setValue(state.shown_step)
