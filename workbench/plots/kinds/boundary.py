"""Choosing a plane for the decision boundary, and saying truthfully what it shows."""

import numpy as np

from workbench.engine.analysis.plane import Plane, model_plane, most_confused, task_model
from workbench.engine.analysis.refit import refit
from workbench.engine.base.arrays import Array, softmax
from workbench.engine.base.progress import Progress
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.regions import Range, Regions, contour
from workbench.plots.canvas.style import class_colour
from workbench.plots.kinds.boundary_figure import Boundary, BoundaryFigure
from workbench.plots.kinds.score_series import held_name, titled

LEAST_FAITHFULNESS = 0.8
# Beyond these, a flat picture of every class is not worth trying.
MOST_CLASSES_FLATTENED = 30
MOST_CLASSES_REFITTED = 8
MOST_CLASSES_WITH_MARGINS = 4
FEW_POINTS = 300
GRID = (180, 280)
# The grid in blocks about the size of a name, and how much of one a region must fill to be named.
TAG_BLOCKS = (12, 10)
LEAST_TAGGED_SHARE = 0.4


def boundary(run: Run, choices: Choices, progress: Progress) -> Boundary:
    task = task_of(run, choices)
    classes = task_model(run, task, progress.part(0, 0.3)).classes
    own_plane = choices.view == "plane" or (choices.view == "auto" and run.recipe.learner.linear)
    build = _own_plane if own_plane and not choices.features else _refitted
    title, plane, backdrop, notes = build(run, task, classes, choices, progress.part(0.3, 0.9))
    everything = np.concatenate([plane.xy, backdrop.xy]) if backdrop else plane.xy
    x_range, y_range = _extent(everything[:, 0]), _extent(everything[:, 1])
    lines = []
    for y in np.array_split(np.linspace(*y_range, GRID[0]), 12):
        progress.update("Drawing the regions", 0.9)
        points = np.stack(np.meshgrid(np.linspace(*x_range, GRID[1]), y), axis=2)
        lines.append(plane.scores_at(points.reshape(-1, 2)))
    flat = np.clip(np.concatenate(lines), -1e30, 1e30)
    scores = flat.reshape(*GRID, -1)
    shading = softmax(flat).reshape(scores.shape) if plane.probabilistic else None
    regions = Regions.of(
        x_range, y_range, scores, [class_colour(class_id) for class_id in plane.class_ids], shading
    )
    margins = None
    if plane.margin_of and len(plane.class_ids) <= MOST_CLASSES_WITH_MARGINS:
        margins = contour(plane.margin_of(scores), x_range, y_range, 1)
    if plane.probabilistic:
        notes.append("Deeper colour is higher probability.")
    (x, y), ((left, right), (low, high)) = plane.xy.T, (x_range, y_range)
    if beyond := int(((x < left) | (x > right) | (y < low) | (y > high)).sum()):
        notes.append(f"Far outside the view: {beyond:,}.")
    return Boundary(
        titled(title, task),
        " ".join(notes),
        run.corpus,
        plane,
        regions,
        margins,
        backdrop,
        _tags(run, plane, scores.argmax(axis=2), x_range, y_range),
    )


Drawn = tuple[str, Plane, Plane | None, list[str]]


def _own_plane(run: Run, task: str, classes: tuple[str, ...], choices: Choices, progress: Progress) -> Drawn:
    held_out, free = choices.part == "held-out", not (choices.classes or choices.all_classes)
    plane, why, share = None, "chosen", None
    if not free or len(classes) <= MOST_CLASSES_FLATTENED:
        plane = model_plane(run, task, choices.classes, held_out, progress)
    if plane is None or (free and (plane.faithfulness or 1) < LEAST_FAITHFULNESS):
        why = "most confused"
        share = plane and plane.faithfulness
        plane = model_plane(run, task, most_confused(run, task, classes), held_out, progress)
    truth = "Exact:"
    if plane.faithfulness is not None:
        # Rounded down, so that 100% means all.
        truth = f"{int(100 * plane.faithfulness)}% lie in their predicted class's region:"
    elif len(plane.class_ids) < len(classes):
        truth = f"Exact among the {len(plane.class_ids)} {why} of {len(classes)} classes:"
    notes = [f"{truth} {_points(run, plane)}."]
    if strays := int((~np.isin(plane.predicted, plane.class_ids)).sum()):
        notes.append(f"Taken for a class that is not drawn: {strays:,}.")
    if share:
        notes.append(f"A plane of all classes would be only {int(100 * share)}% faithful.")
    if plane.held_out and run.split.folds:
        notes.append("Each is placed by the fold's model that did not learn from it.")
    if run.recipe.decision.vote:
        notes.append("The vote may overrule a point's region.")
    return "Decision boundary in the model's own plane", plane, None, notes


