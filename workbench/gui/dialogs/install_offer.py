"""Offering to install the extra that a feature lacks.

A `reason` is what `missing_extra` gave, or any message or error that was built from that with `+`.
"""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QWidget

from workbench.engine.base.errors import extra_in
from workbench.gui.state.app_state import AppState


def offer_install(
    parent: QWidget, state: AppState, reason: object, then: Callable[[], object] = lambda: None
) -> bool:
    """If `reason` is a missing extra, offer it and return True. `then` is called once it is installed."""
    if extra := extra_in(reason):
        from workbench.gui.dialogs.installing import InstallDialog

        InstallDialog(parent.window(), state, extra, then).open()
    return bool(extra)


class InstallButton(QPushButton):
    """Stands beside a message, and shows itself only while that message is about a missing extra."""

    def __init__(self, state: AppState, then: Callable[[], object] = lambda: None) -> None:
        super().__init__("Install it…", autoDefault=False)
        self.setObjectName("offer-install")
        self._reason: object = None
        self.clicked.connect(lambda: offer_install(self, state, self._reason, then))
        self.hide()

    def show_for(self, reason: object) -> None:
        """Call this once the button has a parent, or it would show as a window of its own."""
        self._reason = reason
        self.setVisible(bool(extra_in(reason)))
