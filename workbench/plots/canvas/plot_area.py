"""A view of some data, with two axes and a heading."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsGridLayout, QSizePolicy

from workbench.plots.canvas.axis import Axis
from workbench.plots.canvas.marks import Heading


class PlotArea(pg.GraphicsWidget):
    """The part of pyqtgraph's `PlotItem` that figures use, under the same names.

    A `PlotItem` also builds a hidden form of some sixty widgets, which pauses the window for every plot.
    """

    def __init__(self, view: Any) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.vb, self.heading = view, Heading()
        self.items: list[Any] = []
        self._axes = {side: Axis(side) for side in ("bottom", "left")}
        self.layout = grid = QGraphicsGridLayout()
        self.setLayout(grid)
        grid.setContentsMargins(0, 6, 0, 0)
        grid.setSpacing(0)
        grid.addItem(view, 1, 1)
        for axis, place in zip(self._axes.values(), ((2, 1), (1, 0)), strict=True):
            axis.linkToView(view)
            axis.setZValue(0.5)
            grid.addItem(axis, *place)
        grid.addItem(self.heading, 0, 1)
        for row, stretch in enumerate((1, 100, 1)):
            grid.setRowPreferredHeight(row, 0)
            grid.setRowStretchFactor(row, stretch)
        for column, stretch in enumerate((1, 100)):
            grid.setColumnPreferredWidth(column, 0)
            grid.setColumnStretchFactor(column, stretch)

    def getAxis(self, side: str) -> Axis:
        return self._axes[side]

    def addItem(self, item: Any, ignoreBounds: bool = False) -> None:
        self.items.append(item)
        self.vb.addItem(item, ignoreBounds=ignoreBounds)

    def clear(self) -> None:
        while self.items:
            self.vb.removeItem(self.items.pop())
