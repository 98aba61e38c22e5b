"""The lesson that is under way, a step at a time."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QFrame, QSizePolicy

from workbench.engine.teaching.lessons import Lesson
from workbench.gui.widgets.basic import ElidedLabel, button, label, set_text_or_hide
from workbench.gui.widgets.layouts import column, grow, row


class LessonPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setProperty("role", "info")
        self.lesson: Lesson | None = None
        self._at = 0
        self.title, self._place = ElidedLabel(role="heading"), label(role="muted")
        self.text, self.question = label(wrap=True), label(wrap=True)
        self.reveal = button("Show the answer", partial(self._turn, 0, answered=True), "link")
        self.back, self.on = (
            button(text, partial(self._turn, by), "link") for text, by in (("Back", -1), ("Next", 1))
        )
        end = button("End the lesson", self.end, "link")
        top = row(grow(self.title), self.reveal, self._place, self.back, self.on, end)
        self.setLayout(column(top, self.text, self.question, spacing=0, margins=(10, 4, 8, 6)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        for each in (self.text, self.question):
            each.setMinimumWidth(1)
        self.end()

    def start(self, lesson: Lesson, tabs: Collection[str]) -> None:
        """Show a lesson's first step. The panel is visible only on the tabs named."""
        self.lesson, self._at, self._tabs = lesson, 0, tabs
        self.title.setText(lesson.title)
        self._turn(0)
        self.show()

    def _turn(self, by: int, answered: bool = False) -> None:
        assert self.lesson is not None
        self._at += by
        step, count = self.lesson.steps[self._at], len(self.lesson.steps)
        asked = f"Question: {step.question}" * bool(step.question) + f"  Answer: {step.answer}" * answered
        for part, words in ((self.text, step.text), (self.question, asked)):
            set_text_or_hide(part, " ".join(words.split()))
        self.reveal.setVisible(bool(step.answer) and not answered)
        self._place.setText(f"Step {self._at + 1} of {count}")
        self.back.setEnabled(self._at > 0)
        self.on.setEnabled(self._at + 1 < count)
        for control in (self._place, self.back, self.on):
            control.setVisible(count > 1)

    def follow_tab(self, name: str) -> None:
        self.setVisible(name in self._tabs)

    def end(self) -> None:
        self.lesson, self._tabs = None, ()
        self.hide()
