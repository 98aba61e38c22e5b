"""Reporting and cancelling slow work, without Qt."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from workbench.engine.base.errors import Cancelled

OnUpdate = Callable[[str, float | None], None]
Item = TypeVar("Item")


class Progress:
    """Passed to everything slow, which calls `update` or `check` several times a second."""

    def __init__(self, report: OnUpdate | None = None, stop: threading.Event | None = None) -> None:
        self._report = report
        self._stop = stop or threading.Event()

    def cancel(self) -> None:
        self._stop.set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def update(self, message: str, fraction: float | None = None) -> None:
        """Say what is happening and, if known, the share that is done. Raises `Cancelled` once cancelled."""
        self.check()
        if self._report:
            self._report(message, fraction)

    def part(self, start: float, end: float, prefix: str = "") -> Progress:
        """For a step that fills from `start` to `end` of this bar. It reports after `prefix`."""

        def report(message: str, fraction: float | None) -> None:
            self.update(prefix + message, start + (end - start) * (fraction or 0.0))

        return Progress(report, self._stop)

    def watched(self, watch: OnUpdate) -> Progress:
        """For work that also reports somewhere else, such as in a dialog."""

        def report(message: str, fraction: float | None) -> None:
            self.update(message, fraction)
            watch(message, fraction)

        return Progress(report, self._stop)

    def quiet(self) -> Progress:
        """For a step that is cancelled with this one but reports nothing."""
        return Progress(None, self._stop)


@contextmanager
def holding(lock: threading.Lock, progress: Progress) -> Iterator[None]:
    """As `with lock`, but the wait for it can be cancelled."""
    while not lock.acquire(timeout=0.05):
        progress.check()
    try:
        yield
    finally:
        lock.release()


def checked(items: Iterable[Item], progress: Progress, every: int = 256) -> Iterator[Item]:
    """The items, with a cancel point every so often."""
    unread = iter(items)
    while batch := list(islice(unread, every)):
        progress.check()
        yield from batch
