"""Giving many texts one class."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from workbench.engine.base.arrays import Rows
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.themes import SAMPLE
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import CHANGED
from workbench.gui.widgets.basic import label
from workbench.gui.widgets.cells import in_context
from workbench.gui.widgets.label_box import LabelBox
from workbench.gui.widgets.layouts import grow, row
from workbench.gui.widgets.table import Table


class BulkDialog(WorkDialog):
    def __init__(
        self, parent: QWidget, state: AppState, corpus: Corpus, rows: Rows, then: Callable[[], object]
    ) -> None:
        sample, box = Table("A random few"), LabelBox("Their class")
        shown = np.random.default_rng(0).permutation(rows)[:SAMPLE].tolist()
        text = (
            f"Here are {len(shown)} of the {len(rows):,}, drawn at random. Do they all belong in one class?"
        )
        choice = row(label("Their class"), grow(box))
        super().__init__(
            parent, state, "Label in bulk", text, f"Label {counted(len(rows), 'text')}", sample, choice
        )
        self._corpus, self._rows, self._then, self.box, self.sample = corpus, rows, then, box, sample
        sample.show_rows(("text",), [(in_context(corpus, at),) for at in shown])
        box.offer(corpus, "", "choose a class, or type a new one")
        box.editTextChanged.connect(self._sum_up)
        box.chosen.connect(lambda _: self.accept_button.setFocus())
        box.setFocus()
        self._sum_up()
        self.resize(760, 460)

    def _sum_up(self) -> None:
        name = self.box.value()
        new = bool(name) and name not in self._corpus.class_counts
        self.say(f"“{name:.60}” will be a new class." if new else "", ready=bool(name))

    def submit(self) -> None:
        if self.state.corpus is not self._corpus:
            self.refuse(CHANGED)
            return
        name = self.box.value()
        description = f"{counted(len(self._rows), 'text')} as {name:.30}"
        self.state.relabel(
            Relabelling.by_hand(self._corpus, self._rows.tolist(), name), f"label {description}"
        )
        self.state.notify(f"Labelled {description}. Edit > Undo takes that back.")
        self.finish()
        self._then()
