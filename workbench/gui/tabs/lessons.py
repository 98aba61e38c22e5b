"""The course, in which each lesson is a card that starts it, and the lessons that have answers."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtGui import QResizeEvent, QShowEvent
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
from workbench.gui.widgets.text_size import scaled

_MOST_COLUMNS, _CARD_WIDTH = 4, 290
_ABOUT = "The lessons are in the order of a course. Click one to start it, or drop a homework on the window."


class _CardGroup(Card):
    """It has as many columns as leave room for each card's words."""

    def __init__(self, title: str, cards: Iterable[QWidget] = ()) -> None:
        grid = QGridLayout()
        super().__init__(title, grid)
        self._grid, self._columns = grid, _MOST_COLUMNS
        self.fill(cards)

    def fill(self, cards: Iterable[QWidget]) -> None:
        clear(self._grid)
        self._cards = list(cards)
        self.arrange(self._columns)

    def arrange(self, columns: int) -> None:
        self._columns = columns
        for at, card in enumerate(self._cards):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(at, columns))
        for at in range(_MOST_COLUMNS):
            self._grid.setColumnStretch(at, int(at < columns))


class LessonsTab(ScrollPage):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._own = state, _CardGroup("Your answers in this project")
        units = (_CardGroup(unit, map(self._lesson_card, lessons)) for unit, lessons in course().items())
        self._groups = [self._own, *units]
        ask = partial(state.action_wanted.emit, "open-lesson")
        heading = row(grow(Note(_ABOUT)), button("Open a lesson or a homework…", ask, "link"))
        self.setWidget(boxed(column(heading, *self._groups, None)))
        state.project_changed.connect(self._list_worksheets)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for group in self._groups:
            group.arrange(min(max(self.width() // scaled(_CARD_WIDTH), 1), _MOST_COLUMNS))
        super().resizeEvent(event)

    def _lesson_card(self, lesson: AnyLesson) -> QWidget:
        title = f"{LESSONS.names().index(lesson.name) + 1}. {lesson.title}"
        start = partial(self._state.lesson_wanted.emit, lesson)
        return card_button(f"lesson:{lesson.name}", title, lesson.goal, start, 3)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list_worksheets()

    def _list_worksheets(self) -> None:
        worksheets = self._state.project.worksheets if self._state.project else ()
        self._own.fill(self._worksheet_card(*each) for each in enumerate(worksheets))
        self._own.setVisible(bool(worksheets))

    def _worksheet_card(self, at: int, worksheet: Worksheet) -> QWidget:
        try:
            lesson = lesson_of(worksheet)
        except WorkbenchError as error:
            return Note(str(error))
        answered = sum(bool(worksheet.answer(step)) for step in lesson.questions)
        asked = counted(len(lesson.questions), "question")
        about = f"You have answered {answered} of {asked}. Click to continue."
        resume = partial(self._state.worksheet_wanted.emit, worksheet)
        return card_button(f"worksheet:{at}", lesson.title, about, resume, 2)
