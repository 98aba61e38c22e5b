"""Asking about unsaved work before the window closes."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from workbench.engine.base.phrases import counted
from workbench.gui.dialogs.prompts import Question
from workbench.gui.shell.saving import Saving, finish_typing
from workbench.gui.state.app_state import AppState
from workbench.gui.state.autosaves import KEPT_DAYS
from workbench.gui.state.project_store import ProjectStore

_RETRY_MS = 50


class CloseGuard(QObject):
    def __init__(self, window: QWidget, state: AppState, store: ProjectStore, saving: Saving) -> None:
        super().__init__(window)
        self._window, self._state, self._store, self._saving = window, state, store, saving
        self._question: Question | None = None
        self._discarding = False

    def may_close(self) -> bool:
        store, state = self._store, self._state
        if store.writing:
            QTimer.singleShot(_RETRY_MS, self._window, self._window.close)
            return False
        finish_typing(self._window)
        state.cancel()
        discarding, self._discarding = self._discarding, False
        if store.unsaved and not discarding:
            self._ask()
            return False
        if store.bring_back_displaced():
            return False
        store.close()
        return True

    def _ask(self) -> None:
        if self._question is not None:
            return
        assert self._state.project is not None
        window, corpus = self._window, self._state.project.corpus
        text = f"Your work on {corpus.name:.80} is not saved. Save its runs, edits and notes as a project?"
        if any(each.answers or each.drawn for each in self._state.project.worksheets):
            text = f"Your work on {corpus.name:.80} is not saved. Save your answers and runs as a project?"
        if labels := self._store.unsaved_labels:
            text = (
                f"Your work on {corpus.name:.80} is not saved, including {counted(labels, 'label')} that you "
                "gave. Save it as a project?\n\nIf you do not, the labels can still be found for "
                f"{KEPT_DAYS} days under File > Recover unsaved work."
            )
        accept = "Save" if self._store.path else "Save…"
        question = self._question = Question(
            window, "Unsaved work", text, accept, lambda: self._saving.save(window.close)
        )
        discard = question.buttons.addButton("Don't save", QDialogButtonBox.ButtonRole.DestructiveRole)
        discard.setObjectName("discard")
        discard.clicked.connect(self._discard)
        question.finished.connect(self._forget)
        question.open()

    def _forget(self) -> None:
        self._question = None

    def _discard(self) -> None:
        assert self._question is not None
        self._question.reject()
        self._discarding = True
        self._store.keep_labels()
        self._window.close()
