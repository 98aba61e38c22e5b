"""How well two coders agree, and settling where they do not."""

import math
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QSpinBox, QTabBar

from workbench.engine.applying.returning import labels_by_row, read_returned
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import fixed, interval, percent
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.evaluation.agreement import Agreement, ClassAgreement
from workbench.engine.labelling.coders import (
    Coding,
    coders_of,
    compare_coders,
    settled,
    with_coder,
    with_first_coder,
    write_blind_sample,
)
from workbench.gui.dialogs.destinations import ask_destination, start_writing
from workbench.gui.dialogs.prompts import Question, ask_files
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import start_edit
from workbench.gui.views.document_view import DocumentView
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import Choice, Note, button, having, label, literal
from workbench.gui.widgets.cells import Column, Row, Value, count_cell, in_context, labels_cell
from workbench.gui.widgets.label_box import LabelBox
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row
from workbench.gui.widgets.table import Table

_START = (
    "This corpus does not have two coders yet. A coder is a person who labels texts. To measure "
    "agreement, two people must label the same texts."
)
_STEPS = (
    "1.  Press “Save texts for a coder…”. It saves some random texts in a spreadsheet, without your labels.",
    "2.  Ask a second person to fill in the empty column.",
    "3.  Press “Add a coder's file…”. You will see how often you agree, and can settle each disagreement.",
    "Or open a table that has a column for each coder, with names such as “coder 1” and “coder 2”.",
)
_KEYS = "Press 1 or 2 to take a coder's label, / to type another, and ↓ to skip."


def _line(name: str, found: Agreement) -> Row:
    def cell(key: str) -> Value:
        value, low, high = found.figures[key]
        if math.isnan(value):
            return Value("undefined", 0)
        if key == "agreement":
            return Value(f"{percent(value, 0)} ({interval((low, high), 0)})", 100 * value)
        return Value(f"{fixed(value, 2)} ({fixed(low, 2)} to {fixed(high, 2)})", value)

    return name, count_cell(found.texts), cell("agreement"), cell("kappa"), cell("alpha")


def _class_line(corpus: Corpus, found: ClassAgreement) -> Row:
    (share, low, high), kappa = found.specific, found.kappa
    return (
        labels_cell([found.name], corpus.palette),
        Value(f"{found.first:,} / {found.second:,}", found.first + found.second),
        Value(f"{percent(share, 0)} ({interval((low, high), 0)})", 100 * share),
        Value("undefined", 0) if math.isnan(kappa) else Value(fixed(kappa, 2), kappa),
    )


