"""The Marking tab: a class's hand-ins in one table, beside their answers."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from workbench.engine.base.phrases import counted
from workbench.engine.teaching.marking.gradebook import Gradebook, HandIn
from workbench.engine.teaching.marking.permissions import MarkingLimits
from workbench.gui.dialogs.destinations import ask_destination, start_writing
from workbench.gui.dialogs.permissions import PermissionDialog
from workbench.gui.dialogs.prompts import Question, ask_files, ask_folder
from workbench.gui.state.app_state import AppState
from workbench.gui.state.marking import MarkingState, last_plan
from workbench.gui.tabs.marking.answer_pane import AnswerPane
from workbench.gui.tabs.marking.columns import hand_in_columns, remarks
from workbench.gui.widgets.basic import ElidedLabel, Note, button, label, literal, set_role, set_text_or_hide
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row, splitter
from workbench.gui.widgets.option_form import OptionForm
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.wording import with_controls
from workbench.plots.canvas.text import one_line

_INVITATION = (
    "Drop the students' projects (their hand-ins) here, as a folder or as the zip file from your course "
    "site.\n"
    "Also drop the teacher's file that was saved when you set the homework. Its name ends in "
    "teacher-only.wblesson."
)
_CHOOSE_TEST = "Choose the teacher's file…"
_ABOUT_TEST = (
    "Choose the teacher's file of the homework, or a file of labelled texts that the students have not "
    "seen. Each student's model is scored on those texts."
)
_LIMITS = (
    "A hand-in that needs more than this is stopped, and gets no score. One that uses an encoder, a server "
    "or a slow learner gets 15 times the time and twice the memory."
)


class MarkingTab(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state, self.marking = state, state.part(MarkingState)
        self._book: Gradebook | None = None
        self._pages = QStackedWidget()
        self._pages.addWidget(self._first_page())
        self._pages.addWidget(self._table_page())
        self.setLayout(column(self._pages))
        self.marking.changed.connect(self._show)
        self._show()

    def _first_page(self) -> QWidget:
        self.invitation = Note()
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.resume = button("", self._resume, "link")
        choices = row(
            None,
            button("Choose a folder…", self._choose_folder, "primary"),
            button("Choose a zip file…", self._choose_zip),
            button(_CHOOSE_TEST, self._choose_test, help=_ABOUT_TEST),
            None,
        )
        title = row(None, label("For teachers: mark your students' homework", "title"), None)
        page = Card(
            "", column(None, title, self.invitation, choices, row(None, self.resume, None), None, spacing=12)
        )
        set_role(page, "drop")
        return page

    def _table_page(self) -> QWidget:
        self.title, self.warning = ElidedLabel(role="heading"), label(role="caution", wrap=True)
        self.test = button(
            "",
            self._choose_test,
            "link",
            "Choose the teacher's file of the homework, or any labelled corpus to test on.",
        )
        limits = button("Limits…", self._ask_limits, "link", "The time and memory that one hand-in may take.")
        close = button(
            "Close", self.marking.close, "link", "Empty this table. Your points and comments stay saved."
        )
        self.table = Table("Hand-ins", sortable=True)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.chosen.connect(self._show_chosen)
        self.detail, self.key = label(wrap=True), Note()
        self.detail.setMinimumWidth(1)
        self._waiting, self.allow = label(wrap=True), button("Review and allow…", self._ask_permission)
        self._strip = QFrame()
        self._strip.setProperty("role", "warning")
        self._strip.setLayout(row(grow(self._waiting), self.allow, margins=(10, 4, 6, 4)))
        self.go_on = button("Train the rest", lambda: self.marking.start(self.marking.plan))
        self.export = button("Export marks…", self._export, "primary")
        last = row(grow(self.key), self.go_on, self.export)
        heading = row(grow(self.title), self.test, limits, close)
        card = Card("", heading, self.warning, self._strip, grow(self.table), self.detail, last)
        self.answers = AnswerPane()
        self.answers.marked.connect(self.table.refresh)
        self.answers.next_wanted.connect(self._next)
        return boxed(column(splitter({card: 1180, self.answers: 420})))

    def _show(self) -> None:
        book, plan, running = self.marking.book, self.marking.plan, self.marking.running
        self._pages.setCurrentIndex(int(book is not None))
        test = one_line(Path(plan.test).name, 40)
        if book is None:
            self._book, earlier = None, last_plan()
            waiting = f"The test texts are those of {test}. Now drop the hand-ins." if test else _INVITATION
            self.invitation.setText("Opening the hand-ins…" if running and plan.hand_ins else waiting)
            self.resume.setVisible(earlier is not None and not running)
            if earlier:
                self.resume.setText(
                    literal(f"Continue marking {one_line(Path(earlier.hand_ins[0]).name, 60)}")
                )
            return
        self.title.setText(", ".join(filter(None, (book.title, counted(len(book.rows), "hand-in")))))
        self.test.setText(literal(f"Test: {test}") if test else _CHOOSE_TEST)
        set_text_or_hide(self.warning, " ".join(with_controls(each) for each in book.warnings[-2:]))
        waiting_rows = sum(bool(each.waiting) for each in book.rows)
        self._strip.setVisible(waiting_rows > 0)
        self._waiting.setText(
            f"{counted(waiting_rows, 'hand-in')} cannot be trained until you allow "
            f"{'its' if waiting_rows == 1 else 'their'} code, encoder, server or slow learner."
        )
        self.go_on.setVisible(not running and any(not (each.score or each.problem) for each in book.rows))
        self.export.setEnabled(not running)
        scored = f"{book.key.metric.heading} on {book.key.amount}. " if book.key else ""
        self.key.setText(f"{scored}* As reported by the student's file.")
        self.answers.setVisible(bool(book.questions))
        self._fill(book, running)

    def _fill(self, book: Gradebook, running: bool) -> None:
        """The chosen student stays chosen, although the order changes as scores arrive."""
        chosen, self._book = self._chosen, book
        names = [each.file.name for each in book.rows]
        scrolled = self.table.verticalScrollBar().value()
        with QSignalBlocker(self.table):
            self.table.show_columns(hand_in_columns(book, running), len(book.rows))
            self.table.verticalScrollBar().setValue(scrolled)
            self.table.choose(names.index(chosen.file.name) if chosen and chosen.file.name in names else 0)
        self._show_chosen()

    @property
    def _chosen(self) -> HandIn | None:
        at = self.table.current
        return None if self._book is None or at is None else self._book.rows[at]

    def _show_chosen(self) -> None:
        if self._book is None or (chosen := self._chosen) is None:
            return
        found = chosen.score
        score = f"Your test: {found.written} (95% interval {found.written_interval})." if found else ""
        recipe = chosen.submission.recipe and f"{one_line(chosen.submission.recipe, 200)}."
        facts = filter(None, (recipe, score, one_line(remarks(chosen), 400)))
        self.detail.setText(f"{one_line(chosen.file.name, 120)}: {' '.join(facts)}")
        self.answers.show_row(self._book, chosen)

    def _next(self) -> None:
        """Down the table as it is sorted, and from its end to the top with the next question."""
        below, question = self.table.currentIndex().row() + 1, self.answers.question
        if below < self.table.model().rowCount():
            self.table.selectRow(below)
        elif question.currentIndex() + 1 < question.count():
            self.table.selectRow(0)
            question.setCurrentIndex(question.currentIndex() + 1)
        else:
            self.state.notify("That was the last student's answer to the last question.")

    def _resume(self) -> None:
        if plan := last_plan():
            self.marking.start(plan)

    def _choose_folder(self) -> None:
        if path := ask_folder(self, "Choose the folder of hand-ins"):
            self.marking.take([path])

    def _choose_zip(self) -> None:
        if paths := ask_files(self, "Choose the hand-ins", "Hand-ins (*.zip *.wbproject)"):
            self.marking.take(paths)

    def _choose_test(self) -> None:
        if paths := ask_files(self, "Choose your file of the homework, or labelled test texts"):
            self.marking.choose_test(paths[0])

    def _ask_permission(self) -> None:
        if self._book and self._book.waiting:
            PermissionDialog(self, self._book, self.marking.allow).open()

    def _ask_limits(self) -> None:
        form = OptionForm(self.marking.plan.limits)

        def use() -> None:
            self.marking.set_limits(MarkingLimits().with_values(form.owner.values()))

        Question(self, "Limits for one hand-in", _LIMITS, "Use these limits", use, form).open()

    def _export(self) -> None:
        book, plan = self._book, self.marking.plan
        if book and (
            path := ask_destination(self, self.state, "marks", book.title or Path(plan.hand_ins[0]).stem)
        ):
            start_writing(self.state, path, lambda _: book.export(path))
