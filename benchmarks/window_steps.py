"""The steps that the scripts of window.py share."""

import json
from collections.abc import Callable, Iterator
from typing import Any

# A script yields a condition to wait for, or a number of seconds.
Script = Iterator[Callable[[], object] | float]


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def idle(window: Any) -> Script:
    for _ in range(2):
        yield lambda: not (window.state.jobs.busy or window.state.training)
        yield 0.6


def opened(window: Any, path: str) -> Script:
    window.open([path])
    yield lambda: window.state.run
    yield from idle(window)


def accepted(window: Any, action: str) -> None:
    from PySide6.QtWidgets import QApplication

    window.commands[action].trigger()
    if dialog := QApplication.activeModalWidget():
        dialog.accept()
