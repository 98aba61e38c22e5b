"""The last few labels, for a second look."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent

from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import ElidedLabel
from workbench.gui.widgets.cells import Column, Value, in_context
from workbench.gui.widgets.layouts import Card
from workbench.gui.widgets.swatches import swatch
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.text_size import follow_font

_SHOWN, _MOST = 3, 50


class RecentLabels(Card):
    change_wanted = Signal(int)

    def __init__(self, state: AppState) -> None:
        super().__init__("Just labelled")
        self._state, self._rows = state, list[int]()
        self.table = Table("Just labelled")
        self.table.horizontalHeader().hide()
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.table.clicked.connect(lambda index: self.change_wanted.emit(self._rows[index.row()]))
        follow_font(
            self.table, lambda: self.table.setFixedHeight(_SHOWN * (self.fontMetrics().height() + 8) + 2)
        )
        self._hint = ElidedLabel("Your latest labels will appear here, so that you can change them.", "muted")
        self.header.insertWidget(1, self._hint, 100)
        self.body.addWidget(self.table)
        state.corpus_changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _show(self) -> None:
        if (project := self._state.project) is None or not self.isVisible():
            return
        corpus, singles = project.corpus, list[int]()
        for each in project.undo[: -_MOST - 1 : -1]:
            if each.relabelling and len(each.relabelling.changes) == 1:
                singles += each.relabelling.changes
            elif each.experiment and each.experiment.corpus.ids is not corpus.ids:
                break
        rows = self._rows = [row for row in dict.fromkeys(singles) if corpus.labels[row]]
        self._hint.setVisible(not rows)

        def name(line: int) -> Value:
            given = corpus.labels[rows[line]][0]
            return Value(corpus.written(rows[line]), icon=swatch(corpus.palette.index(given)))

        columns = [
            Column("class", name, 190),
            Column("text", lambda line: in_context(corpus, rows[line]), stretch=True),
            Column("", lambda _: Value("Change", foreground="accent"), 70),
        ]
        self.table.show_columns(columns, len(rows))
