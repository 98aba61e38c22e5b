"""The lessons, each a card that starts it."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from workbench.engine.teaching.lesson_file import LESSONS
from workbench.engine.teaching.lessons import PointLesson, TextLesson
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.card_button import card_button
from workbench.gui.widgets.layouts import Card, ScrollPage, boxed, column

_COLUMNS = 3
_GROUPS = (("On points in a plane", PointLesson), ("On texts", TextLesson))


class LessonsTab(ScrollPage):
    def __init__(self, state: AppState) -> None:
        super().__init__(sideways=True)
        groups = []
        for title, kind in _GROUPS:
            groups.append(Card(title, grid := QGridLayout()))
            for at, lesson in enumerate(each for each in LESSONS if isinstance(each, kind)):
                start = partial(state.lesson_wanted.emit, lesson)
                card = card_button(f"lesson:{lesson.name}", lesson.title, lesson.summary, start, 2)
                grid.addWidget(card, *divmod(at, _COLUMNS))
        self.setWidget(boxed(column(*groups, None)))
