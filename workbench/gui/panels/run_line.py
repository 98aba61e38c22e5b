"""A line beside the tabs for when the run in view is not simply the latest."""

from PySide6.QtWidgets import QFrame

from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import ElidedLabel, set_role
from workbench.gui.widgets.layouts import row


class RunLine(QFrame):
    def __init__(self, state: AppState, commands: Actions) -> None:
        super().__init__()
        self.setObjectName("run-line")
        self._state, self.text = state, ElidedLabel()
        self._restore = commands.button("restore", "Restore it")
        self.setLayout(row(self.text, self._restore, margins=(10, 0, 8, 0)))
        state.status_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        state, record, sentences = self._state, self._state.record, []
        on_test = record is not None and record.run.split.scores_test
        moved = record is not None and state.stale and not state.training
        earlier_recipe = record is not None and moved and record.run.recipe != state.recipe
        if record and on_test:
            sentences.append(f"Run {record.number} is scored on the test set.")
        if record and moved:
            since = "since" if on_test else f"since run {record.number}"
            sentences.append(f"The {'recipe' if earlier_recipe else 'corpus'} has changed {since}.")
        if state.costly and not state.training and (moved or record is None):
            sentences.append("Press Train to start training.")
        self.text.setText(" ".join(sentences))
        self._restore.setVisible(earlier_recipe)
        set_role(self, "warning" if on_test else "info")
        self.setVisible(bool(sentences))
