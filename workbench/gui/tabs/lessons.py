"""The course, in which each lesson is a card that starts it, and the lessons that have answers."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.runs.worksheet import Worksheet
from workbench.engine.teaching.lesson_file import LESSONS, course, lesson_of
from workbench.engine.teaching.lessons import AnyLesson
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Note, button
from workbench.gui.widgets.card_button import card_button
from workbench.gui.widgets.layouts import Card, ScrollPage, boxed, clear, column, grow, row

_COLUMNS = 3
_ABOUT = "The lessons are in the order of a course. Click one to start it, or drop a homework on the window."


def _lay_out(cards: Iterable[QWidget], grid: QGridLayout) -> QGridLayout:
    for at, card in enumerate(cards):
        grid.addWidget(card, *divmod(at, _COLUMNS))
    for at in range(_COLUMNS):
        grid.setColumnStretch(at, 1)
    return grid


class LessonsTab(ScrollPage):
    def __init__(self, state: AppState) -> None:
        super().__init__(sideways=True)
        self._state, self._begun = state, QGridLayout()
        self._own = Card("Your answers in this project", self._begun)
        units = (
            Card(unit, _lay_out(map(self._lesson_card, lessons), QGridLayout()))
            for unit, lessons in course().items()
        )
        opening = button(
            "Open a lesson or a homework…", partial(state.action_wanted.emit, "open-lesson"), "link"
        )
        self.setWidget(boxed(column(row(grow(Note(_ABOUT)), opening), self._own, *units, None)))
        state.project_changed.connect(self._list_worksheets)

    def _lesson_card(self, lesson: AnyLesson) -> QWidget:
        title = f"{LESSONS.names().index(lesson.name) + 1}. {lesson.title}"
        start = partial(self._state.lesson_wanted.emit, lesson)
        return card_button(f"lesson:{lesson.name}", title, lesson.goal, start, 3)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list_worksheets()

    def _list_worksheets(self) -> None:
        worksheets = self._state.project.worksheets if self._state.project else ()
        clear(self._begun)
        _lay_out((self._worksheet_card(*each) for each in enumerate(worksheets)), self._begun)
        self._own.setVisible(bool(worksheets))

    def _worksheet_card(self, at: int, worksheet: Worksheet) -> QWidget:
        try:
            lesson = lesson_of(worksheet)
        except WorkbenchError as error:
            return Note(str(error))
        answered = sum(bool(worksheet.answer(step)) for step in lesson.questions)
        about = (
            f"You have answered {answered} of {counted(len(lesson.questions), 'question')}. Click to go on."
        )
        return card_button(
            f"worksheet:{at}", lesson.title, about, partial(self._state.worksheet_wanted.emit, worksheet), 2
        )
