"""The documents behind a number, with the evidence for the one that is chosen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import percent, signed
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import bracketed
from workbench.engine.corpus.sentences import sentence_rows
from workbench.engine.evaluation.confusion import Cell
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.explanation.contrast import Contrast, cell_contrast
from workbench.engine.explanation.evidence import SHADED_CHARACTERS, Evidence, evidence_for, held_out_evidence
from workbench.engine.explanation.live_prediction import field_values_of
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets import basic
from workbench.gui.widgets.basic import Card, ElidedLabel, Note, button, column, tip
from workbench.gui.widgets.cells import Row, Value, in_context
from workbench.gui.widgets.evidence_text import ShadedText, ShadingKey, qt_offset
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.style import class_colour
from workbench.plots.canvas.text import one_line

_CONTRASTS_SHOWN = 4


def class_value(corpus: Corpus, class_id: int) -> Value:
    return (
        Value(corpus.classes[class_id], colour=class_colour(corpus.styles[class_id]))
        if class_id >= 0
        else Value("(none)")
    )


def answer_value(corpus: Corpus, names: Sequence[str]) -> Value:
    return (
        class_value(corpus, corpus.classes.index(names[0]))
        if len(names) == 1 and names[0] in corpus.class_counts
        else Value("; ".join(names) or "(none)")
    )


def _written_fields(corpus: Corpus, row: int, between: str) -> str:
    values = list(field_values_of(corpus, row).items())[:200]
    return between.join(f"{name} = {value or 'missing'}" for name, value in values)


def snippet(corpus: Corpus, row: int) -> str:
    """A line for a list: the start of a text, or the words round its target."""
    if not corpus.has_text:
        return _written_fields(corpus, row, ", ")
    return in_context(corpus, row, 12).strip() or "(empty)"


def show_sum(parent: QWidget, run: Run, corpus: Corpus, row: int) -> None:
    from workbench.gui.dialogs.sums import SumDialog

    SumDialog(parent, partial(evidence_for, run, corpus, row), next(iter(corpus.labels[row]), "")).show()


@dataclass(frozen=True, eq=False)
class Subset:
    run: Run
    evaluation: Evaluation
    title: str
    # Positions in the evaluation, in order. Called on a worker.
    members: Callable[[], Array]
    # The cell of the confusion matrix that they fill, if they do.
    cell: Cell | None = None
    # Columns of class names by position, in place of the run's own predictions.
    answers: Mapping[str, Callable[[int], Value]] = field(default_factory=dict)


class EvidencePane(RunView):
    """Shows what it was last given until the run in view changes."""

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._subset: Subset | None = None
        self._reading: tuple[Run, int] | None = None
        self._rows: list[int] | Array = []
        self.card = Card()
        self.title = ElidedLabel(role="heading")
        self.open_all = button("Open in Documents", self._open_all, "link")
        self.card.header.insertWidget(0, self.title, 100)
        self.card.header.addWidget(self.open_all)
        self.note = Note()
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.table = Table("Documents")
        self.table.chosen.connect(self._read_chosen)
        self.reader = ShadedText("The chosen document")
        self.reader.setReadOnly(True)
        self.reader.setPlaceholderText("The documents behind a number are listed above, and read here.")
        self.key = ShadingKey()
        self.strongest = ElidedLabel(role="muted")
        self._below = QWidget()
        self.sum_button = button("Show the sum", self._show_sum, "link")
        last_line = basic.row(self.strongest, self.sum_button)
        last_line.setStretch(0, 1)
        self._below.setLayout(column(self.reader, self.key, last_line, spacing=2))
        self._halves = QSplitter(Qt.Orientation.Vertical, handleWidth=6, childrenCollapsible=False)
        self._halves.addWidget(self.table)
        self._halves.addWidget(self._below)
        self._halves.setSizes([1000, 900])
        self.card.body.addWidget(self.note)
        self.card.body.addWidget(self._halves, 1)
        self.setLayout(column(self.card))
        state.project_changed.connect(self.clear)
        self.clear()

    def clear(self, title: str = "Documents") -> None:
        self.invalidate()
        self._subset, self._reading, self._rows = None, None, []
        self.title.setText(title)
        self.table.clear()
        self.table.show()
        for part in (self.note, self.open_all, self._below):
            part.hide()

    def show_subset(self, subset: Subset) -> None:
        self._subset, self._reading = subset, None
        self.invalidate()

    def read_one(self, run: Run, row: int, title: str) -> None:
        """With no list."""
        self.clear(title)
        self.table.hide()
        self._reading = (run, row)
        self._show_text(run.corpus, row)

    def refresh(self) -> None:
        if subset := self._subset:
            self.compute("Listing documents", lambda _: subset.members(), partial(self._show_list, subset))
        elif self._reading:
            self._read(*self._reading)

    def show_problem(self, message: str) -> None:
        self.key.say(message)

    def _show_list(self, subset: Subset, members: Array) -> None:
        evaluation, corpus = subset.evaluation, subset.run.corpus
        answers = subset.answers or {"predicted": lambda at: answer_value(corpus, evaluation.labels_at(at))}
        # A cell's title already names both classes.
        answers = (
            {}
            if subset.cell
            else {"label": lambda at: answer_value(corpus, corpus.labels[evaluation.rows[at]]), **answers}
        )
        self._rows = rows = evaluation.rows[members]

        def line(number: int) -> Row:
            return *(answer(members[number]) for answer in answers.values()), snippet(
                corpus, int(rows[number])
            )

        self.title.setText(f"{subset.title[:1].upper()}{subset.title[1:]} ({len(rows):,})")
        self.table.show()
        self.table.fill((*answers, "document"), len(rows), line, (len(answers),), widest=100)
        self.note.hide()
        for part in (self.open_all, self._below):
            part.setVisible(bool(len(rows)))
        self.table.choose(0)
        if cell := subset.cell:
            work = partial(cell_contrast, subset.run, evaluation, self.state.task, cell)
            self.compute(
                "Finding what they share", work, partial(self._show_contrast, corpus, cell), "contrast"
            )

    def _show_contrast(self, corpus: Corpus, cell: Cell, contrasts: list[Contrast]) -> None:
        others = f"{'missed' if cell[0] == cell[1] else 'correct'} {one_line(corpus.classes[cell[0]], 24)}"
        said = (
            f"{one_line(each.words, 40)} ({percent(each.inside, 0)} against {percent(each.outside, 0)})"
            for each in contrasts
        )
        # A word and its stem read alike.
        parts = list(dict.fromkeys(said))
        self.note.setText(f"Commoner here than in {others}: {', '.join(parts[:_CONTRASTS_SHOWN])}")
        self.note.setToolTip(tip("\n".join(parts)))
        self.note.setVisible(bool(parts))

    def _read_chosen(self, number: int) -> None:
        if self._subset:
            self._read(self._subset.run, int(self._rows[number]))

    def _show_text(self, corpus: Corpus, row: int) -> None:
        text, target = corpus.texts[row][:SHADED_CHARACTERS], corpus.target(row)
        self._below.show()
        self.reader.show_text(text if corpus.has_text else _written_fields(corpus, row, "\n"))
        if target and target[1] <= len(text):
            cursor = QTextCursor(self.reader.document())
            cursor.setPosition(qt_offset(text, target[1]))
            self.reader.setTextCursor(cursor)
            self.reader.centerCursor()
        self.strongest.clear()
        self.key.say("Weighing the evidence…")

    def _read(self, run: Run, row: int) -> None:
        self._reading = (run, row)
        self._show_text(run.corpus, row)
        work = partial(held_out_evidence, run, row)
        self.compute("Weighing the evidence", work, partial(self._shade, run.corpus, row), "evidence")

    def _shade(self, corpus: Corpus, row: int, evidence: Evidence | None) -> None:
        def colour_of(name: str) -> str:
            return class_colour(corpus.palette.index(name))

        if evidence and (tagging := evidence.tagging) and len(evidence.text) <= SHADED_CHARACTERS:
            true = [corpus.written(at) or "?" for at in sentence_rows(corpus, row).tolist()]
            both = (bracketed(tagging.words, labels) for labels in (true, tagging.labels))
            self.reader.show_text("{}\n\nTrue: {}\nModel: {}".format(evidence.text, *both))
        self.reader.shade(evidence, colour_of)
        self.key.explain(evidence, colour_of)
        if evidence and (strongest := evidence.strongest(8)):
            parts = (f"{name} {signed(weight, 2)}" for name, weight in strongest)
            self.strongest.setText(f"Strongest: {', '.join(parts)}")

    def _show_sum(self) -> None:
        if self._reading:
            run, row = self._reading
            show_sum(self, run, run.corpus, row)

    def _open_all(self) -> None:
        if self._subset:
            self.state.show_documents(self._rows, self.title.text(), self._subset.run.corpus)
