"""The title and steps of a lesson or a homework that is about to be saved."""

import contextlib
import hashlib
import json
from collections.abc import Callable
from dataclasses import astuple, replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from workbench.engine.teaching.lesson_file import MOST_STEP_POINTS, MOST_STEPS
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.gui.dialogs.prompts import ToolDialog
from workbench.gui.state.settings import settings
from workbench.gui.widgets.basic import Note, button, delayed, having, label, set_text_or_hide
from workbench.gui.widgets.layouts import Card, ScrollPage, boxed, column, grow, row

_KEEP_MS = 500
_NEW_STEP = LessonStep(points=1)


def _draft_key(start: Lesson | None) -> str:
    """Each lesson that is being changed has a draft of its own."""
    digest = hashlib.sha256(ascii(start and (start.title, start.steps)).encode()).hexdigest()
    return f"lesson-drafts/{digest[:16]}"


def _draft(key: str) -> Lesson | None:
    with contextlib.suppress(ValueError, TypeError):
        title, steps = json.loads(str(settings().value(key, "")))
        return Lesson(str(title), tuple(LessonStep(str(a), str(b), str(c), int(d)) for a, b, c, d in steps))
    return None


class _StepCard(Card):
    def __init__(self, number: int, step: LessonStep, homework: bool) -> None:
        super().__init__(f"Step {number}")
        self._homework = homework
        self.text = having(QPlainTextEdit(step.text), tabChangesFocus=True)
        self.text.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 16)
        self.question = QLineEdit(step.question, placeholderText="optional")
        self.answer = QLineEdit(
            step.answer, placeholderText="only you will see it" if homework else "optional"
        )
        self.points = having(QSpinBox(maximum=MOST_STEP_POINTS), accessibleName=f"Points, step {number}")
        self.points.setValue(step.points)
        named = {"What to do": self.text, "Question": self.question, "Answer": self.answer}
        form = QFormLayout()
        for name, box in named.items():
            box.setAccessibleName(f"{name}, step {number}")
            scored = homework and box is self.question
            form.addRow(name, boxed(row(grow(box), label("Points"), self.points)) if scored else box)
        for line in (self.question, self.answer):
            line.setCursorPosition(0)
        self.body.addLayout(form)

    @property
    def typed(self) -> LessonStep:
        return LessonStep(
            self.text.toPlainText(), self.question.text(), self.answer.text(), self.points.value()
        )

    @property
    def step(self) -> LessonStep:
        question = self.question.text().strip()
        points = self.points.value() if self._homework and question else 0
        return LessonStep(self.text.toPlainText().strip(), question, self.answer.text().strip(), points)


class LessonDialog(ToolDialog):
    """It stays open until `save` closes it. What was typed and not saved is there when it next opens."""

    def __init__(
        self,
        parent: QWidget,
        start: Lesson | None,
        save: Callable[["LessonDialog", Lesson], object],
        *,
        homework: bool,
    ) -> None:
        super().__init__(parent, "lesson-dialog", "Save as homework" if homework else "Save as a lesson")
        self._save, self.homework = save, homework
        self._key, self._keep_soon = _draft_key(start), delayed(self, _KEEP_MS, self._keep_draft)
        draft = _draft(self._key)
        shown = draft or start or Lesson("", (_NEW_STEP,))
        self.title = having(QLineEdit(shown.title, maxLength=100), accessibleName="Title")
        self.title.textChanged.connect(self._typing)
        self.cards: list[_StepCard] = []
        self._steps, page = column(None), ScrollPage("Steps")
        page.setWidget(boxed(self._steps))
        self.students, self.teachers, self.warning = Note(), Note(), label(role="caution", wrap=True)
        self.warning.hide()
        self.note = Note(
            "You typed this earlier, and did not save it. " * bool(draft) + "An empty step is left out."
        )
        self.add_button = button("Add a step", lambda: self._add(_NEW_STEP).text.setFocus())
        self.save_button = button("Save both files…" if homework else "Save…", self._ask, "primary")
        for step in shown.steps:
            # Only a question of a homework can have been given 0 points on purpose.
            settled = draft or step.points or (shown.homework and step.question)
            self._add(step if settled else replace(step, points=1))
        bar = page.verticalScrollBar()
        self.add_button.clicked.connect(
            lambda: bar.rangeChanged.connect(
                lambda _, end: bar.setValue(end), Qt.ConnectionType.SingleShotConnection
            )
        )
        files = {"The students' file": self.students, "Your own file": self.teachers}
        contents = (
            row(*(grow(Card(title, note, None)) for title, note in files.items()))
            if homework
            else self.students
        )
        buttons = self.button_box(QDialogButtonBox.StandardButton.Cancel, self.save_button)
        last = row(self.add_button, grow(self.note), buttons)
        self.lay_out(row(label("Title"), self.title), grow(page), contents, self.warning, last)
        self.resize(760, min(640, parent.window().height() - 40))

    def say_contents(self, students: str, teachers: str = "", warning: str = "") -> None:
        """What goes into each file."""
        self.students.say(students)
        self.teachers.say(teachers)
        set_text_or_hide(self.warning, warning)

    def _add(self, step: LessonStep) -> _StepCard:
        self.cards.append(card := _StepCard(len(self.cards) + 1, step, self.homework))
        for box in (card.text, card.question, card.answer, card.points):
            box.textChanged.connect(self._typing)
        self._steps.insertWidget(len(self.cards) - 1, card)
        self.add_button.setEnabled(len(self.cards) < MOST_STEPS)
        return card

    def _typing(self) -> None:
        if not self._keep_soon.isActive():
            self._keep_soon.start()

    def _keep_draft(self) -> None:
        if self.title.text().strip() or any(card.step != LessonStep() for card in self.cards):
            steps = [astuple(card.typed) for card in self.cards]
            settings().setValue(self._key, json.dumps([self.title.text(), steps]))
        else:
            settings().remove(self._key)

    def done(self, result: int) -> None:
        if result == self.DialogCode.Accepted:
            settings().remove(self._key)
        elif self._keep_soon.isActive():
            self._keep_draft()
        self._keep_soon.stop()
        super().done(result)

    def _ask(self) -> None:
        steps = tuple(card.step for card in self.cards if card.step != LessonStep())
        if not (self.title.text().strip() and steps):
            self.note.refuse("Give it a title, and at least one step.")
        else:
            self._save(self, Lesson(self.title.text().strip(), steps))
