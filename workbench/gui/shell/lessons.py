"""Starting a lesson, and showing its text."""

from functools import partial

from PySide6.QtCore import QObject

from workbench.engine.base.progress import Progress
from workbench.engine.playground.lessons import PointLesson, TextLesson
from workbench.engine.runs.project import Project
from workbench.gui.shell.navigation import Navigation
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs import WORKSPACES


class Lessons(QObject):
    def __init__(self, state: AppState, navigation: Navigation) -> None:
        super().__init__(navigation)
        self._state, self._navigation = state, navigation
        # The lesson whose corpus is being opened, by its project.
        self._opening: dict[Project, TextLesson] = {}
        state.project_changed.connect(self._opened)
        state.lesson_wanted.connect(self.start)

    def start(self, lesson: PointLesson | TextLesson) -> None:
        if isinstance(lesson, TextLesson):
            self._state.open_project(partial(self._make, lesson))
        else:
            self._navigation.show_tab("playground").playground.start_lesson(lesson)
            self._tell(lesson)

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
            self._navigation.show_tab(lesson.tab)
            self._tell(lesson)

    def _tell(self, lesson: PointLesson | TextLesson) -> None:
        on_corpus = [tab.name for each in WORKSPACES if each.needs_corpus for tab in each.tabs]
        tabs = on_corpus if isinstance(lesson, TextLesson) else ["playground"]
        self._navigation.lesson.tell(lesson.title, lesson.text, tabs)
