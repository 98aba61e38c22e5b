"""Starting the window's process."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

_COLLECT_MS = 500
_ERROR_ICON = 0x10


def _refuse(reason: str, commands: Sequence[str]) -> int:
    print(
        f"workbench: The window cannot open: {reason}\n"
        f"These subcommands need no display: {', '.join(commands)}. See workbench --help.",
        file=sys.stderr,
        flush=True,
    )
    # After a double click on Windows there is no console, so nobody would see that.
    if sys.platform == "win32" and sys.__stderr__ is None:
        ctypes.windll.user32.MessageBoxW(None, f"Workbench cannot start: {reason}", "Workbench", _ERROR_ICON)
    return 2


def _has_display() -> bool:
    named = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in named)


def launch(paths: Sequence[str], commands: Sequence[str]) -> int:
    if not _has_display():
        return _refuse("there is no display.", commands)
    # The cyclic collector crashes Qt if it runs on a worker, so a timer of the GUI thread runs it instead.
    gc.disable()
    # Lets the GUI thread take the GIL promptly from a worker that is running Python.
    sys.setswitchinterval(0.0002)
    try:
        # PySide slows each import that follows it, so the engine goes first.
        import workbench.engine.reading.read
        import workbench.engine.runs.project  # noqa: F401
        from workbench.engine.workflows.warm_up import WarmUp

        app = _application(commands)
    except ImportError as error:
        cure = (
            "On Debian or Ubuntu, scripts/run installs Qt's libraries."
            if sys.platform == "linux"
            else 'See "If it does not start" in docs/installing.md.'
        )
        return _refuse(f"{error}. {cure}", commands)
    warm_up = WarmUp()
    warm_up.start()
    from PySide6.QtCore import QTimer

    from workbench.gui.shell.file_opening import receive_files
    from workbench.gui.shell.preload import preload
    from workbench.gui.shell.unexpected import ExceptionHandler
    from workbench.gui.shell.window import MainWindow

    window = MainWindow()
    ExceptionHandler(window.state, window.notices)
    # Qt's own rule waits until no window at all is visible, and could leave the process running unseen.
    window.closed.connect(lambda: QTimer.singleShot(0, app.exit))
    window.show()
    window.state.warm_up = warm_up
    gc.freeze()
    collector = QTimer(window, interval=_COLLECT_MS)
    collector.timeout.connect(_collect)
    collector.start()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    QTimer.singleShot(0, window, lambda: window.open(paths))
    receive_files(app, window, window.open)
    preload(window)
    try:
        return app.exec()
    finally:
        warm_up.stop()


def _application(commands: Sequence[str]) -> Any:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from workbench.gui.shell.applications.base import APP_ID, ICON

    messages: list[str] = []

    def instead_of_aborting(kind: QtMsgType, _: object, message: str) -> None:
        messages.append(message)
        if kind == QtMsgType.QtFatalMsg:
            os._exit(_refuse(f"there is no display that Qt can use ({messages[0].strip()}).", commands))

    qInstallMessageHandler(instead_of_aborting)
    # macOS reports the words of the command as files to open. Qt drops those that it was given here.
    app = QApplication.instance() or QApplication(sys.orig_argv if sys.platform == "darwin" else sys.argv[:1])
    qInstallMessageHandler(None)
    app.setApplicationName("Workbench")
    # So that the taskbar or the Dock shows Workbench's icon, and not Python's.
    QApplication.setWindowIcon(QIcon(str(ICON)))
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)
    return app


def _collect() -> None:
    """Collect the oldest generation that is due, as the interpreter would have."""
    due = [
        age
        for age, (count, most) in enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True))
        if count > most
    ]
    if due:
        gc.collect(due[-1])
