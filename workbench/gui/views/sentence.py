"""A tagged sentence in Try it: its tokens as a table, and its lattice."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QSignalBlocker, Signal

from workbench.engine.explanation.tagging import Tagging
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.cells import Row, labels_cell
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.heat_map import HeatMapFigure
from workbench.plots.kinds.transitions import lattice


class SentenceViews(QObject):
    # The place of a token that was clicked in either.
    picked = Signal(int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tokens = Table("Tokens and their labels")
        self.lattice = PlotCard("Lattice", HeatMapFigure(), compact=True)
        self.tokens.chosen.connect(self.picked)
        self.lattice.figure.picked.connect(self.picked.emit)

    def show(self, tagging: Tagging | None, palette: Sequence[str]) -> None:
        self.tokens.setVisible(tagging is not None)
        self.lattice.setVisible(tagging is not None and tagging.greedy is not None)
        if tagging is None:
            return
        words, labels = tagging.words, tagging.labels

        def line(number: int) -> Row:
            return words[number], labels_cell([labels[number]], palette)

        with QSignalBlocker(self.tokens):
            self.tokens.fill(("token", "label"), len(words), line, (0, 1))
            self.tokens.choose(tagging.at)

    def show_lattice(self, tagging: Tagging | None, scale: float | None) -> None:
        if tagging and tagging.greedy is not None:
            self.lattice.show_data(lattice(tagging, scale))
