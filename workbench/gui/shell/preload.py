"""Loading what the first result and the tabs will need, once the window is painted."""

import gc
import importlib
import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QTimer

from workbench.engine.jit.kernels import numba_module
from workbench.gui.shell.window import MainWindow
from workbench.gui.tabs import HOME, TABS

_STEP_MS, _PAINT_MS = 5, 50
# How long the plots' code gives way to a corpus that is opened at launch.
_PATIENCE_SECONDS = 1.5


def preload(window: MainWindow) -> None:
    """Whatever touches Qt loads in steps on the GUI thread: PySide builds its classes on first use, and
    crashes now and then if two threads do so."""
    steps = _steps(window)
    window.navigation.hold_plots()

    def step() -> None:
        if next(steps, False):
            QTimer.singleShot(_STEP_MS, window, step)

    QTimer.singleShot(_PAINT_MS, window, step)


def _import_libraries(_: object) -> None:
    """A module that is imported before the freeze adds nothing to the pause of a garbage collection."""
    numba_module()
    for name in ("scipy.sparse", "scipy.optimize", "chardet", "ftfy.badness", "jinja2", "xlsxwriter", "docx"):
        importlib.import_module(name)


def _load_icons() -> None:
    QtWidgets.QLineEdit(clearButtonEnabled=True)


def _list_fonts() -> None:
    """Qt lists the system's other fonts when it first meets a character that its own font lacks."""
    QtGui.QFontMetricsF(QtGui.QFont()).horizontalAdvance("\u4e00")


# What is slow only the first time, and would otherwise add to the pause of a tab or an export.
_FIRST_USES: tuple[Callable[[], object], ...] = (
    _load_icons,
    _list_fonts,
    *(
        partial(importlib.import_module, f"workbench.{name}")
        for name in ("plots.registry", "plots.output.report", "gui.shell.exporting", "gui.shell.coursework")
    ),
)


def _steps(window: MainWindow) -> Iterator[bool]:
    state = window.state
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (state.jobs.running("open") or state.training) and time.monotonic() < deadline:
        yield True
    # pyqtgraph would build all these classes in one long pause.
    for module in (QtCore, QtGui, QtWidgets):
        for name in dir(module):
            getattr(module, name)
        yield True
    importlib.import_module("pyqtgraph")
    yield True
    TABS[HOME].load()
    yield True
    window.navigation.release_plots()
    yield True
    for step in (*(tab.load for tab in TABS.values()), *_FIRST_USES):
        while state.jobs.running("open") or state.training:
            yield True
        step()
        yield True

    def freeze(_: object) -> None:
        # Frozen objects are never collected, so none of a corpus may be among them.
        if state.project is None and not state.jobs.busy:
            gc.freeze()
            # A full collection is now quick, unless the remains of many plots have piled up for it.
            gc.set_threshold(700, 4, 2)

    state.jobs.start("imports", "", _import_libraries, freeze, silent=True)
