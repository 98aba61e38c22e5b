"""The Lessons menu: the course, and then a teacher's and a student's own files."""

from functools import partial

from workbench.engine.teaching.lesson_file import course
from workbench.engine.teaching.lessons import AnyLesson
from workbench.engine.writing.exports import LESSON_SUFFIX
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.shell.services import Services
from workbench.gui.widgets.actions import Action, MenuEntry, MenuSection, Separator


def _start(lesson: AnyLesson) -> Action[Services]:
    return Action(f"lesson-{lesson.name}", lesson.title, lambda app: app.lessons.start(lesson))


def _open(app: Services) -> None:
    for path in ask_files(app.window, "Open a lesson", f"Workbench lessons (*{LESSON_SUFFIX})")[:1]:
        app.lessons.open(path)


def _save(app: Services, homework: bool) -> None:
    from workbench.gui.shell.coursework import LessonWriter

    LessonWriter(app.window, app.state, app.navigation, homework=homework)


def _hand_in(app: Services) -> None:
    from workbench.gui.shell.coursework import hand_in

    hand_in(app.window, app.state, app.store)


ENTRIES: list[MenuEntry[Services]] = [
    *(
        MenuSection(f"&{number}  {unit}", list(map(_start, lessons)))
        for number, (unit, lessons) in enumerate(course().items(), 1)
    ),
    Separator(),
    Action("open-lesson", "&Open a lesson or a homework…", _open),
    Action(
        "hand-in",
        "Hand &in…",
        _hand_in,
        help="Save your project and a PDF of your answers, for your teacher.",
        enabled=Services.has_project,
    ),
    Separator(),
    Action("save-lesson", "&Save as a lesson…", partial(_save, homework=False)),
    Action("save-homework", "Save as &homework…", partial(_save, homework=True)),
]
