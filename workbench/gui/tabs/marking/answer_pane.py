"""One student's answer to one question, with the teacher's points and comment."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QLineEdit, QPlainTextEdit

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import in_full
from workbench.engine.base.phrases import listed
from workbench.engine.teaching.marking.gradebook import Gradebook, HandIn
from workbench.engine.teaching.marking.marks import Mark, parse_points
from workbench.gui.views.attachment_view import attachment_view
from workbench.gui.widgets.basic import Choice, ElidedLabel, Note, button, having, label, set_text_or_hide
from workbench.gui.widgets.layouts import Card, ScrollPage, boxed, column, grow, row
from workbench.gui.widgets.text_size import fix_width, follow_font


def _passage(text: str, role: str = "") -> QLabel:
    made = label(text, role, wrap=True)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setMinimumWidth(1)
    return made


class AnswerPane(Card):
    """The question stays while the teacher goes from student to student."""

    marked = Signal()
    next_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._book: Gradebook | None = None
        self._row: HandIn | None = None
        self._shown: object = None
        self.question = Choice("Question")
        self.question.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.question.currentIndexChanged.connect(self._show)
        self._progress, self.student = ElidedLabel(role="muted"), ElidedLabel(role="heading")
        self._progress.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.asked, self.page = _passage(""), ScrollPage("The answer")
        self.page.viewport().setBackgroundRole(QPalette.ColorRole.Base)
        self.points, self._most = having(QLineEdit(), accessibleName="Points"), label(role="muted")
        fix_width(self.points, 56)
        self.points.textEdited.connect(self._save)
        self.points.returnPressed.connect(self._go_on)
        self.comment = having(
            QPlainTextEdit(placeholderText="Comment"), accessibleName="Comment", tabChangesFocus=True
        )
        follow_font(self, lambda: self.comment.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 16))
        self.comment.textChanged.connect(self._save)
        self.problem = label(role="bad", wrap=True)
        self.next = button(
            "Next student", self._go_on, help="You can also press Enter after typing the points."
        )
        scoring = row(label("Points"), self.points, self._most, None, self.next)
        self._marking = boxed(column(scoring, self.problem, self.comment, spacing=4))
        heading = row(self.question, grow(self._progress))
        self.body.addLayout(column(heading, self.asked, self.student, grow(self.page), self._marking), 1)

    def show_row(self, book: Gradebook, hand_in: HandIn | None) -> None:
        self._book, self._row = book, hand_in
        count = len(book.questions)
        if self.question.count() != count:
            self.question.fill((f"Question {at + 1} of {count}", at) for at in range(count))
        self._show()

    def _show(self) -> None:
        book, hand_in, at = self._book, self._row, self.question.currentIndex()
        if book is None or hand_in is None or at < 0:
            return
        step, answer, copies = book.questions[at], book.answer(hand_in, at), hand_in.copies.get(at, ())
        self._count()
        # The table is made again as scores arrive, which must not disturb the teacher's typing.
        if (shown := (hand_in.file.digest, hand_in.file.name, at, step, tuple(copies))) == self._shown:
            return
        self._shown = shown
        self.asked.setText(step.question)
        self.student.setText(hand_in.student)
        self._most.setText(f"of {step.points}" if step.points else "")
        lacking = "Not answered." if hand_in.submission.runs is not None else "The file could not be read."
        parts = [
            *(
                [
                    _passage(
                        f"This answer is the same, or nearly the same, as that of {listed(copies, most=5)}.",
                        "caution",
                    )
                ]
                if copies
                else []
            ),
            *([_passage(answer.text.strip())] if answer.text.strip() else []),
            *([] if answer else [Note(lacking)]),
            *map(attachment_view, answer.attachments),
            *([_passage(f"Your own answer: {step.answer}", "muted")] if step.answer else []),
        ]
        self.page.setWidget(boxed(column(*parts, None, spacing=8)))
        mark = book.mark(hand_in, at)
        self.points.setText("" if mark.points is None else in_full(mark.points))
        with QSignalBlocker(self.comment):
            self.comment.setPlainText(mark.comment)
        self.problem.hide()

    def _count(self) -> None:
        if (book := self._book) and (at := self.question.currentIndex()) >= 0:
            done = sum(book.mark(each, at).points is not None for each in book.rows)
            self._progress.setText(f"{done} of {len(book.rows)} marked")

    def _save(self) -> None:
        book, hand_in, at, problem = self._book, self._row, self.question.currentIndex(), ""
        if book is None or hand_in is None or at < 0:
            return
        try:
            points = parse_points(self.points.text(), book.questions[at].points)
        except WorkbenchError as error:
            # The 3 of a mistyped 33 must not stand as the mark.
            points, problem = None, str(error)
        try:
            book.set_mark(hand_in, at, Mark(points, self.comment.toPlainText()))
        except WorkbenchError as error:
            problem = str(error)
        set_text_or_hide(self.problem, problem)
        self._count()
        self.marked.emit()

    def _go_on(self) -> None:
        if self.problem.isHidden():
            self.next_wanted.emit()
        self.points.setFocus()
        self.points.selectAll()
