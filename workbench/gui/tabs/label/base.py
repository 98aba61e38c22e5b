"""What the tabs share: the model behind them, and the column that says how good it is."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from workbench.engine.base.arrays import Rows
from workbench.gui.dialogs.bulk_labelling import BulkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.state.labelling import LabellingState
from workbench.gui.tabs.label.estimate_panel import EstimatePanel
from workbench.gui.widgets.layouts import grow, row


class LabelTab(QWidget):
    def __init__(self, state: AppState, beside: QWidget | None = None) -> None:
        """`beside` stands in the right column, in place of the table of classes."""
        super().__init__()
        self.state, self.labelling = state, state.part(LabellingState)
        self.estimate = EstimatePanel(state, beside)

    def lay_out(self, main: QLayout) -> None:
        self.setLayout(row(grow(main), self.estimate, spacing=6))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.labelling.catch_up()

    def ask_to_label(self, rows: Rows, then: Callable[[], object] = lambda: None) -> None:
        """Give many texts one class, but for those that the user unticks."""
        if (corpus := self.state.corpus) is not None and len(rows):
            BulkDialog(self.window(), self.state, corpus, rows, then).open()
