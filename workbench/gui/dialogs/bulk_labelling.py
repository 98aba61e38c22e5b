"""Giving many texts one class."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from workbench.engine.base.arrays import Rows
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.relabelling import Relabelling
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import CHANGED
from workbench.gui.widgets.basic import button, label
from workbench.gui.widgets.cells import Column, Value, in_context
from workbench.gui.widgets.label_box import LabelBox
from workbench.gui.widgets.layouts import grow, row
from workbench.gui.widgets.table import Table


class BulkDialog(WorkDialog):
    def __init__(
        self, parent: QWidget, state: AppState, corpus: Corpus, rows: Rows, then: Callable[[], object]
    ) -> None:
        table, box = Table("The texts to label"), LabelBox("Their class")
        text = (
            f"Here are all {len(rows):,} texts, in random order. Read some, and untick any that do not "
            "belong in the class."
        )
        ticks = [
            button(title, partial(self._tick_all, on), "link")
            for title, on in (("Tick all", True), ("Untick all", False))
        ]
        choice = row(label("Their class"), grow(box), *ticks)
        super().__init__(parent, state, "Label in bulk", text, "", table, choice)
        self._corpus, self._then, self.box, self.table = corpus, then, box, table
        self.rows, self._ticked = np.random.default_rng(0).permutation(rows), np.ones(len(rows), bool)

        def cell(line: int) -> Value:
            return Value(in_context(corpus, self.rows[line]), checked=bool(self._ticked[line]))

        table.show_columns([Column("text", cell, stretch=True, edit=self._tick)], len(rows))
        box.offer(corpus, "", "choose a class, or type a new one", state.task)
        box.editTextChanged.connect(self._sum_up)
        box.chosen.connect(lambda _: self.accept_button.setFocus())
        box.setFocus()
        self._sum_up()
        self.resize(760, 460)

    def _tick(self, line: int | slice, ticked: bool) -> None:
        self._ticked[line] = ticked
        self._sum_up()

    def _tick_all(self, ticked: bool) -> None:
        self._tick(slice(None), ticked)
        self.table.refresh()

    def _sum_up(self) -> None:
        name, count = self.box.value(), int(self._ticked.sum())
        self.accept_button.setText(f"Label {counted(count, 'text')}")
        new = bool(name) and name not in self._corpus.class_counts
        self.say(f"“{name:.60}” will be a new class." if new else "", ready=bool(name and count))

    def submit(self) -> None:
        if self.state.corpus is not self._corpus:
            self.refuse(CHANGED)
            return
        name, rows = self.box.value(), self.rows[self._ticked].tolist()
        description = f"{counted(len(rows), 'text')} as {name:.30}"
        self.state.relabel(Relabelling.by_hand(self._corpus, rows, name), f"label {description}")
        self.state.notify(f"Labelled {description}. Edit > Remove a bulk action takes that back at any time.")
        self.finish()
        self._then()
