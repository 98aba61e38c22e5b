"""The title and steps of a lesson that is about to be saved."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from workbench.engine.teaching.lesson_file import MOST_STEPS
from workbench.engine.teaching.lessons import Lesson, LessonStep
from workbench.gui.dialogs.prompts import Dialog
from workbench.gui.widgets.basic import Note, button, having, label
from workbench.gui.widgets.layouts import Card, ScrollPage, boxed, column, row


class _StepCard(Card):
    def __init__(self, number: int, step: LessonStep) -> None:
        super().__init__(f"Step {number}")
        self.text = having(QPlainTextEdit(step.text), tabChangesFocus=True)
        self.text.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.question, self.answer = (
            QLineEdit(each, placeholderText="optional") for each in (step.question, step.answer)
        )
        form = QFormLayout()
        for name, box in (("What to do", self.text), ("Question", self.question), ("Answer", self.answer)):
            box.setAccessibleName(f"{name}, step {number}")
            form.addRow(name, box)
        for line in (self.question, self.answer):
            line.setCursorPosition(0)
        self.body.addLayout(form)

    @property
    def step(self) -> LessonStep:
        return LessonStep(
            self.text.toPlainText().strip(), self.question.text().strip(), self.answer.text().strip()
        )


class LessonDialog(Dialog):
    """It stays open until `save` closes it, so that a refusal loses no typing."""

    def __init__(
        self,
        parent: QWidget,
        about: str,
        start: Lesson | None,
        save: Callable[["LessonDialog", Lesson], object],
    ) -> None:
        super().__init__(parent, "Save as a lesson")
        self._save = save
        self.title = having(QLineEdit(start.title if start else "", maxLength=100), accessibleName="Title")
        self.cards: list[_StepCard] = []
        self._steps, page = column(None), ScrollPage("Steps")
        page.setWidget(boxed(self._steps))
        self.note = Note(f"{about} An empty step is left out.")
        self.add_button = button("Add a step", lambda: self._add(LessonStep()).text.setFocus())
        self.save_button = button("Save…", self._ask, "primary")
        for step in start.steps if start else [LessonStep()]:
            self._add(step)
        bar = page.verticalScrollBar()
        self.add_button.clicked.connect(
            lambda: bar.rangeChanged.connect(
                lambda _, end: bar.setValue(end), Qt.ConnectionType.SingleShotConnection
            )
        )
        buttons = self.button_box(QDialogButtonBox.StandardButton.Cancel, self.save_button)
        self.lay_out(row(label("Title"), self.title), page, self.note, row(self.add_button, None, buttons))
        self.resize(720, 560)

    def _add(self, step: LessonStep) -> _StepCard:
        self.cards.append(card := _StepCard(len(self.cards) + 1, step))
        self._steps.insertWidget(len(self.cards) - 1, card)
        self.add_button.setEnabled(len(self.cards) < MOST_STEPS)
        return card

    def _ask(self) -> None:
        steps = tuple(card.step for card in self.cards if card.step != LessonStep())
        if not (self.title.text().strip() and steps):
            self.note.refuse("Give the lesson a title, and at least one step.")
        else:
            self._save(self, Lesson(self.title.text().strip(), steps))
