"""The base of the dialogs that work in the background."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import EDIT_JOB, start_edit
from workbench.gui.widgets.basic import Note
from workbench.gui.widgets.layouts import Item
from workbench.gui.widgets.wording import with_controls

Result = TypeVar("Result")
_LONGEST = 500


class WorkDialog(Question):
    """Stays open until `submit` calls `finish`, so a refusal loses nothing. Closing stops its work."""

    def __init__(
        self, parent: QWidget, state: AppState, title: str, text: str, accept: str, *content: Item
    ) -> None:
        outcome = Note()
        super().__init__(parent, title, text, accept, lambda: None, *content, outcome)
        self.state, self.outcome = state, outcome
        outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._job = (id(self), "work")
        self._editing = False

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
        self.say(with_controls(problem), "bad", ready=ready)

    def work(self, title: str, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        """Replaces the dialog's earlier work."""
        self.say(f"{title}…", "muted", ready=False)
        self.state.jobs.start(self._job, title, work, done, self.refuse)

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
