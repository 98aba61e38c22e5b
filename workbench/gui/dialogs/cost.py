"""Asking before a costly learner starts."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from workbench.engine.learners.cost import Cost, CostlyJob
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import having, label


class CostDialog(WorkDialog):
    """Shows a job's likely cost, and calls `start` if the user agrees. A download is asked about first."""

    def __init__(
        self, parent: QWidget, state: AppState, job: CostlyJob, purpose: str, start: Callable[[], object]
    ) -> None:
        headline = having(label(role="heading", wrap=True), objectName="cost")
        bar = having(QProgressBar(textVisible=False), maximum=0, maximumHeight=8, accessibleName="Timing")
        models = "one model" if job.models == 1 else f"{job.models} models, one after another"
        text = (
            f"{purpose} Workbench will train {models}. You can keep working while it trains, and you can "
            "cancel at any time."
        )
        super().__init__(parent, state, job.title, text, "Start", headline, bar)
        self.setObjectName("cost-dialog")
        self.setMinimumWidth(520)
        self.headline, self._bar, self._costly, self._start = headline, bar, job, start
        self._known = False
        headline.hide()
        bar.hide()
        state.project_changed.connect(self.reject)
        if download := job.download():
            self.accept_button.setText("Download")
            self.say(download, ready=True)
        else:
            self.submit()

    def submit(self) -> None:
        if self._known:
            self.finish()
            self._start()
            return
        self.accept_button.setText("Start")
        self._bar.show()
        self.work("Finding out how long it will take on this computer", self._costly.cost, self._show)

    def _show(self, cost: Cost) -> None:
        self._known = True
        self._bar.hide()
        self.headline.setText(cost.headline)
        self.headline.setVisible(bool(cost.headline))
        self.say(" ".join(cost.notes), ready=True)
        self.accept_button.setFocus()
        self.adjustSize()

    def refuse(self, problem: object, *, ready: bool = False) -> None:
        self._bar.hide()
        super().refuse(problem, ready=ready)
        self.adjustSize()
