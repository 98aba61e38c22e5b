"""Slow work on background threads. A job cancels the last with its key, whose result then never lands."""

import contextlib
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from workbench.engine.asking.requests import NotSent
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress

Result = TypeVar("Result")
OUT_OF_MEMORY = "The computer ran out of memory. Switch off a template, or use fewer documents."
_STATUS_MS, _BETWEEN_RESULTS_MS = 100, 5
# Too short a wait for anyone to notice.
BRIEF_SECONDS = 0.03


@dataclass(eq=False)
class _Job:
    progress: Progress
    stopped: Callable[[], object] | None
    status: tuple[str, float | None]
    # Left out of the status bar and of Cancel, like an autosave.
    silent: bool
    ended: threading.Event = field(default_factory=threading.Event)


class Jobs(QObject):
    """Callbacks run on the GUI thread; `work` runs on its own and must touch no widget."""

    # Whether any work runs, and the message and share done of the oldest.
    changed = Signal()
    status = Signal(str, object)
    failed = Signal(object)
    # For a job that lacked a language model's replies: the `NotSent`, and a function that starts the job
    # again. Both are None once a newer job has taken its place.
    unsent = Signal(object, object)
    _arrived = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._jobs: dict[Hashable, _Job] = {}
        self._threads: list[threading.Thread] = []
        self._closed, self._changes = False, 0
        self._unsent: tuple[Hashable, _Job] | None = None
        self._arrived.connect(self._queue, Qt.ConnectionType.QueuedConnection)
        self._waiting: deque[tuple[_Job, Callable[[], object]]] = deque()
        self._gap = QTimer(self, singleShot=True, interval=_BETWEEN_RESULTS_MS)
        self._gap.timeout.connect(self._deliver)
        self._ticker = QTimer(self, interval=_STATUS_MS)
        self._ticker.timeout.connect(self._tick)

    @property
    def busy(self) -> bool:
        return any(not job.silent for job in self._jobs.values())

    def running(self, key: Hashable) -> bool:
        return key in self._jobs

    def start(
        self,
        key: Hashable,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Callable[[WorkbenchError], object] | None = None,
        *,
        stopped: Callable[[], object] | None = None,
        silent: bool = False,
    ) -> None:
        """Run `work`, then `done` or `failed`. `stopped` is called instead if the user cancels it."""
        if self._closed:
            return
        if earlier := self._jobs.pop(key, None):
            earlier.progress.cancel()
        if self._unsent and self._unsent[0] == key:
            self.forget_unsent()

        def report(message: str, fraction: float | None) -> None:
            job.status = (message, fraction)

        job = _Job(Progress(report), stopped, (title, None), silent)

        def finish(then: Callable[[], object]) -> None:
            def land() -> None:
                del self._jobs[key]
                try:
                    then()
                finally:
                    self._announce()

            self._arrived.emit(job, land)
            job.ended.set()

        def lacked(error: NotSent) -> None:
            def again() -> None:
                if self._unsent == (key, job):
                    self.start(key, title, work, done, failed, stopped=stopped, silent=silent)

            if failed:
                failed(error)
            self._unsent = key, job
            self.unsent.emit(error, again)

        def run() -> None:
            threading.current_thread().job = job  # type: ignore[attr-defined]
            try:
                result = work(job.progress)
            except Cancelled:
                finish(lambda: None)
            except NotSent as error:
                finish(partial(lacked, error))
            except Exception as error:
                finish(lambda error=error: self._fail(error, failed))  # type: ignore[misc]
            else:
                finish(lambda: done(result))

        self._jobs[key] = job
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=run, name="workbench-job", daemon=True))
        self._threads[-1].start()
        self._announce()

    def wait_briefly(self, key: Hashable) -> None:
        """Let a quick job end before the window paints. Painting holds the GIL, and would double its time."""
        if job := self._jobs.get(key):
            job.ended.wait(BRIEF_SECONDS)

    def forget_unsent(self) -> None:
        self._unsent = None
        self.unsent.emit(None, None)

    def relay(self, key: Hashable, receive: Callable[[Result], object]) -> Callable[[Result], None]:
        """A function through which the job under `key` passes partial results to the GUI thread."""

        def send(value: Result) -> None:
            job = getattr(threading.current_thread(), "job", None) or self._jobs.get(key)
            self._arrived.emit(job, lambda: receive(value))

        return send

    def reveal(self, key: Hashable) -> None:
        """Give a silent job that turns out to be slow its progress bar and Cancel."""
        if job := self._jobs.get(key):
            job.silent = False
            self._announce()

    def cancel(self, key: Hashable) -> None:
        if self._unsent and self._unsent[0] == key:
            self.forget_unsent()
        if job := self._jobs.pop(key, None):
            job.progress.cancel()
            self._announce()

    def cancel_all(self) -> None:
        """What the Cancel action does."""
        for key, job in list(self._jobs.items()):
            if not job.silent:
                self.cancel(key)
                if job.stopped:
                    job.stopped()

    def shut_down(self, patience: float = 30) -> None:
        """Cancel everything and wait for the threads, so that none outlives the window."""
        self._closed = True
        for key in list(self._jobs):
            self.cancel(key)
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))

    def _queue(self, job: _Job, action: Callable[[], object]) -> None:
        self._waiting.append((job, action))
        if not self._gap.isActive():
            self._deliver()

    def _deliver(self) -> None:
        """Results that come together would make one long pause, so the window answers after a slow one."""
        started = time.perf_counter()
        try:
            while self._waiting and time.perf_counter() - started < _BETWEEN_RESULTS_MS / 1000:
                job, action = self._waiting.popleft()
                if job in self._jobs.values():
                    action()
        finally:
            if self._waiting or time.perf_counter() - started >= _BETWEEN_RESULTS_MS / 1000:
                self._gap.start()

    def _fail(self, error: Exception, failed: Callable[[WorkbenchError], Any] | None) -> None:
        if isinstance(error, MemoryError):
            error = WorkbenchError(OUT_OF_MEMORY)
        if not isinstance(error, WorkbenchError):
            if failed:
                failed(WorkbenchError("This stopped on an unexpected error."))
            sys.excepthook(type(error), error, error.__traceback__)
        elif failed:
            failed(error)
        else:
            self.failed.emit(error)

    def _announce(self) -> None:
        """Those who hear of a change often cancel jobs of their own. That is announced once, afterwards."""
        self._changes += 1
        if self._changes > 1:
            return
        try:
            self._tell()
        finally:
            more, self._changes = self._changes > 1, 0
        if more:
            self._announce()

    def _tell(self) -> None:
        if not self.busy:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()
        self._tick()
        self.changed.emit()

    def _tick(self) -> None:
        with contextlib.suppress(StopIteration):
            self.status.emit(*next(job for job in self._jobs.values() if not job.silent).status)
