"""Saving a lesson or a homework, and handing one in."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import PROJECT_SUFFIX, snapshot
from workbench.engine.teaching.hand_in import handed_worksheet
from workbench.engine.teaching.lesson_file import lesson_of
from workbench.engine.teaching.lessons import Lesson
from workbench.engine.workflows import lesson_export
from workbench.engine.workflows.reproduction import file_stem
from workbench.engine.writing.atomic import write_bytes
from workbench.gui.dialogs.destinations import ask_destination, start_writing
from workbench.gui.dialogs.hand_in import HandInDialog
from workbench.gui.dialogs.lesson_writing import LessonDialog
from workbench.gui.dialogs.prompts import ask_save_path, unused_path
from workbench.gui.shell.lessons import ON_CORPUS
from workbench.gui.shell.navigation import Navigation
from workbench.gui.state.app_state import AppState
from workbench.gui.state.drawing import drawing
from workbench.gui.state.project_store import ProjectStore
from workbench.gui.tabs import HOME
from workbench.plots.canvas.steps import Draw


class LessonWriter:
    """Saves what is in view: the playground if that is, and otherwise the corpus and the recipe."""

    def __init__(self, window: QWidget, state: AppState, navigation: Navigation, *, homework: bool) -> None:
        self._state, self._navigation, self._tab = state, navigation, navigation.current
        self._project = None if self._tab == "playground" or not state.project else snapshot(state.project)
        if self._project is None and self._tab != "playground":
            state.notify(
                "First open a corpus or the playground, and set it up as the students should find it."
            )
            return
        dialog = LessonDialog(window, navigation.lesson.lesson, self._save, homework=homework)
        contents = self._homework_contents if homework else self._lesson_contents
        dialog.jobs.start(
            "contents", "", contents, lambda lines: dialog.say_contents(*lines), dialog.note.refuse
        )
        dialog.open()

    def _homework_contents(self, progress: Progress) -> tuple[str, ...]:
        return lesson_export.homework_contents(self._project, progress)

    def _lesson_contents(self, progress: Progress) -> tuple[str, ...]:
        what = "this corpus and recipe, on this tab" if self._project else "the playground as it is now"
        caveat = lesson_export.lesson_caveat(self._project, progress) if self._project else ""
        return (
            f"A student who drops the file on Workbench gets {what}, and can read your answers. {caveat}",
        )

    def _save(self, dialog: LessonDialog, outline: Lesson) -> None:
        state, project, homework = self._state, self._project, dialog.homework
        if (path := ask_destination(dialog, state, "lesson", outline.title)) is None:
            return
        points: Any = None if project else self._navigation.tab("playground").as_lesson(outline)
        tab = self._tab if self._tab in ON_CORPUS else HOME

        def work(progress: Progress) -> Path | None:
            if homework and project:
                return lesson_export.export_homework(project, outline, tab, path, progress)
            if homework:
                return lesson_export.save_homework(points, path)
            lesson = lesson_export.lesson_on(project, outline, tab, progress) if project else points
            lesson_export.save_lesson(lesson, path)
            return None

        def saved(teachers: Path | None) -> None:
            both = (
                f"Give your students {path}. Do not share {teachers and teachers.name}: you need it for "
                "marking."
            )
            state.notify(both if teachers else f"Saved {path}.")
            if isValid(dialog):
                dialog.accept()

        def failed(error: WorkbenchError) -> None:
            (dialog.note.refuse if isValid(dialog) else state.complain)(error)

        state.jobs.start(("export", path), f"Writing {path.name}", work, saved, failed)


def hand_in(window: QWidget, state: AppState, store: ProjectStore) -> None:
    """The project is saved under a new name, as by Save as, and its PDF goes beside it."""
    from workbench.plots.output.hand_in import hand_in_pdf

    if (project := state.project) is None:
        return

    def write() -> bool:
        state.runs_changed.emit()
        worksheet = handed_worksheet(project)
        title = lesson_of(worksheet).title if worksheet else project.corpus.name
        stem = "-".join(file_stem(each.replace(".", " ")) for each in (project.student, title))
        if (path := ask_save_path(dialog, "Hand in", stem, {PROJECT_SUFFIX: "Workbench project"})) is None:
            return False
        replaces, handed = path.exists(), snapshot(project)

        def write_pdf() -> None:
            # The user has agreed to replace an earlier hand-in, and so its PDF, but no other.
            saved = store.path or path
            beside = saved.with_suffix(".pdf")
            beside = beside if replaces and saved == path else unused_path(beside)

            def work(_: Progress, draw: Draw) -> str:
                write_bytes(beside, hand_in_pdf(handed, draw))
                return f"Send your teacher {saved.name} and {beside.name}. Both are in {saved.parent}."

            start_writing(state, beside, drawing(work))

        store.save(path, write_pdf)
        return True

    try:
        dialog = HandInDialog(window, project, state.record, write)
    except WorkbenchError as error:
        state.complain(error)
    else:
        dialog.open()
