"""Inside the MLP: what each hidden unit responds to, and where the last hidden layer puts the points."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.neural.mlp_network import FeedForward
from workbench.engine.teaching.playground.points import Points
from workbench.engine.teaching.playground.training import Training
from workbench.plots.canvas.figure import Drawing, Figure, FigureTable
from workbench.plots.canvas.regions import Regions
from workbench.plots.canvas.text import paint_text
from workbench.plots.playground.plane import add_points, class_key, class_styles
from workbench.plots.playground.scene import grid

MOST_UNITS = 24
_SIDE, _GAP = 32, 4


def network_of(training: Training, step: int) -> FeedForward:
    network = training.steps[step].parameters
    if not isinstance(network, FeedForward):
        raise WorkbenchError("Only the neural network (mlp) has hidden units. Choose it as the learner.")
    return network


@dataclass(frozen=True, eq=False)
class HiddenUnits:
    points: Points
    # The x and the y of the grid's lines.
    ticks: Array
    # For each layer, the first units' outputs by unit, row and column.
    responses: list[Array]
    sizes: list[int]
    activation: str


def units_at(training: Training, step: int, progress: Progress) -> HiddenUnits:
    network, reach = network_of(training, step), training.points.reach
    ticks = np.linspace(-reach, reach, _SIDE)
    layers = network.hidden(training.terms.matrix(grid(ticks, ticks)))
    responses = [layer[:, :MOST_UNITS].T.reshape(-1, _SIDE, _SIDE) for layer in layers]
    return HiddenUnits(
        training.points, ticks, responses, [layer.shape[1] for layer in layers], network.activation
    )


class UnitsFigure(Figure):
    data: HiddenUnits

    def title(self) -> str:
        return f"Hidden units on {self.data.points.name}"

    def caption(self) -> str:
        return (
            "Each square is one unit's output. Greener means higher. The first layer "
            "draws straight edges, and later layers combine them."
        )

    def table(self) -> FigureTable:
        grid_points = grid(self.data.ticks, self.data.ticks).tolist()
        rows = (
            [layer, unit, *point, output]
            for layer, units in enumerate(self.data.responses, 1)
            for unit, outputs in enumerate(units, 1)
            for point, output in zip(grid_points, outputs.ravel().tolist(), strict=True)
        )
        return ["layer", "unit", *self.data.points.axes, "output"], rows

    def draw(self) -> None:
        _Tiles(self)


class _Tiles(Drawing):
    _data: HiddenUnits

    def _image(self, outputs: Array) -> QImage:
        low = -1 if self._data.activation == "tanh" else 0
        high = max(outputs.max(), 1e-9) if self._data.activation == "relu" else 1
        ends = np.array([list(bytes.fromhex(each[1:])) for each in (self._theme.window, self._theme.good)])
        share = (outputs[::-1, :, None] - low) / (high - low)
        pixels = np.ascontiguousarray(ends[0] + share * (ends[1] - ends[0]), np.uint8)
        return QImage(pixels.data, _SIDE, _SIDE, 3 * _SIDE, QImage.Format.Format_RGB888).copy()

    def _cell(self, line: float) -> tuple[float, int]:
        """The largest squares that fit, and how many make a row."""
        counts, room = [len(layer) for layer in self._data.responses], self.size()

        def side(columns: int) -> float:
            rows = sum(math.ceil(count / columns) for count in counts)
            return min(room.width() / columns, (room.height() - line * len(counts)) / rows)

        return max((side(columns), columns) for columns in range(1, max(counts) + 1))

    def paint(self, painter: QPainter, *_: Any) -> None:
        line, top = QFontMetricsF(self.font()).height() + 2, 0.0
        cell, columns = self._cell(line)
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for number, (layer, size) in enumerate(zip(self._data.responses, self._data.sizes, strict=True), 1):
            count = f"first {len(layer)} of {size:,}" if size > len(layer) else size
            heading = f"Layer {number}: {count} {self._data.activation} unit{'s' if size > 1 else ''}"
            paint_text(painter, QRectF(0, top, self.size().width(), line), heading, self._theme.muted)
            painter.setPen(QColor(self._theme.faint))
            for unit, outputs in enumerate(layer):
                down, across = divmod(unit, columns)
                box = QRectF(1 + across * cell, top + line + down * cell, cell - _GAP, cell - _GAP)
                painter.drawImage(box, self._image(outputs))
                painter.drawRect(box)
            top += line + math.ceil(len(layer) / columns) * cell


@dataclass(frozen=True, eq=False)
class HiddenSpace:
    points: Points
    xy: Array
    axes: tuple[str, str]
    regions: Regions
    units: int


def hidden_space_at(training: Training, step: int, progress: Progress) -> HiddenSpace:
    """With more than two units, the plane is one in which two or three classes' borders are exact."""
    network, points = network_of(training, step), training.points
    outputs = network.hidden(training.terms.matrix(points.xy))[-1]
    weights, units = network.weights[-1].astype(np.float64), outputs.shape[1]
    if units <= 2:
        centre, basis = np.zeros(units), np.eye(units, 2)
        names = ("unit 1", "unit 2" if units == 2 else "no second unit")
    else:
        centre = outputs[training.rows].mean(axis=0)
        basis = _basis(outputs[training.rows] - centre, weights)
        names = ("hidden direction 1", "hidden direction 2")
    xy = (outputs - centre) @ basis
    room = np.maximum(0.08 * np.ptp(xy, axis=0), 0.05)
    x_range, y_range = zip(xy.min(axis=0) - room, xy.max(axis=0) + room, strict=True)
    grid_points = grid(np.linspace(*x_range, 120), np.linspace(*y_range, 60))
    scores = grid_points @ (basis.T @ weights) + centre @ weights + network.biases[-1]
    colours = [class_styles(points)[label][0] for label in training.present]
    regions = Regions.of(x_range, y_range, scores.reshape(60, 120, -1), colours, None)
    return HiddenSpace(points, xy, names, regions, units)