def _refitted(run: Run, task: str, classes: tuple[str, ...], choices: Choices, progress: Progress) -> Drawn:
    narrowed = len(classes) > MOST_CLASSES_REFITTED and not (choices.classes or choices.all_classes)
    names = most_confused(run, task, classes) if narrowed else choices.classes
    why = "most confused" if narrowed else "chosen"
    found = refit(run, task, names, choices.features, progress)
    scored = found.held or found.train
    plane = scored if choices.part == "held-out" else found.train
    part = held_name(run) if found.held else "training"
    score = f"{np.mean(scored.truth == scored.predicted):.1%} {part} accuracy"
    full = "" if found.full_accuracy is None else f" (the full model: {found.full_accuracy:.1%})"
    fold = ", from the first fold" if run.split.folds else ""
    notes = [f"A refit in 2D, with {score}{full}. Drawn: {_points(run, plane)}{fold}."]
    if len(plane.class_ids) < len(classes):
        notes.append(f"It learnt only the {len(plane.class_ids)} {why} of {len(classes)} classes.")
    if choices.features and not run.corpus.has_text:
        notes.append("Numbers are standardised.")
    elif choices.features and (neither := int((~plane.xy.any(axis=1)).sum())):
        notes.append(f"At the origin, with neither feature: {neither:,}.")
    backdrop = found.train if plane is found.held and len(plane.rows) < FEW_POINTS else None
    return f"{run.recipe.learner.title}, refitted in two dimensions", plane, backdrop, notes


def _points(run: Run, plane: Plane) -> str:
    return f"{len(plane.rows):,} {held_name(run) if plane.held_out else 'training'} documents"


def _extent(values: Array) -> Range:
    """All the values, but for any so far out that the rest would be a speck."""
    first, last = np.quantile(values, [0.01, 0.99])
    reach = last - first or np.inf
    low, high = float(max(values.min(), first - reach)), float(min(values.max(), last + reach))
    margin = 0.06 * (high - low) if high - low > 1e-9 else 1 + abs(high)
    return low - margin, high + margin


def _tags(
    run: Run, plane: Plane, winners: Array, x_range: Range, y_range: Range
) -> list[tuple[float, float, str]]:
    """Each region's name, in the block of it that hides the fewest points and is nearest to its middle."""
    (rows, columns), (x, y) = TAG_BLOCKS, plane.xy.T
    blocks = winners.reshape(rows, GRID[0] // rows, columns, GRID[1] // columns)
    hidden, ys, xs = np.histogram2d(y, x, TAG_BLOCKS, (y_range, x_range))
    up, across = np.indices(TAG_BLOCKS)
    tags = []
    for at in np.unique(winners):
        share = (blocks == at).mean(axis=(1, 3))
        off_middle = np.hypot(up - np.average(up, weights=share), across - np.average(across, weights=share))
        cost = np.where(share >= 0.9 * share.max(), hidden + off_middle / (rows + columns), np.inf)
        row, column = divmod(int(cost.argmin()), columns)
        if share.max() >= LEAST_TAGGED_SHARE:
            name = run.corpus.classes[plane.class_ids[at]]
            tags.append((float(xs[column : column + 2].mean()), float(ys[row : row + 2].mean()), name))
    return tags


BOUNDARY = PlotKind(
    "boundary",
    "The documents and the decision boundary in a plane.",
    boundary,
    BoundaryFigure,
    ("word", "view", "part", "classes", "all-classes", "features"),
)
