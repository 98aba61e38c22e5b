"""The base of every widget that computes something from the run in view."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import delayed
from workbench.gui.widgets.wording import with_controls

Result = TypeVar("Result")
STOPPED = "Cancelled. To draw this, train again or change a choice above."


class RunView(QWidget):
    """Calls `refresh` when the run has changed and the widget is in view. Training stops its work."""

    def __init__(self, state: AppState, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.state = state
        self._outdated = True
        self._keys: set[tuple[int, str]] = set()
        self._soon = delayed(self, 0, self._catch_up)
        state.run_changed.connect(self.invalidate)
        state.status_changed.connect(self._give_way)

    def refresh(self) -> None:
        """Show `state.run`, which may be None, calling `compute` for anything slow."""
        raise NotImplementedError

    def show_problem(self, message: str) -> None:
        """Say why there is nothing to show."""
        self.state.complain(message)

    def show_error(self, error: WorkbenchError) -> None:
        self.show_problem(with_controls(error))

    def invalidate(self) -> None:
        self._abandon()
        self._outdated = True
        self._soon.start()

    def compute(
        self, title: str, work: Callable[[Progress], Result], done: Callable[[Result], object], key: str = ""
    ) -> None:
        """Run `work` in the background, replacing this view's earlier work with the same key."""

        self._keys.add(job := (id(self), key))
        self.state.jobs.start(job, title, work, done, self.show_error, stopped=self.show_stopped)

    def show_stopped(self) -> None:
        """The user cancelled the work. A view with a place for messages says so there."""
        if type(self).show_problem is not RunView.show_problem:
            self.show_problem(STOPPED)

    def _abandon(self) -> None:
        keys, self._keys = self._keys, set()
        for key in keys:
            if self.state.jobs.running(key):
                self._outdated = True
                self.state.jobs.cancel(key)

    @property
    def _must_wait(self) -> bool:
        """A quick training will soon replace the run. During a costly one, the user goes on looking."""
        return self.state.training and not self.state.training_costly

    def _give_way(self) -> None:
        if self._must_wait:
            self._abandon()
        elif self._outdated and self.isVisible():
            self._soon.start()

    def _catch_up(self) -> None:
        if self._outdated and self.isVisible() and not (self._must_wait and self.state.run):
            self._outdated = False
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._soon.start()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._abandon()
