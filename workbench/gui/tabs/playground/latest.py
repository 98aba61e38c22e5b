"""Background work that is asked for many times a second, of which only the newest matters."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.gui.state.jobs import Jobs
from workbench.gui.widgets.basic import delayed

PATIENCE_MS = 700
CANCELLED = "Cancelled. Change a point or an option to try again."
WaitingJob = tuple[Callable[[Progress], Any], Callable[[Any], object]]


class LatestJob(QObject):
    """A quick job is left to finish before the newest request starts, so that a drag cannot starve it.

    A slow job is cancelled by a newer request at once. Only slow jobs appear in the status bar.
    """

    def __init__(self, jobs: Jobs, title: str, failed: Callable[[str], object], parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._title, self._failed = jobs, title, failed
        self._key = ("playground", id(self))
        self._waiting: WaitingJob | None = None
        self._patience = delayed(self, PATIENCE_MS, self._overdue)

    def request(self, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self._waiting = (work, done)
        if not self._patience.isActive():
            self._start()

    def cancel(self) -> None:
        self._waiting = None
        self._patience.stop()
        self._jobs.cancel(self._key)

    def _start(self) -> None:
        if self._waiting is None:
            return
        (work, done), self._waiting = self._waiting, None

        def ended(then: Callable[[], object]) -> None:
            self._patience.stop()
            self._start()
            then()

        def failed(error: WorkbenchError) -> None:
            ended(lambda: self._failed(str(error)))

        self._patience.start()
        self._jobs.start(
            self._key,
            self._title,
            work,
            lambda result: ended(lambda: done(result)),
            failed,
            stopped=lambda: self._failed(CANCELLED),
            silent=True,
        )

    def _overdue(self) -> None:
        if self._waiting:
            self._start()
        else:
            self._jobs.reveal(self._key)
