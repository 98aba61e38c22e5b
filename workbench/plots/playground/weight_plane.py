"""The plane of two weights: where each penalty puts the optimum, and how each optimiser gets there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import fixed, significant
from workbench.engine.base.progress import Progress
from workbench.engine.teaching.playground.training import Setup, Training
from workbench.engine.teaching.playground.weight_plane import STEPS, TwoWeights
from workbench.plots.canvas.figure import Figure, FigureTable, Hit
from workbench.plots.canvas.marks import Key
from workbench.plots.canvas.regions import contour
from workbench.plots.canvas.style import class_colour, class_symbol
from workbench.plots.playground.scene import Polyline, grid

_SIDE = 161
_STRENGTHS = np.geomspace(0.1, 1000, 25)
_NAMES = {"l1": "L1", "l2": "L2"}
# The view is the box round what matters. The axes keep one scale, so more than that may be seen.
Box = tuple[Array, Array]


def _name(training: Training) -> str:
    classes = training.dataset.classes
    return training.points.name + f" ({classes[0]} and {classes[1]} only)" * (len(classes) > 2)


def _box(weights: Array) -> Box:
    low, high = weights.min(axis=0), weights.max(axis=0)
    room = max(0.1 * (high - low).max(), 0.05)
    return low - room, high + room


def _contours(
    height: Callable[[Array], Array], box: Box, levels: Array, progress: Progress
) -> list[Polyline]:
    centre, reach = (box[0] + box[1]) / 2, 2 * (box[1] - box[0]).max()
    across, up = (np.linspace(middle - reach, middle + reach, _SIDE) for middle in centre)
    heights = np.array([height(row) for row in grid(across, up).reshape(_SIDE, _SIDE, 2)])
    progress.check()
    return [contour(heights, (across[0], across[-1]), (up[0], up[-1]), level) for level in levels]


class _WeightPlaneFigure(Figure):
    usual_size = (760, 660)

    def plane(self, box: Box, contours: list[Polyline]) -> Any:
        plot = self.axes("weight of x₁", "weight of x₂", grid=False)
        plot.vb.setAspectLocked()
        plot.vb.setRange(xRange=(box[0][0], box[1][0]), yRange=(box[0][1], box[1][1]), padding=0)
        far = 10 * np.abs(box).max()
        self.line(plot, [-far, far, np.nan, 0, 0], [0, 0, np.nan, -far, far], self.theme.border, 1)
        for curve in contours:
            self.line(plot, *curve, self.theme.faint, 1)
        return plot


@dataclass(frozen=True, eq=False)
class Penalties:
    name: str
    setup: Setup
    strength: float
    # By penalty: the optimum at each of `_STRENGTHS`, and at `strength`.
    paths: dict[str, Array]
    optima: dict[str, Array]
    box: Box
    contours: list[Polyline]


def penalties_at(training: Training, step: int, progress: Progress) -> Penalties:
    model = TwoWeights.of(training)
    paths = {name: np.array([model.best(name, each, progress) for each in _STRENGTHS]) for name in _NAMES}
    optima = {name: model.best(name, model.strength, progress) + 0 for name in _NAMES}
    corners = np.abs(optima["l1"]).sum() * np.eye(2)
    box = _box(np.vstack([*paths.values(), *corners, *-corners]))
    losses = model.loss(np.array(list(optima.values())))
    least, most = model.loss(np.array([paths["l2"][0], (0, 0)]))
    levels = np.r_[losses, least + (most - least) * np.array([0.01, 0.3, 1])]
    contours = _contours(model.loss, box, levels, progress)
    return Penalties(_name(training), training.setup, model.strength, paths, optima, box, contours)


class PenaltiesFigure(_WeightPlaneFigure):
    data: Penalties

    def title(self) -> str:
        return f"L1 against L2 on {self.data.name}, at λ = {significant(self.data.strength)}"

    def caption(self) -> str:
        return (
            "The best weights are where a contour of the loss touches the penalty's shape. Dashes show "
            "them as λ goes from 0.1 to 1,000. The model is MaxEnt with two weights and no bias."
        )

    def table(self) -> FigureTable:
        rows = (
            [_NAMES[name], strength, *weights]
            for name, path in self.data.paths.items()
            for strength, weights in zip(_STRENGTHS.tolist(), path.tolist(), strict=True)
        )
        return ["penalty", "λ", "weight of x₁", "weight of x₂"], rows

    def draw(self) -> None:
        data, keys = self.data, []
        plot = self.plane(data.box, data.contours)
        for at, (name, best) in enumerate(data.optima.items()):
            colour, symbol = class_colour(at + 2), "d" if name == "l1" else "o"
            turn = np.linspace(0, 2 * np.pi, 5 if name == "l1" else 121)
            size = np.linalg.norm(best, 1 if name == "l1" else 2)
            self.line(plot, size * np.cos(turn), size * np.sin(turn), colour)
            self.line(plot, data.paths[name][:, 0], data.paths[name][:, 1], colour, 1, dashed=True)
            self.markers(plot, best[:1], best[1:], colour, symbol, 11)
            keys.append(Key(f"{_NAMES[name]} ({fixed(best[0], 2)}, {fixed(best[1], 2)})", colour, symbol))
        x, y = np.vstack(list(data.paths.values())).T
        self.hover_points(plot, x, y, self._describe)
        self.legend(keys)

    def _describe(self, at: int) -> Hit:
        setup, strength = self.data.setup, _STRENGTHS[at % len(_STRENGTHS)]
        if "C" not in setup.learner.options():
            return Hit(f"λ = {significant(strength)}")
        chosen = replace(setup, learner=setup.learner.with_values({"C": float(f"{1 / strength:.3g}")}))
        return Hit(f"λ = {significant(strength)}. Click to choose it.", chosen)


@dataclass(frozen=True, eq=False)
class ObjectiveSurface:
    name: str
    strength: float
    paths: dict[str, Array]
    # By path, the objective at each step.
    heights: dict[str, Array]
    best: Array
    top: float
    box: Box
    contours: list[Polyline]

    def steps(self, name: str) -> str:
        """Until it stays within a thousandth of the whole climb from the top."""
        short = self.top - self.heights[name]
        count = np.flatnonzero(short > max(short[0], 1e-6) / 1000).max(initial=-1) + 1
        return f"over {STEPS}" if count > STEPS else str(count)


def surface_at(training: Training, step: int, progress: Progress) -> ObjectiveSurface:
    model = TwoWeights.of(training)
    paths, best = model.climbs(progress), model.best("l2", model.strength, progress)
    heights = {name: model.objective(path) for name, path in paths.items()}
    reach = 3 * np.abs(best).max()
    box = _box(np.vstack([best, *paths.values()]).clip(-reach, reach))
    top, start = model.objective(np.array([best, (0, 0)]))
    contours = _contours(model.objective, box, top - (top - start) * 2.0 ** np.arange(-6, 2), progress)
    return ObjectiveSurface(_name(training), model.strength, paths, heights, best, top, box, contours)


class SurfaceFigure(_WeightPlaneFigure):
    data: ObjectiveSurface

    def title(self) -> str:
        return f"Climbing MaxEnt's objective on {self.data.name}"

    def caption(self) -> str:
        return (
            f"Contours of log-likelihood − λ‖w‖²/2 at λ = {significant(self.data.strength)}, with no bias. "
            "Each path starts at 0. The legend counts its steps to climb 99.9% of the way."
        )

    def table(self) -> FigureTable:
        rows = (
            [name, step, *weights, self.data.heights[name][step].item()]
            for name, path in self.data.paths.items()
            for step, weights in enumerate(path.tolist())
        )
        return ["optimiser", "step", "weight of x₁", "weight of x₂", "objective"], rows

    def draw(self) -> None:
        data, keys = self.data, []
        plot, far = self.plane(data.box, data.contours), 100 * np.abs(data.box).max()
        for at, (name, path) in enumerate(data.paths.items()):
            colour, symbol, (x, y) = class_colour(at), class_symbol(at), path.clip(-far, far).T
            self.line(plot, x, y, colour, 1.5)
            self.markers(plot, x, y, colour, symbol, 6)
            keys.append(Key(f"{name} ({data.steps(name)} steps)", colour, symbol))
        self.markers(plot, data.best[:1], data.best[1:], self.theme.text, "o", 13, hollow=True)
        self.legend(keys)
