"""Saving and opening projects, and getting unsaved work back."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence

from workbench.engine.storage.project_file import PROJECT_SUFFIX
from workbench.engine.workflows.reproduction import file_stem
from workbench.engine.writing.archive import kind_of
from workbench.gui.dialogs.prompts import ask_save_path
from workbench.gui.shell.closing import CloseGuard, finish_typing
from workbench.gui.state.autosaves import left_behind
from workbench.gui.state.project_store import WHERE, ProjectStore
from workbench.gui.widgets.basic import button, literal

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def install(window: "MainWindow") -> None:
    add, state, store = window.commands.add, window.state, window.store

    def save_as(then: Callable[[], object] = lambda: None) -> None:
        if state.corpus is not None:
            stem = store.path.stem if store.path else file_stem(state.corpus.name)
            if path := ask_save_path(window, "Save project", stem, {PROJECT_SUFFIX: "Workbench project"}):
                store.save(path, then)

    def save(then: Callable[[], object] = lambda: None) -> None:
        finish_typing(window)
        if store.path:
            store.save(store.path, then)
        else:
            save_as(then)

    def open_project(paths: list[str]) -> bool:
        if not any(kind_of(path) == "project" for path in paths):
            return False
        if len(paths) > 1:
            state.complain("A project cannot be opened together with other files. Open it alone.")
        else:
            store.open(paths[0])
        return True

    add(
        ("File", 2),
        "save-project",
        "&Save project",
        save,
        QKeySequence.StandardKey.Save,
        lambda: state.project,
    )
    add(("File", 2), "save-project-as", "Save project &as…", save_as, "Ctrl+Shift+S", lambda: state.project)
    window.openers.insert(0, open_project)
    window.close_guards.append(CloseGuard(window, store, save).may_close)
    store.changed.connect(lambda: window.setWindowModified(store.unsaved))
    _install_recovery(window, store)


def _install_recovery(window: "MainWindow", store: ProjectStore) -> None:
    menu = window.commands.add_menu(("File", 2), "Recover &unsaved work")
    menu.setObjectName("recover")

    def list_autosaves() -> None:
        menu.clear()
        for autosave, _ in left_behind():
            menu.addAction(literal(autosave.title), partial(store.open, str(autosave.path)))
        if menu.isEmpty():
            menu.addAction("There is none").setEnabled(False)

    def offer(topic: str, line: str, restore: Callable[[], object]) -> None:
        if notice := window.notices.post(topic, "info", [line]):
            link = button("Restore", restore, "link")
            link.setObjectName("restore-work")
            notice.buttons.addWidget(link)

    def offer_after_crash() -> None:
        if lost := next((autosave for autosave, crashed in left_behind() if crashed), None):
            line = f"Workbench stopped with unsaved work: {lost.title}. {WHERE}"
            offer("crash", line, partial(restore_after_crash, str(lost.path)))

    def restore_after_crash(path: str) -> None:
        window.state.notify(topic="crash")
        store.open(path)

    menu.aboutToShow.connect(list_autosaves)
    store.set_aside.connect(partial(offer, "recovery"))
    QTimer.singleShot(0, window, offer_after_crash)
