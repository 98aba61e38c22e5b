"""Opening and starting lessons, and keeping their answers in the project."""

import contextlib
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.runs.worksheet import Worksheet
from workbench.engine.teaching.lesson_file import (
    lesson_of,
    load_lesson,
    parse_drawn,
    worksheet_for,
    write_drawn,
)
from workbench.engine.teaching.lessons import AnyLesson, PointLesson, TextLesson
from workbench.engine.teaching.playground.points import Points
from workbench.gui.shell.navigation import Navigation
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs import HOME, WORKSPACES

ON_CORPUS = [tab.name for each in WORKSPACES if each.needs_corpus for tab in each.tabs]


class Lessons(QObject):
    def __init__(self, state: AppState, navigation: Navigation) -> None:
        super().__init__(navigation)
        self._state, self._navigation, self._panel = state, navigation, navigation.lesson
        # The project that is being made for answers in the playground, which had none to go into.
        self._home_for_answers: Project | None = None
        state.project_changed.connect(self._opened)
        state.lesson_wanted.connect(self.start)
        state.worksheet_wanted.connect(self.resume)
        self._panel.changed.connect(self._keep_answers)
        self._follows_drawing = False

    def open(self, path: str) -> None:
        def start(lesson: AnyLesson) -> None:
            self._state.notify(topic="error")
            self.start(lesson)

        self._state.jobs.start("open", "Opening the lesson", lambda _: load_lesson(path), start)

    def start(self, lesson: AnyLesson) -> None:
        """A lesson on texts, and any homework, opens a project of its own. Others leave the project open."""
        if isinstance(lesson, TextLesson) or lesson.homework:
            self._state.open_project(partial(_project_for, lesson))
            return
        fresh = worksheet_for(lesson, own=False)
        kept = self._state.project.worksheets if self._state.project else ()
        self._show(lesson, next((each for each in kept if each.lesson == fresh.lesson), fresh))

    def resume(self, worksheet: Worksheet) -> None:
        try:
            self._show(lesson_of(worksheet), worksheet)
        except WorkbenchError as error:
            self._navigation.show_tab(HOME)
            self._state.complain(error)

    def _show(self, lesson: AnyLesson, worksheet: Worksheet) -> None:
        if isinstance(lesson, TextLesson):
            self._navigation.show_tab(lesson.tab if lesson.tab in ON_CORPUS else HOME)
            self._panel.start(lesson, worksheet, [*ON_CORPUS, "playground"] if lesson.homework else ON_CORPUS)
        else:
            tab = self._navigation.show_tab("playground")
            tab.start_lesson(lesson)
            self._panel.start(lesson, worksheet, ["playground"])
            if not self._follows_drawing:
                self._follows_drawing = True
                tab.playground.drawn.connect(self._keep_drawn)
            if worksheet.drawn:
                try:
                    tab.playground.show_points(parse_drawn(worksheet.drawn))
                except WorkbenchError as error:
                    self._state.complain(error)

    def _keep_drawn(self, points: Points | None) -> None:
        if isinstance(self._panel.lesson, PointLesson):
            drawn = write_drawn(points) if points else ""
            self._panel.worksheet = replace(self._panel.worksheet, drawn=drawn)
            self._keep_answers()

    def _opened(self) -> None:
        project, awaited, self._home_for_answers = self._state.project, self._home_for_answers, None
        assert project is not None
        if project is awaited and self._panel.lesson:
            # More may have been typed while it was being opened.
            self._panel.worksheet = replace(self._panel.worksheet, own=True)
            # Later, or the store would take the answers for a part of what was opened, and so for saved.
            QTimer.singleShot(0, self, self._keep_answers)
            return
        self._panel.end()
        if worksheet := project.own_worksheet:
            self.resume(worksheet)
            # A corpus that is being labelled is not trained when it opens, but a homework needs a run.
            homework = self._panel.lesson and self._panel.lesson.homework
            if homework and project.being_labelled and not (project.records or self._state.costly):
                QTimer.singleShot(0, self, self._state.train)

    def _keep_answers(self) -> None:
        project, worksheet = self._state.project, self._panel.worksheet
        if project and (
            worksheet.answers or worksheet.lesson in (each.lesson for each in project.worksheets)
        ):
            project.keep(worksheet)
            self._state.modified.emit()
        elif worksheet.answers and not self._home_for_answers:
            with contextlib.suppress(WorkbenchError):
                made = self._home_for_answers = _project_for(lesson_of(worksheet), Progress())
                self._state.open_project(lambda _: made)


def _project_for(lesson: AnyLesson, progress: Progress) -> Project:
    project = lesson.project(progress)
    project.built_in, project.worksheets = True, (worksheet_for(lesson, own=True),)
    return project
