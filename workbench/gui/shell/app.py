"""Starting the window's process."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

_COLLECT_MS = 500


def _refusal(reason: str, commands: Sequence[str]) -> str:
    return (
        f"workbench: The window cannot open: {reason}\n"
        f"These subcommands need no display: {', '.join(commands)}. See workbench --help."
    )


def _has_display() -> bool:
    named = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in named)


def launch(paths: Sequence[str], commands: Sequence[str]) -> int:
    if not _has_display():
        print(_refusal("there is no display.", commands), file=sys.stderr)
        return 2
    # The cyclic collector crashes Qt if it runs on a worker, so a timer of the GUI thread runs it instead.
    gc.disable()
    # Lets the GUI thread take the GIL promptly from a worker that is running Python.
    sys.setswitchinterval(0.0002)
    # PySide slows each import that follows it, so the engine goes first.
    import workbench.engine.reading.read
    import workbench.engine.runs.project  # noqa: F401
    from workbench.engine.workflows.warm_up import WarmUp

    try:
        app = _application(commands)
    except ImportError as error:
        print(
            _refusal(f"{error}. On Debian or Ubuntu, scripts/run installs Qt's libraries.", commands),
            file=sys.stderr,
        )
        return 2
    warm_up = WarmUp()
    warm_up.start()
    from PySide6.QtCore import QTimer

    from workbench.gui.shell.preload import preload
    from workbench.gui.shell.unexpected import ExceptionHandler
    from workbench.gui.shell.window import MainWindow

    window = MainWindow()
    ExceptionHandler(window.state, window.notices)
    window.show()
    window.state.warm_up = warm_up
    gc.freeze()
    collector = QTimer(window, interval=_COLLECT_MS)
    collector.timeout.connect(_collect)
    collector.start()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    QTimer.singleShot(0, window, lambda: window.open(paths))
    preload(window)
    try:
        return app.exec()
    finally:
        warm_up.stop()


def _application(commands: Sequence[str]) -> Any:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    messages: list[str] = []

    def instead_of_aborting(kind: QtMsgType, _: object, message: str) -> None:
        messages.append(message)
        if kind == QtMsgType.QtFatalMsg:
            print(
                _refusal(f"there is no display that Qt can use ({messages[0].strip()}).", commands),
                file=sys.stderr,
            )
            sys.stderr.flush()
            os._exit(2)

    qInstallMessageHandler(instead_of_aborting)
    app = QApplication.instance() or QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    app.setApplicationName("Workbench")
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
