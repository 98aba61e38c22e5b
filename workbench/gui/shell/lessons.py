"""Opening, starting and saving lessons."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import snapshot
from workbench.engine.teaching.lesson_file import load_lesson
from workbench.engine.teaching.lessons import Lesson, PointLesson, TextLesson
from workbench.gui.dialogs.destinations import ask_destination
from workbench.gui.shell.navigation import Navigation
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs import WORKSPACES

if TYPE_CHECKING:
    from workbench.gui.dialogs.lesson_writing import LessonDialog

_ON_CORPUS = [tab.name for each in WORKSPACES if each.needs_corpus for tab in each.tabs]


class Lessons(QObject):
    def __init__(self, state: AppState, navigation: Navigation) -> None:
        super().__init__(navigation)
        self._state, self._navigation = state, navigation
        # The lesson whose corpus is being opened, by its project.
        self._opening: dict[Project, TextLesson] = {}
        state.project_changed.connect(self._opened)
        state.lesson_wanted.connect(self.start)

    def open(self, path: str) -> None:
        def start(lesson: PointLesson | TextLesson) -> None:
            self._state.notify(topic="error")
            self.start(lesson)

        self._state.jobs.start("open", "Opening the lesson", lambda _: load_lesson(path), start)

    def start(self, lesson: PointLesson | TextLesson) -> None:
        if isinstance(lesson, TextLesson):
            self._state.open_project(partial(self._make, lesson))
        else:
            self._navigation.show_tab("playground").playground.start_lesson(lesson)
            self._show_steps(lesson)

    def _make(self, lesson: TextLesson, progress: Progress) -> Project:
        self._opening[project := lesson.project(progress)] = lesson
        project.built_in = True
        return project

    def _opened(self) -> None:
        lesson = self._opening.get(self._state.project) if self._state.project else None
        self._opening.clear()
        if lesson is None:
            self._navigation.lesson.end()
        else:
            self._navigation.show_tab(lesson.tab if lesson.tab in _ON_CORPUS else "overview")
            self._show_steps(lesson)

    def _show_steps(self, lesson: PointLesson | TextLesson) -> None:
        self._navigation.lesson.start(
            lesson, _ON_CORPUS if isinstance(lesson, TextLesson) else ["playground"]
        )

    @property
    def can_save(self) -> bool:
        return self._navigation.current == "playground" or self._state.project is not None

    def ask_to_save(self, parent: QWidget) -> None:
        from workbench.engine.workflows.lesson_export import lesson_caveat
        from workbench.gui.dialogs.lesson_writing import LessonDialog

        on_points = self._navigation.current == "playground"
        what = "these points and learners" if on_points else "this corpus and recipe, on this tab"
        about = f"A student who drops the file on Workbench gets {what}."
        if self._state.project and not on_points:
            about = f"{about} {lesson_caveat(self._state.project)}".strip()
        LessonDialog(parent, about, self._navigation.lesson.lesson, self._save).open()

    def _save(self, dialog: "LessonDialog", written: Lesson) -> None:
        from workbench.engine.workflows.lesson_export import export_lesson, save_lesson

        state, tab = self._state, self._navigation.current
        if (path := ask_destination(dialog, state, "lesson", written.title)) is None:
            return
        points = self._navigation.show_tab(tab).playground.as_lesson(written) if tab == "playground" else None
        project = state.project and snapshot(state.project)

        def work(progress: Progress) -> None:
            if points:
                save_lesson(points, path)
            elif project:
                export_lesson(project, written, tab if tab in _ON_CORPUS else "overview", path, progress)

        def saved(_: None) -> None:
            state.notify(f"Saved {path}.")
            if isValid(dialog):
                dialog.accept()

        def failed(error: WorkbenchError) -> None:
            (dialog.note.refuse if isValid(dialog) else state.complain)(error)

        state.jobs.start(("export", path), f"Writing {path.name}", work, saved, failed)
