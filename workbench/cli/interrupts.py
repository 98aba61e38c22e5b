"""Ctrl+C ends a command with status 130 and no traceback, whenever it comes."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator

INTERRUPTED = 130


def quit_on_ctrl_c() -> None:
    """For starting and ending, when there is nothing to tidy up."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    report = sys.unraisablehook
    # Python prints an exception that is raised in a finaliser or in a callback from C, and carries on.
    sys.unraisablehook = lambda lost: None if lost.exc_type is KeyboardInterrupt else report(lost)


@contextlib.contextmanager
def on_ctrl_c(act: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl+C calls `act`. A second goes to whatever handled it before, in case that was slow."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.getsignal(signal.SIGINT)

    def handle(*_: object) -> None:
        signal.signal(signal.SIGINT, before)
        act()

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextlib.contextmanager
def unwinding_on_ctrl_c() -> Iterator[None]:
    """Lets drafts be removed. It ends in KeyboardInterrupt, whatever a library has turned that into."""
    pressed = threading.Event()

    def interrupt() -> None:
        pressed.set()
        raise KeyboardInterrupt

    try:
        with on_ctrl_c(interrupt):
            yield
    finally:
        if pressed.is_set():
            raise KeyboardInterrupt
