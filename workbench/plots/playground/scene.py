"""What one step of training looks like in the plane. Making it touches no Qt, so it is done on a worker."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, softmax
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.learners.linear.margins import Support
from workbench.engine.learners.weights import Linear
from workbench.engine.teaching.playground.narration import narrate, position, running_weights, scores_line
from workbench.engine.teaching.playground.training import Training
from workbench.plots.canvas.regions import Regions, contour
from workbench.plots.canvas.style import class_colour

# The axes keep one scale, so a wide or tall plot shows more than the points' reach: this many times as much.
_WIDE, _TALL = 2.6, 1.6
_CELLS_IN_REACH = 36
Polyline = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Arrows:
    """The perceptron's weight vector before and after a step."""

    before: Array
    after: Array
    # Of an averaged perceptron, the weights that draw its boundary.
    mean: Array | None


@dataclass(frozen=True, eq=False)
class Scene:
    training: Training
    step: int
    regions: Regions
    # For each point, the model's answer and whether that is wrong.
    predicted: Array
    wrong: Array
    margins: Polyline | None
    # The point of each support vector, and the lines from those with slack to their margin.
    vectors: Array | None
    slack: Polyline | None
    # Under one-vs-all, where each class's own score is 0, by label.
    own_lines: dict[int, Polyline]
    # The boundary of an averaged perceptron's running weights.
    running: Polyline | None
    arrows: Arrows | None
    # The point that the perceptron has just met.
    visited: int | None
    position: str
    score: str
    lines: list[str]


def grid(across: Array, up: Array) -> Array:
    """Every (x, y), row by row from the lowest y."""
    return np.stack(np.meshgrid(across, up), axis=2).reshape(-1, 2)


def scene_of(training: Training, step: int) -> Scene:
    points, learner, now = training.points, training.setup.learner, training.steps[step]
    ranges = [(-times * points.reach, times * points.reach) for times in (_WIDE, _TALL)]
    across, up = (np.linspace(*ends, round(ends[1] / points.reach * 2 * _CELLS_IN_REACH)) for ends in ranges)
    X = training.terms.matrix(grid(across, up))
    flat = np.clip(now.parameters.scores(X), -1e30, 1e30)
    # So that the regions break a tie as the model does.
    flat[np.arange(len(flat)), now.parameters.decide(flat)] += 1e-12
    shape, two = (len(up), len(across), -1), len(training.present) == 2
    scores = flat.reshape(shape)
    colours = [class_colour(points.styles[label]) for label in training.present]
    shares = softmax(flat).reshape(shape) if learner.probabilistic else None

    def line(values: Array, level: float) -> Polyline:
        return contour(values, ranges[0], ranges[1], level)

    margins = vectors = slack = running = arrows = None
    if learner.margin_kind:
        ordered = np.sort(scores, axis=2)
        margins = line(ordered[..., -1] - ordered[..., -2] * (learner.margin_kind == "joint"), 1)
        found = Support(training.margins(step))
        vectors = training.rows[found.vectors]
        if two and training.terms.plain and isinstance(now.parameters, Linear):
            w = now.parameters.weights[:, 1] * (2 if learner.margin_kind == "joint" else 1)
            slack = _slack_lines(training, found.slack, w)
    if now.visit and two:
        if learner.values()["averaged"]:
            running = line(now.visit.weights.scores(X)[:, 1].reshape(shape[:2]), 0)
        if training.terms.plain:
            before, after = (running_weights(training, at).weights[:, 1] for at in (step - 1, step))
            arrows = Arrows(before, after, now.parameters.class_weights()[:, 1] if running else None)
    alone = training.present if training.setup.learner.one_vs_all and not two else ()
    predicted = training.predicted(step)
    return Scene(
        training,
        step,
        Regions.of(ranges[0], ranges[1], scores, colours, shares),
        predicted,
        ~Evaluation.of_points(points.labels, predicted).correct,
        margins,
        vectors,
        slack,
        {int(label): line(scores[..., column], 0) for column, label in enumerate(alone)},
        running,
        arrows,
        int(training.rows[now.visit.row]) if now.visit else None,
        position(training, step),
        scores_line(training, step),
        narrate(training, step),
    )


def _slack_lines(training: Training, slack: Array, w: Array) -> Polyline:
    """A point with slack ξ lies ξ/‖w‖ short of its own margin."""
    inside = (slack > 0.01) & (w @ w > 1e-4)
    starts = training.points.xy[training.rows[inside]]
    ends = starts + np.outer((2 * training.dataset.y[inside] - 1) * slack[inside], w / max(w @ w, 1e-4))
    x, y = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2).T
    return x, y
