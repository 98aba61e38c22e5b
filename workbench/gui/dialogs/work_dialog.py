"""The base of the dialogs that work in the background."""

from collections.abc import Callable
from typing import TypeVar, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QProgressBar, QWidget

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import EDIT_JOB, start_edit
from workbench.gui.widgets.basic import Note, having
from workbench.gui.widgets.layouts import Item
from workbench.gui.widgets.wording import with_controls

Result = TypeVar("Result")
_LONGEST = 500
_STEPS = 1000


class WorkDialog(Question):
    """Stays open until `submit` calls `finish`, so a refusal loses nothing. Closing stops its work."""

    def __init__(
        self, parent: QWidget, state: AppState, title: str, text: str, accept: str, *content: Item
    ) -> None:
        outcome = Note()
        bar = having(
            QProgressBar(textVisible=False), visible=False, maximumHeight=8, accessibleName="Progress"
        )
        super().__init__(parent, title, text, accept, lambda: None, *content, bar, outcome)
        self.state, self.outcome, self.bar = state, outcome, bar
        outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._job = (id(self), "work")
        self._editing = False

    def add_above_buttons(self, widget: QWidget) -> None:
        layout = cast(QBoxLayout, self.layout())
        layout.insertWidget(layout.indexOf(self.buttons), widget)

    def submit(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        if self.accept_button.isEnabled():
            self.submit()

    def finish(self) -> None:
        super().accept()

    def done(self, result: int) -> None:
        self.stop_work()
        if self._editing:
            self.state.jobs.cancel(EDIT_JOB)
        super().done(result)

    def say(self, text: str, role: str = "", *, ready: bool) -> None:
        """Show how things stand, and whether the dialog can be accepted."""
        text = with_controls(text)
        self.outcome.say(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…", role)
        self.accept_button.setEnabled(ready)

    def refuse(self, problem: object, *, ready: bool = False) -> None:
        self.bar.hide()
        self.say(with_controls(problem), "bad", ready=ready)

    def work(self, title: str, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        """Replaces the dialog's earlier work."""
        self.say(f"{title}…", "muted", ready=False)
        self.state.jobs.start(self._job, title, work, done, self.refuse)

    def work_with_bar(
        self, title: str, work: Callable[[Progress], Result], done: Callable[[Result], object]
    ) -> None:
        """Like `work`, for work so long that the dialog shows how far it is."""
        send: Callable[[tuple[str, float | None]], None]
        send = self.state.jobs.relay(self._job, lambda status: self.show_progress(*status))
        self.show_progress(title, None)
        self.work(title, lambda progress: work(progress.watched(lambda *status: send(status))), done)

    def show_progress(self, message: str, fraction: float | None) -> None:
        self.bar.show()
        self.bar.setMaximum(_STEPS if fraction else 0)
        self.bar.setValue(int((fraction or 0) * _STEPS))

    def stop_work(self) -> None:
        self.state.jobs.cancel(self._job)

    def edit(
        self,
        corpus: Corpus,
        description: str,
        change: Callable[[Progress], Corpus],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Edit the open corpus, and close once that is done."""

        def made() -> None:
            self.finish()
            then()

        def failed(problem: object) -> None:
            self._editing = False
            self.refuse(problem, ready=True)

        self._editing = True
        self.say("Editing…", "muted", ready=False)
        start_edit(self.state, corpus, description, change, made, failed)
