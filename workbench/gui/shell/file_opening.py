"""Files that macOS asks the application to open: after a double click, or a drop on its icon in the Dock."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent

# Files that were chosen together arrive one by one, within this time.
_GATHERING_MS = 50


def receive_files(app: QCoreApplication, owner: QObject, open_paths: Callable[[list[str]], object]) -> None:
    paths: list[str] = []

    def open_all() -> None:
        together, paths[:] = paths[:], []
        open_paths(together)

    gathering = QTimer(owner, singleShot=True, interval=_GATHERING_MS)
    gathering.timeout.connect(open_all)

    def event(received: QEvent) -> bool:
        if not isinstance(received, QFileOpenEvent):
            return type(app).event(app, received)
        if received.file():
            paths.append(received.file())
            gathering.start()
        return True

    # An event filter on the application would run Python for every event of every widget.
    app.event = event  # type: ignore[method-assign, assignment]
