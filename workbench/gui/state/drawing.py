"""Lets a job draw. Its steps are taken on the GUI thread, a few at a time, while the job waits."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from workbench.engine.base.progress import Progress
from workbench.plots.canvas.steps import Draw, Result, Steps

_SLICE_SECONDS, _POLL_SECONDS = 0.005, 0.05


class _StepRunner(QObject):
    _wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._waiting: deque[tuple[Steps[Any], Progress, Future[Any]]] = deque()
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._take_steps)
        self._wanted.connect(self._add, Qt.ConnectionType.QueuedConnection)

    def draw(self, progress: Progress, steps: Steps[Result]) -> Result:
        result: Future[Result] = Future()
        self._wanted.emit((steps, progress, result))
        # A closing window waits for its jobs and takes no more steps, so the job must see Cancel itself.
        while not wait([result], _POLL_SECONDS).done:
            progress.check()
        return result.result()

    def _add(self, wanted: tuple[Steps[Any], Progress, Future[Any]]) -> None:
        self._waiting.append(wanted)
        self._timer.start()

    def _take_steps(self) -> None:
        if not self._waiting:
            return
        steps, progress, result = first = self._waiting.popleft()
        until = time.monotonic() + _SLICE_SECONDS
        try:
            while time.monotonic() < until:
                progress.check()
                next(steps)
            self._waiting.append(first)
        except StopIteration as end:
            result.set_result(end.value)
        except Exception as error:
            # Here, since what the steps have made must be deleted on this thread.
            steps.close()
            result.set_exception(error)
        self._timer.start()


_runner = cache(_StepRunner)


def drawing(work: Callable[[Progress, Draw], Result]) -> Callable[[Progress], Result]:
    """Make a job of work that draws. Call this on the GUI thread."""
    runner = _runner()
    return lambda progress: work(progress, partial(runner.draw, progress))
