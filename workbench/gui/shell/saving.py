"""Asking where to save the project, and offering unsaved work back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from workbench.engine.storage.project_file import PROJECT_SUFFIX
from workbench.engine.workflows.reproduction import file_stem
from workbench.engine.writing.conflicts import free_name
from workbench.gui.dialogs.prompts import Question, ask_save_path
from workbench.gui.panels.notices import Notices
from workbench.gui.state.app_state import AppState
from workbench.gui.state.autosaves import left_behind
from workbench.gui.state.project_store import RECOVERY_HINT, ProjectStore
from workbench.gui.widgets.basic import button


def finish_typing(window: QWidget) -> None:
    """A note that is being typed is taken only when its box loses the focus."""
    if isinstance(box := window.focusWidget(), QLineEdit):
        box.clearFocus()


class Saving(QObject):
    """`then` is called once the project is saved, and not if saving fails or is called off."""

    def __init__(self, window: QWidget, state: AppState, store: ProjectStore, notices: Notices) -> None:
        super().__init__(window)
        self._window, self._state, self._store, self._notices = window, state, store, notices
        store.set_aside.connect(partial(self._offer, "recovery"))
        store.conflicted.connect(self._ask_which)
        QTimer.singleShot(0, self, self._offer_after_crash)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        finish_typing(self._window)
        if self._store.path:
            self._store.save(self._store.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        if (corpus := self._state.corpus) is None:
            return
        stem = self._store.path.stem if self._store.path else file_stem(corpus.name)
        if path := ask_save_path(self._window, "Save project", stem, {PROJECT_SUFFIX: "Workbench project"}):
            self._store.save(path, then)

    def _ask_which(self, path: Path, save_at: Callable[[Path], None]) -> None:
        copy = free_name(path, "copy")
        cause = (
            "has changed since this window opened or saved it, perhaps in another window"
            if path == self._store.path
            else "holds a project other than the one in this window"
        )
        text = (
            f"{path.name} {cause}. If you replace it, you lose the runs and notes that are only in that "
            "file, and its record of when the test set was opened.\n\n“Keep both” leaves that file as it "
            f"is, and saves your work as {copy.name}."
        )
        question = Question(self._window, "Save project", text, "Keep both", partial(save_at, copy))
        question.accept_button.setObjectName("keep-both")
        replace = question.buttons.addButton("Replace", QDialogButtonBox.ButtonRole.DestructiveRole)
        replace.setObjectName("replace")
        replace.clicked.connect(question.reject)
        replace.clicked.connect(lambda: save_at(path))
        question.open()

    def _offer(self, topic: str, line: str, restore: Callable[[], object]) -> None:
        if notice := self._notices.post(topic, "info", [line], urgent=topic == "crash"):
            link = button("Restore", restore, "link")
            link.setObjectName("restore-work")
            notice.buttons.addWidget(link)

    def _offer_after_crash(self) -> None:
        if lost := next((autosave for autosave, crashed in left_behind() if crashed), None):
            line = f"Workbench stopped with unsaved work: {lost.title}. {RECOVERY_HINT}"
            self._offer("crash", line, partial(self._restore_after_crash, str(lost.path)))

    def _restore_after_crash(self, path: str) -> None:
        self._state.notify(topic="crash")
        self._store.open(path)
