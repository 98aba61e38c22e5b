"""The Lessons menu."""

from functools import partial
from typing import TYPE_CHECKING

from workbench.engine.base.progress import Progress
from workbench.engine.playground.lessons import LESSONS, PointLesson, TextLesson
from workbench.engine.runs.project import Project

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def install(window: "MainWindow") -> None:
    state = window.state
    # The lesson whose corpus is being opened, by its project.
    opening: dict[Project, TextLesson] = {}

    def tell(lesson: PointLesson | TextLesson) -> None:
        state.notify(f"{lesson.title}. {lesson.text}", topic="lesson")

    def make(lesson: TextLesson, progress: Progress) -> Project:
        opening[project := lesson.project(progress)] = lesson
        project.built_in = True
        return project

    def start(lesson: PointLesson | TextLesson) -> None:
        if isinstance(lesson, TextLesson):
            state.open_project(partial(make, lesson))
            return
        window.show_tab("playground").playground.start_lesson(lesson)  # type: ignore[attr-defined]
        tell(lesson)

    def opened() -> None:
        lesson = opening.get(state.project) if state.project else None
        opening.clear()
        if lesson is None:
            state.notify(topic="lesson")
            return
        window.show_tab(lesson.tab)
        tell(lesson)

    state.project_changed.connect(opened)
    for lesson in LESSONS:
        place = ("Lessons", int(isinstance(lesson, TextLesson)))
        window.commands.add(place, f"lesson-{lesson.name}", lesson.title, partial(start, lesson))
