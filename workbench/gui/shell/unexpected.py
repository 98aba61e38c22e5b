"""Turning an exception that nobody expected into a notice and a line in the log."""

import sys
import threading
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from workbench.engine.base.crash_log import apology, log_exception
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.gui.panels.notices import Notices
from workbench.gui.state.app_state import AppState
from workbench.gui.state.jobs import OUT_OF_MEMORY
from workbench.gui.widgets.basic import button

TOPIC = "unexpected"


class ExceptionHandler(QObject):
    """Takes over the exception hooks of every thread."""

    _raised = Signal(object)

    def __init__(self, state: AppState, notices: Notices) -> None:
        super().__init__(notices)
        self._state, self._notices = state, notices
        self._shown = ""
        # Queued, since an exception may come from a worker or from the middle of painting.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._catch
        threading.excepthook = lambda raised: self._raised.emit(raised.exc_value)

    def _catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        self._raised.emit(error)

    def _show(self, error: BaseException | None) -> None:
        if not isinstance(error, Exception) or isinstance(error, Cancelled):
            return
        if isinstance(error, WorkbenchError | MemoryError):
            self._state.complain(OUT_OF_MEMORY if isinstance(error, MemoryError) else error)
            return
        # A fault in painting comes again with every repaint, including that of its own notice.
        if repr(error) == self._shown and TOPIC in self._notices.shown:
            return
        self._shown = repr(error)
        details, log = log_exception(error)
        if notice := self._notices.post(TOPIC, "error", [f"{apology(error, log)} You can carry on."]):
            copy = button("Copy details", lambda: QGuiApplication.clipboard().setText(details), "link")
            copy.setObjectName("copy-details")
            notice.buttons.addWidget(copy)
