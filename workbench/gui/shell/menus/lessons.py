"""The Lessons menu: those on points, then those on texts."""

from workbench.engine.playground.lessons import LESSONS, PointLesson, TextLesson
from workbench.gui.shell.services import Services
from workbench.gui.widgets.actions import Action, Entry, Separator


def _start(lesson: PointLesson | TextLesson) -> Action[Services]:
    return Action(name=f"lesson-{lesson.name}", text=lesson.title, run=lambda app: app.lessons.start(lesson))


ENTRIES: list[Entry[Services]] = [
    *(_start(lesson) for lesson in LESSONS if isinstance(lesson, PointLesson)),
    Separator(),
    *(_start(lesson) for lesson in LESSONS if isinstance(lesson, TextLesson)),
]
