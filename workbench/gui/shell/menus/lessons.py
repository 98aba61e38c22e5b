"""The Lessons menu: those on points, then those on texts."""

from workbench.engine.teaching.lesson_file import LESSONS
from workbench.engine.teaching.lessons import PointLesson, TextLesson
from workbench.engine.writing.exports import LESSON_SUFFIX
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.shell.services import Services
from workbench.gui.widgets.actions import Action, MenuEntry, Separator


def _start(lesson: PointLesson | TextLesson) -> Action[Services]:
    return Action(f"lesson-{lesson.name}", lesson.title, lambda app: app.lessons.start(lesson))


def _open(app: Services) -> None:
    app.open(ask_files(app.window, "Open a lesson", f"Workbench lessons (*{LESSON_SUFFIX})")[:1])


def _save(app: Services) -> None:
    if app.lessons.can_save:
        app.lessons.ask_to_save(app.window)
    else:
        app.state.notify("First open a corpus or the playground, and set it up as the lesson should start.")


ENTRIES: list[MenuEntry[Services]] = [
    *(_start(lesson) for lesson in LESSONS if isinstance(lesson, PointLesson)),
    Separator(),
    *(_start(lesson) for lesson in LESSONS if isinstance(lesson, TextLesson)),
    Separator(),
    Action("open-lesson", "&Open a lesson…", _open),
    Action("save-lesson", "&Save as a lesson…", _save),
]
