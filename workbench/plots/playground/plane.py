"""The points over the regions that a learner gives their classes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import compact
from workbench.engine.teaching.playground.points import Points
from workbench.plots.canvas.figure import Figure, FigureTable, Hit
from workbench.plots.canvas.marks import Key, Markers, Overlay
from workbench.plots.canvas.style import class_style
from workbench.plots.canvas.text import excerpt
from workbench.plots.playground.scene import Arrows, Scene


@dataclass(frozen=True, eq=False)
class PlanePicture:
    points: Points
    # While a point is being dragged, this is of the points as they were a moment ago.
    scene: Scene | None
    # The point that the network's diagram shows.
    focus: int | None = None


def class_styles(points: Points) -> list[tuple[str, str]]:
    return list(map(class_style, points.styles))


def class_key(points: Points, label: int, suffix: str = "") -> Key:
    colour, symbol = class_styles(points)[label]
    return Key(points.classes[label] + suffix, colour, symbol, line=False)


def add_points(plot: Any, points: Points, xy: Array, size: float) -> None:
    """Each of the points at its place in `xy`; held-out points are hollow."""
    for held in (True, False):
        own = points.held == held
        plot.addItem(Markers(xy[own], points.labels[own], class_styles(points), size - held, hollow=held))


class PlaneFigure(Figure):
    data: PlanePicture
    usual_size = (760, 660)

    def title(self) -> str:
        if self.data.scene is None:
            return self.data.points.name
        setup = self.data.scene.training.setup
        return (
            f"{self.data.points.name}: {setup.learner.title}"
            f"{f', degree {setup.degree}' if setup.degree > 1 else ''}"
        )

    def caption(self) -> str:
        scene = self.data.scene
        return " ".join([f"{scene.position.capitalize()}: {scene.score}", *scene.lines]) if scene else ""

    def table(self) -> FigureTable:
        points = self.data.scene.training.points if self.data.scene else self.data.points
        predicted = (
            [points.classes[label] for label in self.data.scene.predicted] if self.data.scene else None
        )
        rows = (
            [x, y, points.classes[points.labels[at]], "held-out" if points.held[at] else "train",
             predicted[at] if predicted else None]
            for at, (x, y) in enumerate(points.xy.tolist())
        )  # fmt: skip
        return [*points.axes, "label", "part", "predicted"], rows

    def draw(self) -> None:
        points, scene, theme = self.data.points, self.data.scene, self.theme
        plot = self.axes(*points.axes, grid=False)
        plot.vb.setAspectLocked(True)
        plot.vb.disableAutoRange()
        plot.vb.setRange(QRectF(-points.reach, -points.reach, 2 * points.reach, 2 * points.reach), padding=0)
        far = 10 * points.reach
        self.line(plot, [-far, far, np.nan, 0, 0], [0, 0, np.nan, -far, far], theme.border, 1).setZValue(-30)
        size = 14 if len(points) <= 10 else 10 if len(points) <= 160 else 8
        present = np.unique(points.labels)
        signed = scene is not None and scene.training.steps[scene.step].mistakes is not None
        signs = [" (−1)", " (+1)"] if signed and len(present) == 2 else [""] * len(present)
        keys = [class_key(points, label, sign) for label, sign in zip(present, signs, strict=True)]
        if points.held.any():
            keys.append(Key("held out", theme.muted, "t", line=False, hollow=True))
        if scene:
            keys += self._draw_lines(plot, scene) + self._draw_marks(plot, scene, size)
        if self.data.focus is not None and self.data.focus < len(points):
            x, y = points.xy[[self.data.focus]].T
            self.markers(plot, x, y, theme.accent, "o", size + 20).setOpacity(0.4)
        add_points(plot, points, points.xy, size)
        self.legend(keys)
        self.hover_points(plot, points.xy[:, 0], points.xy[:, 1], self._describe)

    def _draw_lines(self, plot: Any, scene: Scene) -> list[Key]:
        theme, keys = self.theme, []
        scene.regions.add_to(self, plot)
        self.line(plot, *scene.regions.borders, theme.text, 2)
        if scene.margins:
            self.line(plot, *scene.margins, theme.muted, 1.5, dashed=True)
            keys.append(Key("margin", theme.muted, dashed=True))
        if scene.slack:
            self.line(plot, *scene.slack, theme.bad, 1.5 if len(scene.slack[0]) < 90 else 0.7)
            keys.append(Key("slack", theme.bad))
        for label, curve in scene.own_lines.items():
            self.line(plot, *curve, class_styles(self.data.points)[label][0], 1.5)
        if scene.own_lines:
            keys.append(Key("own line (in colour)", theme.faint))
        if scene.running:
            self.line(plot, *scene.running, theme.muted, 1, dashed=True)
            keys.append(Key("line of the running w", theme.muted, dashed=True))
        if scene.arrows:
            keys += self._draw_arrows(plot, scene.arrows)
        return keys

    def _draw_arrows(self, plot: Any, arrows: Arrows) -> list[Key]:
        theme, origin = self.theme, np.zeros(2)
        drawn = [each for each in (arrows.before, arrows.after, arrows.mean) if each is not None]
        longest = np.abs(drawn).max() / self.data.points.reach
        shrink = 2 ** math.ceil(math.log2(longest)) if longest > 1 else 1
        before, after = arrows.before / shrink, arrows.after / shrink
        if (before != after).any():
            plot.addItem(_Arrow(origin, before, theme.faint, 2))
            plot.addItem(_Arrow(before, after, theme.bad, 2))
        plot.addItem(_Arrow(origin, after, theme.good, 3))
        scale = "" if shrink == 1 else f" ÷ {shrink}"
        keys = [Key(f"w{scale}", theme.good), Key("update", theme.bad)]
        if arrows.mean is None:
            return keys
        plot.addItem(_Arrow(origin, arrows.mean / shrink, theme.text, 3))
        return [*keys, Key(f"mean w{scale}", theme.text)]

    def _draw_marks(self, plot: Any, scene: Scene, size: float) -> list[Key]:
        theme, learnt = self.theme, scene.training.points
        # Marks stay on a point that is being dragged.
        xy = self.data.points.xy if self.data.points.labels is learnt.labels else learnt.xy

        def mark(which: Any, colour: str, symbol: str, extra: float, hollow: bool = True) -> Markers:
            x, y = xy[which].T
            marks = self.markers(plot, x, y, colour, symbol, size + extra, hollow=hollow)
            # A crowd of marks would hide the points.
            marks.setOpacity(min(max(50 / max(len(x), 1), 0.25), 1))
            return marks

        mark(scene.wrong, theme.text, "o", 7)
        keys = [Key("error", theme.text, "o", line=False, hollow=True)]
        if scene.vectors is not None:
            mark(scene.vectors, theme.muted, "s", 11)
            keys.append(Key("support vector", theme.muted, "s", line=False, hollow=True))
        if scene.visited is not None:
            mark([scene.visited], theme.accent, "o", 20, hollow=False).setOpacity(0.4)
        return keys

    def _describe(self, at: int) -> Hit:
        points = self.data.points
        x, y = (compact(round(value, 2)) for value in points.xy[at])
        held = ", held out" if points.held[at] else ""
        head = f"{points.classes[points.labels[at]]} at ({x}, {y}){held}"
        return Hit(f"{head}\n{excerpt(points.texts[at], None)}", at)


class _Arrow(Overlay):
    def __init__(self, start: Array, end: Array, colour: str, width: float) -> None:
        super().__init__()
        self._line, self._colour, self._width = QLineF(*start.tolist(), *end.tolist()), QColor(colour), width
        self.setZValue(10)

    def paint_pixels(self, painter: QPainter, to_pixels: QTransform, view: QRectF) -> None:
        line = to_pixels.map(self._line)
        if line.length() < 2:
            return
        tip, head = line.p2(), min(4.5 * self._width, line.length())
        back = QPointF(line.dx(), line.dy()) * (head / line.length())
        side = QPointF(-back.y(), back.x()) * 0.42
        painter.setPen(QPen(self._colour, self._width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
        painter.drawLine(line.p1(), tip - back * 0.9)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._colour)
        painter.drawPolygon(QPolygonF([tip, tip - back + side, tip - back - side]))
