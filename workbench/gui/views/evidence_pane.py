"""The documents behind a number, with the evidence for the one that is chosen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import percent
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import bracketed
from workbench.engine.corpus.sentences import sentence_rows
from workbench.engine.evaluation.confusion import ClassPair
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.explanation.contrast import Contrast, cell_contrast
from workbench.engine.explanation.evidence import Evidence, evidence_for, held_out_evidence
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.views.document_view import PAGE, DocumentView
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import ElidedLabel, Note, button, label, tip
from workbench.gui.widgets.cells import Row, Value, answer_cell, in_context, labels_cell
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row, splitter
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.wording import SUM_HELP
from workbench.plots.canvas.text import one_line

_CONTRASTS_SHOWN = 4


def snippet(corpus: Corpus, row: int) -> str:
    """A document's line in a narrow list."""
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
    cell: ClassPair | None = None
    # Columns of class names by position, in place of the run's own predictions.
    answers: Mapping[str, Callable[[int], Value]] = field(default_factory=dict)


class EvidencePane(RunView):
    """Lists some held-out documents, and shows why the model labelled the chosen one as it did."""

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._subset: Subset | None = None
        self._reading: tuple[Run, int] | None = None
        self._rows: list[int] | Array = []
        self.title, self.note = ElidedLabel(role="heading"), Note()
        self.open_all = button("Open in Documents", self._open_all, "link")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.table = Table("Documents")
        self.table.chosen.connect(self._read_chosen)
        self.reader, self.strongest = DocumentView("The chosen document"), label(role="muted", wrap=True)
        self.strongest.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.sum_button = button("Show the calculation", self._show_sum, "link", SUM_HELP)
        self._below = boxed(column(self.reader, row(grow(self.strongest), self.sum_button), spacing=2))
        halves = splitter({self.table: 1000, self._below: 900}, vertical=True)
        self.card = Card("", self.note, grow(halves), controls=[self.open_all])
        self.card.header.insertWidget(0, self.title, 100)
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
        """Show one document and its evidence, and hide the list."""
        self.clear(title)
        self.table.hide()
        self._reading = (run, row)
        self._show_text(run, row)

    def refresh(self) -> None:
        if subset := self._subset:
            self.compute("Listing documents", lambda _: subset.members(), partial(self._show_list, subset))
        elif self._reading:
            self._read(*self._reading)

    def show_problem(self, message: str) -> None:
        self.reader.key.say(message)

    def _show_list(self, subset: Subset, members: Array) -> None:
        evaluation, corpus = subset.evaluation, subset.evaluation.corpus
        self._rows = rows = evaluation.rows[members]
        answers: dict[str, Callable[[int], Value]] = {}
        # A cell's title already names both classes.
        if not subset.cell:
            answers["label"] = lambda at: labels_cell(corpus.labels[evaluation.rows[at]], corpus.palette)
            answers |= subset.answers or {"predicted": partial(answer_cell, evaluation)}

        def line(number: int) -> Row:
            cells = (answer(members[number]) for answer in answers.values())
            return *cells, snippet(corpus, int(rows[number]))

        self.title.setText(f"{subset.title[:1].upper()}{subset.title[1:]} ({len(rows):,})")
        self.table.show()
        self.table.fill((*answers, "document"), len(rows), line, (len(answers),), widest=100)
        self.note.hide()
        self._below.setVisible(bool(len(rows)))
        # Documents does not list the random pool.
        self.open_all.setVisible(bool(len(rows)) and rows[0] not in subset.run.split.pool)
        self.table.choose(0)
        if cell := subset.cell:
            work = partial(cell_contrast, subset.run, evaluation, self.state.task, cell)
            self.compute(
                "Finding what they share", work, partial(self._show_contrast, corpus, cell), "contrast"
            )

    def _show_contrast(self, corpus: Corpus, cell: ClassPair, contrasts: list[Contrast]) -> None:
        others = f"{'missed' if cell[0] == cell[1] else 'correct'} {one_line(corpus.classes[cell[0]], 24)}"
        phrases = (
            f"{one_line(each.words, 40)} ({percent(each.inside, 0)} against {percent(each.outside, 0)})"
            for each in contrasts
        )
        # A word and its stem read alike.
        parts = list(dict.fromkeys(phrases))
        self.note.setText(f"More common here than in {others} texts: {', '.join(parts[:_CONTRASTS_SHOWN])}")
        self.note.setToolTip(tip("\n".join(parts)))
        self.note.setVisible(bool(parts))

    def _read_chosen(self, number: int) -> None:
        if self._subset:
            self._read(self._subset.run, int(self._rows[number]))

    def _show_text(self, run: Run, row: int) -> None:
        self._below.show()
        self.reader.show_row(run.corpus, row)
        self.sum_button.setVisible(run.learner.has_sums)
        self.strongest.clear()
        self.reader.key.say("Explaining the prediction…")

    def _read(self, run: Run, row: int) -> None:
        self._reading = (run, row)
        self._show_text(run, row)
        work = partial(held_out_evidence, run, row)
        self.compute("Explaining the prediction", work, partial(self._shade, run.corpus, row), "evidence")

    def _shade(self, corpus: Corpus, row: int, evidence: Evidence | None) -> None:
        if evidence and (tagging := evidence.tagging) and len(evidence.text) <= PAGE:
            true = [corpus.written(at) or "?" for at in sentence_rows(corpus, row).tolist()]
            both = (bracketed(tagging.words, labels) for labels in (true, tagging.labels))
            self.reader.add_footnote("\nTrue: {}\nModel: {}".format(*both))
        self.reader.shade(evidence, corpus.palette)
        self.sum_button.setVisible(evidence is not None and evidence.has_sum)
        if evidence and (features := evidence.in_favour(8)):
            listed = one_line(", ".join(features), 100)
            self.strongest.setText(f"Evidence for {one_line(evidence.label, 14)}: {listed}")

    def _show_sum(self) -> None:
        if self._reading:
            run, row = self._reading
            show_sum(self, run, run.corpus, row)

    def _open_all(self) -> None:
        if self._subset:
            self.state.show_documents(self._rows, self.title.text(), self._subset.run.corpus)
