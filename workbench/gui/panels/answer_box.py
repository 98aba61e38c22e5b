"""Where a student writes the answer to one question, and attaches what is in view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.runs.worksheet import (
    MOST_ANSWER_CHARACTERS,
    MOST_ATTACHMENTS,
    Attachment,
    WrittenAnswer,
)
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import button, having, literal
from workbench.gui.widgets.layouts import boxed, clear, column, grow, row
from workbench.gui.widgets.text_size import follow_font

_MOST_LINES = 4
_TITLES_CHARACTERS = 66


class AnswerBox(QWidget):
    changed = Signal(object)

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self.answer = state, WrittenAnswer()
        self.box = having(QPlainTextEdit(placeholderText="Your answer"), tabChangesFocus=True)
        having(self.box, objectName="answer", accessibleName="Your answer")
        self.box.document().setDocumentMargin(2)
        self.box.textChanged.connect(self._typed)
        self.box.document().documentLayout().documentSizeChanged.connect(self._fit)
        follow_font(self.box, self._fit)
        self.attach = button(
            "Attach…", self._offer, help="Attach a plot, a table or the run that is in view."
        )
        self.attach.setObjectName("attach")
        self._links = row(spacing=0)
        self._attached = boxed(self._links)
        self._attached.setMinimumWidth(1)
        typing = row(grow(self.box), self.attach)
        typing.setAlignment(self.attach, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(typing, self._attached, spacing=2, margins=(0, 3, 0, 0)))

    def _fit(self) -> None:
        """It grows with the answer, since every line of it is taken from the plots."""
        lines = round(self.box.document().size().height())
        policy = Qt.ScrollBarPolicy
        self.box.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if lines > _MOST_LINES else policy.ScrollBarAlwaysOff
        )
        self.box.setFixedHeight(min(max(lines, 1), _MOST_LINES) * self.box.fontMetrics().lineSpacing() + 13)

    def show_answer(self, answer: WrittenAnswer) -> None:
        self.answer = answer
        if answer.text != self.box.toPlainText():
            with QSignalBlocker(self.box):
                self.box.setPlainText(answer.text)
        self._fit()
        clear(self._links)
        for at, each in enumerate(answer.attachments):
            most = _TITLES_CHARACTERS // len(answer.attachments)
            title = each.title if len(each.title) <= most else f"{each.title[: most - 1]}…"
            remove = button("✕", partial(self._remove, at), "link", "Remove this attachment.")
            remove.setAccessibleName(f"Remove {each.title}")
            self._links.addWidget(button(title, partial(self._open, each), "link", each.title))
            self._links.addWidget(remove)
            self._links.addSpacing(10)
        self._links.addStretch(1)
        self._attached.setVisible(bool(answer.attachments))

    def _typed(self) -> None:
        if len(text := self.box.toPlainText()) > MOST_ANSWER_CHARACTERS:
            limit = f"An answer may have {MOST_ANSWER_CHARACTERS:,} characters. The rest is not saved."
            self._state.complain(limit)
        self.answer = replace(self.answer, text=text)
        self.changed.emit(self.answer)

    def _offer(self) -> None:
        from workbench.gui.panels.attaching import attachable

        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        full = len(self.answer.attachments) >= MOST_ATTACHMENTS
        for title, capture in () if full else attachable(self.window(), self._state):
            menu.addAction(literal(title), partial(self._add, capture))
        if menu.isEmpty():
            why = (
                f"An answer may have {MOST_ATTACHMENTS} attachments"
                if full
                else "No plot or table is in view"
            )
            menu.addAction(why).setEnabled(False)
        menu.popup(self.attach.mapToGlobal(self.attach.rect().bottomLeft()))

    def _add(self, capture: Callable[[], Attachment]) -> None:
        try:
            self._set_attachments((*self.answer.attachments, capture()))
        except WorkbenchError as error:
            self._state.complain(error)

    def _remove(self, at: int) -> None:
        self._set_attachments(self.answer.attachments[:at] + self.answer.attachments[at + 1 :])

    def _set_attachments(self, attachments: tuple[Attachment, ...]) -> None:
        self.show_answer(replace(self.answer, attachments=attachments))
        self.changed.emit(self.answer)

    def _open(self, attachment: Attachment) -> None:
        from workbench.gui.views.attachment_view import show_attachment

        show_attachment(self, attachment)
