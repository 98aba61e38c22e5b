"""The status bar: what is running, how far it has come, and Cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.gui.panels.notices import NoticeLine, Notices
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import ElidedLabel, having
from workbench.gui.widgets.text_size import follow_font, scaled

_TICKS = 1000
# Work that ends sooner than this shows no bar, which would only flicker.
_PATIENCE_MS = 120


class StatusBar(QStatusBar):
    def __init__(self, state: AppState, commands: Actions, notices: Notices) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self._bar = having(QProgressBar(), maximum=_TICKS, textVisible=False, accessibleName="Progress")
        self._bar.setFixedSize(160, 8)
        self._cancel = commands.button("cancel", "Cancel (Esc)")
        self._message = ElidedLabel(role="muted")
        self.addPermanentWidget(self._bar)
        self.addPermanentWidget(self._cancel)
        self.addPermanentWidget(self._message, 1)
        self.notice = NoticeLine(notices)
        self.addPermanentWidget(self.notice)
        follow_font(self, lambda: self._message.setMinimumWidth(scaled(220)))
        self.setContentsMargins(10, 0, 10, 0)
        follow_font(self, lambda: self.setFixedHeight(self.fontMetrics().height() + 12))
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._bar.show)
        self._patience.timeout.connect(self._cancel.show)
        state.jobs.status.connect(self._show_progress)
        state.status_changed.connect(self._show_state)
        self._show_state()

    def _show_progress(self, message: str, fraction: float | None) -> None:
        self._message.setText(message)
        # Or the bar would paint at once, and with it all else in the window that waits to be painted.
        self._bar.setUpdatesEnabled(False)
        self._bar.setMaximum(0 if fraction is None else _TICKS)
        self._bar.setValue(round(_TICKS * min(1.0, max(0.0, fraction or 0))))
        self._bar.setUpdatesEnabled(True)

    def _show_state(self) -> None:
        state = self._state
        if state.jobs.busy:
            if self._bar.isHidden() and not self._patience.isActive():
                self._patience.start()
            return
        self._patience.stop()
        self._bar.hide()
        self._cancel.hide()
        if state.labelling and state.project:
            self._message.setText("Workbench keeps a backup of your labels as you go.")
        elif state.record is None:
            self._message.setText("Press Train." if state.project else "Drop files anywhere on this window.")
        else:
            self._message.setText(f"Run {state.record.number} took {state.record.run.seconds:.2f} s.")