class CodersTab(RunView):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.coding: Coding | None = None
        self._of: Corpus | None = None
        self.coders = [Choice(name).shrinkable(14) for name in ("First coder", "Second coder")]
        self.figures, self.confused = Table("Agreement"), Table("Confused classes")
        self.differences, self.by_class = Table("Disagreements"), Table("Agreement by class", sortable=True)
        self.note, self.reader, self.other = Note(), DocumentView("The text"), LabelBox("Another label")
        self.takes = [button("Take", partial(self._take, at)) for at in (0, 1)]
        self.sample = button("Save texts for a coder…", self._ask_sample)
        self.more, self._opened = button("Show more…", self._ask_to_show_sealed, "link"), object()
        self.add = button("Add a coder's file…", self._add_file)
        top = Card("Agreement", grow(self.figures), self.note, controls=[*self.coders, self.sample, self.add])
        self._about_classes = Note()
        left = column(
            grow(Card("Agreement for each class", grow(self.by_class), self._about_classes), 3),
            grow(Card("Classes that they confuse", grow(self.confused)), 2),
        )
        settling = row(label("Settle it as"), *self.takes, self.other, None)
        right = Card(
            "Disagreements",
            grow(self.differences, 2),
            grow(self.reader),
            settling,
            label(_KEYS, "muted"),
            controls=[self.more],
        )
        self._results = boxed(row(grow(left, 2), grow(right, 3), spacing=6))
        self._steps = boxed(
            column(*(label(each, wrap=True) for each in _STEPS), None, spacing=10, margins=(0, 8, 0, 0))
        )
        top.body.addWidget(self._steps, 1)
        self.setLayout(column(grow(top, 2), grow(self._results, 5)))
        self._show_results(False)
        for key, act in (("1", self.takes[0].click), ("2", self.takes[1].click), ("/", self.other.setFocus)):
            shortcut = QShortcut(QKeySequence(key), self, act)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            # A key that is held down must not settle a run of unread texts.
            shortcut.setAutoRepeat(False)
        for choice in self.coders:
            choice.activated.connect(self.invalidate)
        self.differences.chosen.connect(self._read)
        self.other.chosen.connect(self._settle)
        state.corpus_changed.connect(self._follow_edit)
        state.split_changed.connect(self.invalidate)

    def _show_results(self, shown: bool) -> None:
        """Without two coders there is nothing to put in the tables, so the way to get two is shown."""
        for part in (self.figures, self._results):
            part.setVisible(shown)
        self._steps.setVisible(not shown)

    def _follow_edit(self) -> None:
        corpus = self.state.corpus
        same = ("ids", "fields", "asked")
        if corpus and self._of and all(getattr(corpus, name) is getattr(self._of, name) for name in same):
            self.differences.refresh()
        else:
            self.show_problem("")
            self.invalidate()

    def refresh(self) -> None:
        corpus, split, run = self.state.corpus, self.state.split, self.state.run
        if corpus is None or split is None:
            return
        hidden = np.delete(np.arange(len(corpus)), union(self.state.visible_rows(), split.pool))
        sealed = NO_ROWS if self._opened is self.state.project else hidden
        chosen = [choice.currentData() for choice in self.coders]

        def work(progress: Progress) -> tuple[list[str], list[str], Coding | str]:
            names = list(coders_of(corpus, split.pool))
            pair = chosen if len(set(chosen) & set(names)) == 2 else names[:2]
            if len(pair) < 2:
                return names, pair, _START
            try:
                return names, pair, compare_coders(corpus, sealed, pair, run, progress, split.pool)
            except WorkbenchError as error:
                return names, pair, str(error)

        self.sample.setEnabled(corpus.has_standalone_texts)
        self.compute("Measuring agreement", work, lambda found: self._show(corpus, *found))

    def show_problem(self, message: str) -> None:
        self.coding = None
        self.more.hide()
        self.note.setText(message)
        self._about_classes.clear()
        for table in (self.figures, self.by_class, self.confused, self.differences):
            table.clear()
        self._read()

    def _show(self, corpus: Corpus, names: list[str], pair: list[str], coding: Coding | str) -> None:
        for at, choice in enumerate(self.coders):
            choice.fill((name, name) for name in names)
            choice.show_value(pair[at] if len(pair) == 2 else None)
            choice.setVisible(len(pair) == 2)
        self._show_results(not isinstance(coding, str))
        if isinstance(coding, str):
            self.show_problem(coding)
            return
        self.coding, self._of, line = coding, corpus, self.differences.current or 0
        both, rows = " and ".join(pair), coding.disagreements
        titles = [*(f"the model and {name}" for name in pair), f"{both}, on those same texts"]
        lines = [_line(both, coding.between), *map(_line, titles, coding.with_model or ())]
        kappa = "weighted kappa" if coding.between.weighted else "Cohen's kappa"
        header = ("between", "texts", "agreement", kappa, "Krippendorff's alpha")
        self.figures.show_rows(header, lines, widest=190)
        self.note.setText(
            "The brackets show 95% intervals. Kappa and alpha are 0 if the coders agree only by chance, "
            "and 1 if they always agree. Many studies ask for 0.8. When you settle a disagreement, the "
            "model learns your choice, and both coders' answers are kept."
        )
        self.by_class.show_rows(
            ("class", "texts", "agreement", "kappa"), [_class_line(corpus, each) for each in coding.by_class]
        )
        self._about_classes.setText("If one coder chose this class, how often did the other choose it too?")
        self.confused.show_rows(
            ("class", "other class", "texts"),
            [(a, b, count_cell(n)) for a, b, n in coding.between.confusions()],
            (0, 1),
        )
        columns = [
            Column("text", lambda at: in_context(corpus, rows[at]), stretch=True),
            Column(pair[0], lambda at: coding.first[rows[at]]),
            Column(pair[1], lambda at: coding.second[rows[at]]),
            Column("settled as", lambda at: self._settled(int(rows[at])), 120),
        ]
        self.differences.show_columns(columns, len(rows))
        self.more.setText(f"Show {len(coding.withheld):,} more, from the test set…")
        self.more.setVisible(len(coding.withheld) > 0)
        self.differences.choose(min(line, len(rows) - 1))
        if self.isVisible() and not isinstance(self.window().focusWidget(), QTabBar | QComboBox):
            self.differences.setFocus()
        self._read()

    def _settled(self, at: int) -> Value:
        corpus = self.state.corpus
        return Value(corpus.written(at) if corpus and corpus.origin(at) in origins.SETTLED else "", bold=True)

    @property
    def _row(self) -> int | None:
        line = self.differences.current
        return None if self.coding is None or line is None else int(self.coding.disagreements[line])

    def _read(self) -> None:
        at, corpus, coding = self._row, self.state.corpus, self.coding
        for control in (*self.takes, self.other):
            control.setEnabled(at is not None)
        self.reader.setVisible(at is not None)
        if corpus and at is not None:
            self.reader.show_row(corpus, at)
        word = corpus.tasks[at] if corpus and corpus.tasks and at is not None else ""
        self.other.offer(corpus, "", "another label", word)
        given = (coding.first, coding.second) if coding else ((), ())
        for key, take, labels in zip("12", self.takes, given, strict=True):
            take.setText("Take" if at is None else literal(f"{key}  {labels[at]:.30}"))
            take.setVisible(at is not None)

    def _take(self, coder: int) -> None:
        if self.coding and (at := self._row) is not None:
            self._settle((self.coding.second if coder else self.coding.first)[at])

    def _settle(self, name: str) -> None:
        if (corpus := self.state.corpus) and (at := self._row) is not None:
            if corpus.asked and (kept := with_first_coder(corpus, at)) is not corpus:
                self._of = kept
                self.state.edit_corpus(kept, "keep your labels as a coder's column")
            self.state.relabel(settled(corpus, at, name), f"settle {corpus.ids[at]:.30} as {name:.30}")
            self.differences.choose((self.differences.current or 0) + 1)
            self.differences.setFocus()

    def _ask_to_show_sealed(self) -> None:
        def show() -> None:
            if self.coding and self._of:
                self._opened = self.state.project
                self.state.expose(
                    fingerprints(self._of, Progress())[self.coding.withheld], "Coders showed {}"
                )
                self.invalidate()

        text = (
            "These texts are in the test set, which is kept unseen so that its score stays fair. "
            "If you show them, that is recorded as opening the test set."
        )
        Question(self, "Show texts of the test set", text, "Show them", show).open()

    def _ask_sample(self) -> None:
        corpus, visible = self.state.corpus, self.state.visible_rows()
        size = having(QSpinBox(minimum=10, maximum=100_000), value=100, accessibleName="Texts")

        def write() -> None:
            count = size.value()
            if corpus and (path := ask_destination(self, self.state, "sample", corpus.name)):
                start_writing(
                    self.state,
                    path,
                    lambda _: f"Saved {write_blind_sample(corpus, visible, count, path):,} texts as {path}.",
                )

        text = (
            "This saves a spreadsheet of texts that you have labelled, drawn at random. It does not show "
            "your labels, and has an empty column for the second coder."
        )
        Question(
            self, "Save texts for a coder", text, "Save…", write, row(label("How many"), size, None)
        ).open()

    def _add_file(self) -> None:
        if (corpus := self.state.corpus) and (paths := ask_files(self, "Choose the second coder's sheet")):

            def change(progress: Progress) -> Corpus:
                sheet = read_returned(paths[0], corpus, progress)
                return with_coder(corpus, Path(paths[0]).stem, labels_by_row(corpus, sheet, progress))

            start_edit(self.state, corpus, "add a coder", change)
