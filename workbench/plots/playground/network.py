"""The network as a diagram, with its weights and what one point makes of each unit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from workbench.engine.base.arrays import Array, softmax
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import fixed, significant
from workbench.engine.base.progress import Progress
from workbench.engine.teaching.playground.training import Training
from workbench.plots.canvas.figure import Drawing, Figure, FigureTable, Hit
from workbench.plots.canvas.marks import Key
from workbench.plots.canvas.style import tint
from workbench.plots.canvas.text import one_line, paint_text
from workbench.plots.playground.hidden import network_of

_MOST_DRAWN = 8
# More weights than this between two layers are left to the tooltips.
_MOST_WRITTEN = 16


@dataclass(frozen=True, eq=False)
class Diagram:
    name: str
    point: str
    # For each layer from the inputs on: its heading, its units' names and their outputs.
    headings: list[str]
    units: list[list[str]]
    outputs: list[Array]
    # For each layer after the inputs.
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]


def diagram_at(training: Training, step: int, progress: Progress, point: int = 0) -> Diagram:
    network, points = network_of(training, step), training.points
    if point >= len(points):
        raise WorkbenchError(f"There is no point {point + 1}: there are {len(points)}.")
    x = training.terms.matrix(points.xy[[point]])
    hidden = [layer[0] for layer in network.hidden(x)]
    inputs = [*points.axes, *(f"term {at}" for at in range(3, x.shape[1] + 1))]
    return Diagram(
        points.name,
        f"({', '.join(map(significant, points.xy[point]))}), of {points.classes[points.labels[point]]}",
        ["input", *[network.activation] * len(hidden), "probability"],
        [
            inputs,
            *([f"unit {at + 1}" for at in range(len(layer))] for layer in hidden),
            list(training.dataset.classes),
        ],
        [x.toarray()[0], *hidden, softmax(network.scores(x))[0]],
        network.weights,
        network.biases,
    )


class DiagramFigure(Figure):
    data: Diagram
    usual_size = (900, 560)

    def title(self) -> str:
        return f"The network on {self.data.name}"

    def caption(self) -> str:
        return (
            f"Each unit's output for the point {self.data.point}. The thicker a line, the larger its weight."
        )

    def table(self) -> FigureTable:
        data = self.data
        rows = (
            [layer, unit, data.outputs[layer][at].item(), source, weight]
            for layer, (weights, biases) in enumerate(zip(data.weights, data.biases, strict=True), 1)
            for at, unit in enumerate(data.units[layer])
            for source, weight in zip(
                ["bias", *data.units[layer - 1]], [biases[at].item(), *weights[:, at].tolist()], strict=True
            )
        )
        return ["layer", "unit", "output", "from", "weight"], rows

    def draw(self) -> None:
        _NetworkDrawing(self)
        self.legend([Key("above 0", self.theme.accent), Key("below 0", self.theme.bad, dashed=True)])


class _NetworkDrawing(Drawing):
    _data: Diagram

    def __init__(self, figure: DiagramFigure) -> None:
        super().__init__(figure)
        metrics = QFontMetricsF(figure.font())
        self._line, self._width = metrics.height() + 2, metrics.horizontalAdvance("−0.00") + 8
        self._names = [[one_line(name, 12) for name in self._data.units[end]] for end in (0, -1)]
        self._sides = [max(map(metrics.horizontalAdvance, names[:_MOST_DRAWN])) + 6 for names in self._names]

    def _boxes(self) -> list[list[QRectF]]:
        room, layers = self.size(), self._data.outputs
        height = room.height() - self._line
        most = int(np.clip(height // self._line, 2, _MOST_DRAWN))
        lefts = np.linspace(self._sides[0] + 8, room.width() - self._sides[1] - self._width - 16, len(layers))
        return [
            [
                QRectF(left, self._line / 2 + (at + 0.5) * height / count, self._width, self._line)
                for at in range(count)
            ]
            for left, count in zip(lefts, (min(len(layer), most) for layer in layers), strict=True)
        ]

    def hit(self, at: QPointF) -> Hit | None:
        data = self._data
        for layer, boxes in enumerate(self._boxes()[1:], 1):
            for unit in (unit for unit, box in enumerate(boxes) if box.contains(at)):
                pairs = list(zip(data.weights[layer - 1][:, unit], data.outputs[layer - 1], strict=True))
                terms = [" × ".join(map(significant, pair)) for pair in pairs[:_MOST_DRAWN]]
                bias = data.biases[layer - 1][unit]
                total = bias + sum(weight * value for weight, value in pairs)
                sum_ = " + ".join([f"bias {significant(bias)}", *terms, *["…"] * (len(pairs) > len(terms))])
                output = significant(data.outputs[layer][unit])
                return Hit(f"{data.units[layer][unit]}: {sum_} = {significant(total)}, which gives {output}")
        return None

    def _links(self, painter: QPainter, weights: Array, starts: list[QRectF], ends: list[QRectF]) -> None:
        largest, written = max(np.abs(weights).max(), 1e-9), []
        for (start, end), weight in np.ndenumerate(weights[: len(starts), : len(ends)]):
            a = QPointF(starts[start].right(), starts[start].center().y())
            b = QPointF(ends[end].left(), ends[end].center().y())
            colour = self._theme.bad if weight < 0 else self._theme.accent
            painter.setPen(self._pen(colour, 0.5 + 2.5 * abs(weight) / largest, dashed=bool(weight < 0)))
            painter.drawLine(a, b)
            box = QRectF(0, 0, self._width - 12, self._line - 4)
            # Nearer the layer with more units, where the lines are further apart.
            box.moveCenter(a + (b - a) * (0.7 if len(ends) >= len(starts) else 0.3))
            written.append((box, fixed(weight, 1)))
        boxes = [box for box, _ in written]
        if len(boxes) <= _MOST_WRITTEN and not any(
            a.intersects(b) for at, a in enumerate(boxes) for b in boxes[:at]
        ):
            for box, text in written:
                painter.fillRect(box, QColor(self._theme.card))
                paint_text(painter, box, text, self._theme.muted, 0.5)

    def paint(self, painter: QPainter, *_: Any) -> None:
        data, theme, layers = self._data, self._theme, self._boxes()
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for weights, starts, ends in zip(data.weights, layers, layers[1:], strict=False):
            self._links(painter, weights, starts, ends)
        for heading, outputs, boxes in zip(data.headings, data.outputs, layers, strict=True):
            some = f", {len(boxes)} of {len(outputs):,}" * (len(boxes) < len(outputs))
            above = QRectF(boxes[0].center().x() - 70, 0, 140, self._line)
            paint_text(painter, above, heading + some, theme.muted, 0.5)
            for box, output in zip(boxes, outputs.tolist(), strict=False):
                painter.setPen(self._pen(theme.faint, 1))
                painter.setBrush(tint(theme.bad if output < 0 else theme.accent, 0.3 * min(abs(output), 1)))
                painter.drawRoundedRect(box, 7, 7)
                paint_text(painter, box, fixed(output, 2), theme.text, 0.5)
        for box, name in zip(layers[0], self._names[0], strict=False):
            paint_text(painter, QRectF(0, box.top(), box.left() - 4, self._line), name, theme.text, 1)
        for box, name in zip(layers[-1], self._names[1], strict=False):
            paint_text(
                painter, QRectF(box.right() + 4, box.top(), self._sides[1], self._line), name, theme.text
            )
