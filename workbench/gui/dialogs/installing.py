"""Installing an extra, with its size, progress and Cancel."""

import sys
from collections.abc import Callable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.engine.base.extras import EXTRAS
from workbench.engine.workflows.installing import LAST_STEP, InstallPlan, install, plan_install
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Choice, button, having, label, monospaced_box
from workbench.gui.widgets.layouts import boxed, column, row

_TERMINAL = "Command Prompt" if sys.platform == "win32" else "a terminal"


class InstallDialog(WorkDialog):
    """For one extra, or with no `extra` for whichever the user chooses."""

    def __init__(
        self, parent: QWidget, state: AppState, extra: str = "", then: Callable[[], object] = lambda: None
    ) -> None:
        choice = Choice("Extra", [(name, name) for name in ([extra] if extra else EXTRAS)])
        purpose, size = label(wrap=True), label(wrap=True)
        command = having(monospaced_box("Command"), readOnly=True, maximumHeight=84)
        command.setLineWrapMode(QPlainTextEdit.LineWrapMode.WidgetWidth)
        copy = button("Copy", lambda: QGuiApplication.clipboard().setText(command.toPlainText()), "link")
        how = label(f"To install it yourself, close Workbench and run this in {_TERMINAL}:", wrap=True)
        by_hand = boxed(column(how, command, row(None, copy), spacing=4))
        text = (
            f"This needs the extra “{extra}”, which is not installed yet."
            if extra
            else "An extra is a part of Workbench that is too large to install for everybody."
        )
        super().__init__(parent, state, "Install an extra", text, "Install", choice, purpose, size)
        self.choice, self.purpose, self.download, self.command, self._by_hand = (
            choice,
            purpose,
            size,
            command,
            by_hand,
        )
        self._then, self._asked_for = then, extra
        self._plan: InstallPlan | None = None
        self.add_above_buttons(by_hand)
        choice.setVisible(not extra)
        choice.currentIndexChanged.connect(self._look)
        self.setMinimumWidth(560)
        self._look()

    def _look(self) -> None:
        extra = self.choice.currentData()
        self.purpose.setText(EXTRAS[extra])
        self.download.setText("")
        self._by_hand.hide()
        self.work("Looking at what is installed", lambda _: plan_install(extra), self._show_plan)

    def _show_plan(self, plan: InstallPlan) -> None:
        self._plan = plan
        if self._asked_for and not plan.missing:
            # It was installed from a terminal while the window was open.
            self._installed(None)
            return
        self.download.setText(plan.describe())
        self.command.setPlainText(plan.command)
        self.say("", ready=bool(plan.missing))
        if plan.obstacle:
            self.refuse(plan.obstacle, ready=False)
        elif self._asked_for:
            self.accept_button.setFocus()

    def submit(self) -> None:
        plan = self._plan
        assert plan is not None
        self.choice.setEnabled(False)
        self._by_hand.hide()
        self.work_with_bar("Starting", lambda progress: install(plan, progress), self._installed)

    def show_progress(self, message: str, fraction: float | None) -> None:
        super().show_progress(message, fraction)
        self.say(f"{message}…", "muted", ready=False)
        self.buttons.setEnabled(message != LAST_STEP)

    def reject(self) -> None:
        if self.buttons.isEnabled():
            super().reject()

    def refuse(self, problem: object, *, ready: bool = True) -> None:
        self.buttons.setEnabled(True)
        self.choice.setEnabled(True)
        self._by_hand.show()
        super().refuse(problem, ready=ready)
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _installed(self, _: None) -> None:
        self.finish()
        self.state.extras_changed.emit()
        self.state.notify(f"The extra “{self.choice.currentData()}” is installed.")
        self._then()