def _basis(centred: Array, weights: Array) -> Array:
    """The directions that the output layer reads; of two classes, the second is the main one left."""
    read = np.linalg.svd(weights - weights.mean(axis=1, keepdims=True), full_matrices=False)[0][:, :2]
    if weights.shape[1] == 2:
        rest = centred - np.outer(centred @ read[:, 0], read[:, 0])
        read[:, 1] = np.linalg.svd(rest, full_matrices=False)[2][0]
    # A singular vector's sign is arbitrary, and would flip from one step to the next.
    return read * np.where(centred[0] @ read < 0, -1, 1)


class HiddenSpaceFigure(Figure):
    data: HiddenSpace

    def title(self) -> str:
        return f"{self.data.points.name} in hidden space"

    def caption(self) -> str:
        data = self.data
        view = f" Its {data.units} units are projected onto two directions." if data.units > 2 else ""
        exact = data.units <= 2 or len(np.unique(data.points.labels)) <= 3
        rough = "" if exact else " With more than three classes, the borders are approximate."
        return f"The points as the last hidden layer places them. Here every border is straight.{view}{rough}"

    def table(self) -> FigureTable:
        points = self.data.points
        rows = zip(self.data.xy.tolist(), points.labels, strict=True)
        return [*self.data.axes, "label"], ([*xy, points.classes[label]] for xy, label in rows)

    def draw(self) -> None:
        data, points = self.data, self.data.points
        plot = self.axes(*data.axes, grid=False)
        plot.vb.setRange(xRange=data.regions.x_range, yRange=data.regions.y_range, padding=0)
        data.regions.add_to(self, plot)
        add_points(plot, points, data.xy, 8)
        self.legend([class_key(points, label) for label in np.unique(points.labels)])
