"""The lesson that is under way, a step at a time, with the student's answer to its question."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from workbench.engine.base.phrases import counted
from workbench.engine.runs.worksheet import Worksheet, WrittenAnswer
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.gui.panels.answer_box import AnswerBox
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import ElidedLabel, button, label, set_text_or_hide
from workbench.gui.widgets.layouts import column, grow, row


class LessonPanel(QFrame):
    # `worksheet` has another answer, or another step in view.
    changed = Signal()
    # The step that has come into view, or None when the lesson has ended.
    turned = Signal(object)

    def __init__(self, state: AppState, commands: Actions) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setProperty("role", "info")
        self.lesson: Lesson | None = None
        self.worksheet = Worksheet("")
        self.title, self._place = ElidedLabel(role="heading"), label(role="muted")
        self.text, self.question = label(wrap=True), label(wrap=True)
        self.answer = AnswerBox(state)
        self.answer.changed.connect(self._answered)
        self.reveal = button("Show the answer", partial(self._show_step, revealed=True), "link")
        self.back, self.on = (
            button(text, partial(self._turn, by), "link") for text, by in (("Back", -1), ("Next", 1))
        )
        self.hand_in = commands.button("hand-in", "Hand in…")
        end = button(
            "✕", self.end, "link", "Close the lesson. You can find your answers again under Learn > Lessons."
        )
        end.setAccessibleName("Close the lesson")
        top = row(grow(self.title), self.reveal, self._place, self.back, self.on, self.hand_in, end)
        self.setLayout(column(top, self.text, self.question, self.answer, spacing=0, margins=(10, 4, 8, 6)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        for each in (self.text, self.question):
            each.setMinimumWidth(1)
        self.end()

    def start(self, lesson: Lesson, worksheet: Worksheet, tabs: Collection[str]) -> None:
        """Show the step at which the worksheet was left. The panel is visible only on the tabs named."""
        self.lesson, self._tabs = lesson, tabs
        self.worksheet = replace(worksheet, step=min(max(worksheet.step, 0), len(lesson.steps) - 1))
        self.title.setText(lesson.title)
        self._show_step()
        self.show()

    @property
    def step(self) -> LessonStep | None:
        return self.lesson.steps[self.worksheet.step] if self.lesson else None

    def _turn(self, by: int) -> None:
        self.worksheet = replace(self.worksheet, step=self.worksheet.step + by)
        self._show_step()
        self.changed.emit()

    def _show_step(self, revealed: bool = False) -> None:
        assert self.lesson is not None
        at, count = self.worksheet.step, len(self.lesson.steps)
        step = self.lesson.steps[at]
        set_text_or_hide(self.text, " ".join(step.text.split()))
        asked = f"{self._numbered(self.lesson, at)}: {step.question}" if step.question else ""
        set_text_or_hide(self.question, " ".join((asked + f" Answer: {step.answer}" * revealed).split()))
        self.answer.show_answer(self.worksheet.answer(at))
        self.answer.setVisible(bool(step.question))
        self.reveal.setVisible(bool(step.answer) and not revealed)
        self._place.setText(f"Step {at + 1} of {count}")
        self.back.setEnabled(at > 0)
        self.on.setEnabled(at + 1 < count)
        for control in (self._place, self.back, self.on):
            control.setVisible(count > 1)
        self.hand_in.setVisible(self.lesson.homework == "student")
        self.turned.emit(step)

    @staticmethod
    def _numbered(lesson: Lesson, at: int) -> str:
        """A homework's questions are numbered, as they are when it is handed in."""
        if not lesson.homework:
            return "Question"
        points = lesson.steps[at].points
        return f"Question {lesson.questions.index(at) + 1}" + f" ({counted(points, 'point')})" * bool(points)

    def _answered(self, answer: WrittenAnswer) -> None:
        self.worksheet = self.worksheet.with_answer(self.worksheet.step, answer)
        self.changed.emit()

    def follow_tab(self, name: str) -> None:
        self.setVisible(name in self._tabs)

    def end(self) -> None:
        self.lesson, self._tabs = None, ()
        self.hide()
        self.turned.emit(None)
