"""Choosing a plane for the decision boundary, and saying truthfully what it shows."""

from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import Array, softmax
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import percent
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.explanation.ranking import Ranker
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.base import Learner
from workbench.engine.model.classifier import Classifier
from workbench.engine.projection.fine_tuning import last_layer_plane, sample_of
from workbench.engine.projection.plane import Plane, model_plane, most_confused, task_model
from workbench.engine.projection.refit import Projection
from workbench.engine.projection.representation import hidden_planes
from workbench.engine.runs.facets import facet
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.regions import Regions, contour
from workbench.plots.canvas.style import class_colour
from workbench.plots.canvas.text import one_line
from workbench.plots.kinds.boundary_figure import Boundary, BoundaryFigure
from workbench.plots.kinds.placement import Placement
from workbench.plots.kinds.score_series import held_name, titled

LEAST_FAITHFULNESS = 0.8
# Beyond these, a flat picture of every class is not worth trying.
MOST_CLASSES_FLATTENED = 30
MOST_CLASSES_REFITTED = 8
MOST_CLASSES_WITH_MARGINS = 4
MOST_SIDE_BY_SIDE = 4
LONGEST_ON_AXIS = 28
# More points, or more rings round them, would hide each other. A sample is drawn, but of at least that many.
MOST_DRAWN, MOST_RINGED, FEWEST_DRAWN = 1000, 100, 500
FEW_POINTS = 300
GRID = (180, 280)
# The grid in blocks about the size of a name, and how much of one a region must fill to be named.
TAG_BLOCKS = (12, 10)
LEAST_TAGGED_SHARE = 0.4


def usual_view(run: Run) -> str:
    if "before training" in run.learner.shows:
        return "hidden"
    return "plane" if run.learner.linear or not run.learner.uses_templates else "refit"


def boundary(run: Run, choices: Choices, progress: Progress) -> Boundary:
    view = usual_view(run) if choices.view == "auto" else choices.view
    build = _refitted if choices.features or choices.compare else _VIEWS[view]
    if build is _hidden and "before training" in run.learner.shows:
        build = _last_layer
    run.learner.require("before training" if build is _last_layer else "weights")
    whole, run = run, facet(run, choices.label, progress)
    task = task_of(run, choices)
    if len(np.unique(run.corpus.y[run.first_pair(task)[0]])) < 2 and run.recipe.learner.reads_codebook:
        raise WorkbenchError("A boundary is drawn between labelled texts. Label some of two classes or more.")
    model = task_model(run, task, progress.part(0, 0.2))
    found = build(run, task, model, choices, progress.part(0.2, 1))
    notes, placed, plane = [found.caption], found.placed, found.plane
    if run is not whole:
        notes = [f"For “{one_line(run.corpus.classes[1], 24)}”: {found.caption}"]
    drawn = _fair_sample(found)
    found = replace(found, drawn=drawn, beside=[replace(each, drawn=drawn) for each in found.beside])
    if len(drawn) < len(plane.rows):
        notes.insert(0, f"A random {len(drawn):,} of the {len(plane.rows):,} points are drawn.")
    if plane.infinite is not None and (count := int((plane.infinite & ~placed.undefined).sum())):
        notes.append(f"For {count:,}, one word makes a class impossible, so the score is infinite.")
    if count := int(placed.undefined.sum()):
        notes.insert(0, f"{count:,} have no score, because the model finds every class impossible.")
    if found.misplaced.any():
        notes.append("A misplaced point lies outside the region that the model chose.")
        if run is not whole:
            notes.append("A text that would get no label is given its best one, even below the threshold.")
    if any(each.plane.probabilistic for each in (found, *found.beside)):
        notes.append("A deeper colour means a higher probability.")
    return replace(found, title=titled(found.title, task), caption=" ".join(notes))


def _fair_sample(found: Boundary) -> Array:
    """Positions of points. Each has the same chance, so errors and classes keep their true shares."""
    plane = found.plane
    ringed = found.wrong | found.misplaced | (False if plane.support is None else plane.support)
    count = int(np.clip(MOST_RINGED / max(ringed.mean(), 1e-9), FEWEST_DRAWN, MOST_DRAWN))
    return np.sort(np.argsort(uniform(plane.rows, 0))[:count])


def _picture(
    run: Run, model: Classifier, plane: Plane, backdrop: Plane | None, predictions: Array, progress: Progress
) -> Boundary:
    """The regions and points, with no title or caption yet. The errors among `predictions` get rings."""
    placed = Placement.of(plane, backdrop)
    x_range, y_range, lines = placed.x_range, placed.y_range, []
    for y in np.array_split(np.linspace(*y_range, GRID[0]), 12):
        progress.update("Drawing the regions")
        points = np.stack(np.meshgrid(np.linspace(*x_range, GRID[1]), y), axis=2)
        lines.append(plane.scores_at(points.reshape(-1, 2)))
    flat = np.clip(np.concatenate(lines), -1e30, 1e30)
    scores = flat.reshape(*GRID, -1)
    shading = softmax(flat).reshape(scores.shape) if plane.probabilistic else None
    colours = [class_colour(run.corpus.styles[class_id]) for class_id in plane.class_ids]
    margins = None
    if plane.margin_of and len(plane.class_ids) <= MOST_CLASSES_WITH_MARGINS:
        margins = contour(plane.margin_of(scores), x_range, y_range, 1)
    return Boundary(
        run.corpus,
        plane,
        placed,
        Regions.of(x_range, y_range, scores, colours, shading),
        margins,
        backdrop,
        _tags(run, plane, placed, scores.argmax(axis=2)),
        _ends(model, plane),
        wrong=~Evaluation.of_ids(run.corpus, plane.rows, predictions).correct,
        misplaced=(plane.regions_of_points() != predictions) & ~placed.undefined,
        predictions=predictions,
        drawn=np.arange(len(plane.rows)),
    )


def _listed(features: list[str]) -> str:
    """A word of the texts is quoted, so that it is not read as a part of the axis's own title."""
    shown = [each if " " in each or "“" in each else f"“{each}”" for each in features]
    things = shown and all(each.startswith(("“", "a ", "an ")) for each in shown)
    return ("often with " if things else "") + ", ".join(shown)


def _ends(model: Classifier, plane: Plane) -> list[tuple[str, str]]:
    """For each end of each axis, its class and the features of that class that pull a point there."""
    if plane.pulls is None:
        return []
    ranker, owners = Ranker(model), model.parameters.by_class().best_classes()

    def end(axis: int, high: bool) -> str:
        assert plane.pulls is not None
        name = plane.sides[axis][high]
        # Another class's feature may pull the same way, but beside this name it would be read as its own.
        own = owners == model.classes.index(name) if name in model.classes else np.full(len(owners), not name)
        # A rare feature's weight may be large, but it moves few points.
        values = plane.pulls[:, axis] * np.sqrt(model.space.mean_magnitude)
        found = ranker.strongest(values, np.flatnonzero(own), 12, against=not high, merged=True)
        brief = [each.words for each in found if each.telling and len(each.words) <= LONGEST_ON_AXIS]
        return ": ".join(filter(None, (name, _listed(brief[:3]))))

    return [(end(axis, False), end(axis, True)) for axis in (0, 1)]


def _own_plane(run: Run, task: str, model: Classifier, choices: Choices, progress: Progress) -> Boundary:
    held_out, free = choices.part == "held-out", not (choices.classes or choices.all_classes)
    plane, why, share, classes = None, "chosen", None, model.classes
    if not free or len(classes) <= MOST_CLASSES_FLATTENED:
        plane = model_plane(run, task, choices.classes, held_out, progress)
    if plane is None or (free and (plane.faithfulness or 1) < LEAST_FAITHFULNESS):
        why = "most confused"
        share = plane and plane.faithfulness
        plane = model_plane(run, task, most_confused(run, task, classes), held_out, progress)
    found = _picture(run, model, plane, None, plane.predicted, progress)
    notes = [f"The model gets {int(found.wrong.sum()):,} of these {_points(run, plane)} wrong."]
    if len(plane.class_ids) < len(classes):
        notes.insert(0, f"These are the {len(plane.class_ids)} {why} of {len(classes)} classes.")
    strays = int((~np.isin(plane.predicted, plane.class_ids) & ~found.placed.undefined).sum())
    if strays:
        notes.append(f"For {strays:,} of them, it predicts a class that is not drawn.")
    if plane.faithfulness is not None:
        # Rounded down, so that 100% means all.
        notes.append(
            f"The picture is simplified: {int(100 * plane.faithfulness)}% of the points lie in the region of "
            "their predicted class."
        )
    elif not (found.misplaced.any() or found.placed.undefined.any()):
        notes.append("The colour behind each point shows the class that the model gives it.")
    if len(plane.class_ids) == 2:
        notes.append("Only left and right matter. The height does not affect the answer.")
        # Words on the upright axis would be taken for evidence.
        found = replace(found, ends=found.ends[:1])
    if share:
        notes.append(
            f"A picture of all classes would place only {int(100 * share)}% of the points correctly."
        )
    if plane.held_out and run.split.folds:
        notes.append("Each point is placed by the cross-validation model that was not trained on it.")
    if run.recipe.decision.vote:
        notes.append("The vote may give a point another class than that of its region.")
    return replace(found, title="Decision boundary, by each text's scores", caption=" ".join(notes))


def _hidden(run: Run, task: str, model: Classifier, choices: Choices, progress: Progress) -> Boundary:
    planes = hidden_planes(run, task, choices.part == "held-out", progress)
    epoch = max(planes) if choices.step is None else min(planes, key=lambda at: abs(at - (choices.step or 0)))
    plane = planes[epoch]
    found = _picture(run, model, plane, None, plane.predicted, progress.quiet())
    caption = (
        f"After epoch {epoch:,} of {max(planes):,} it gets {int(found.wrong.sum()):,} of these "
        f"{_points(run, plane)} wrong. Each point is placed by the last hidden layer. The picture is "
        f"simplified: {int(100 * (plane.faithfulness or 0))}% of them lie in the region of their predicted "
        "class."
    )
    return replace(found, title="The learned representation", caption=caption, epochs=tuple(planes))


def _last_layer(run: Run, task: str, model: Classifier, choices: Choices, progress: Progress) -> Boundary:
    before = choices.view == "before"
    plane = last_layer_plane(run, task, choices.part == "held-out", before, progress)
    found = _picture(run, model, plane, None, plane.predicted, progress.quiet())
    wrong = f"{int(found.wrong.sum()):,} of these {_points(run, plane)} wrong"
    learnt = len(sample_of(run, run.first_pair(task)[0]))
    notes = [
        f"Before fine-tuning, an output layer alone gets {wrong}. It was trained on {learnt:,} documents."
        if before
        else f"After fine-tuning, it gets {wrong}.",
        "Each point is placed by the encoder's last "
        f"layer{', in the first part' if run.split.folds else ''}.",
        f"The picture is simplified: {int(100 * (plane.faithfulness or 0))}% of them lie in the region of "
        "their predicted class.",
    ]
    title = f"The last layer, {'before' if before else 'after'} fine-tuning"
    return replace(found, title=title, caption=" ".join(notes))


def _learners(run: Run, choices: Choices) -> list[Learner]:
    own, names = run.recipe.learner, list(dict.fromkeys(choices.compare))
    if len(names) > MOST_SIDE_BY_SIDE:
        raise WorkbenchError(f"At most {MOST_SIDE_BY_SIDE} learners fit side by side. Choose fewer.")
    if unfit := [name for name in names if LEARNERS[name]().reads_raw_text]:
        raise WorkbenchError(
            f"{unfit[0]} reads raw text, so it cannot be trained in two dimensions. Choose another learner."
        )
    # A lone one is set beside the run's.
    names = names if len(names) > 1 else list(dict.fromkeys([own.name, *names]))
    return [own if name == own.name else LEARNERS[name]() for name in names]


def _refitted(run: Run, task: str, model: Classifier, choices: Choices, progress: Progress) -> Boundary:
    classes, learners = model.classes, _learners(run, choices)
    narrowed = len(classes) > MOST_CLASSES_REFITTED and not (choices.classes or choices.all_classes)
    names = most_confused(run, task, classes) if narrowed else choices.classes
    projection = Projection(run, task, names, choices.features, progress.part(0, 0.5))
    pictures, scores = [], []
    for at, learner in enumerate(learners):
        share = progress.part(0.5 + at / len(learners) / 2, 0.5 + (at + 1) / len(learners) / 2)
        found = projection.refit(learner, share)
        scored = found.held or found.train
        plane = scored if choices.part == "held-out" else found.train
        backdrop = found.train if plane is found.held and len(plane.rows) < FEW_POINTS else None
        predictions = (
            plane.predicted if len(learners) > 1 else projection.full_model_on(plane.rows, share).predicted
        )
        scores.append(percent(Evaluation.of_ids(run.corpus, scored.rows, scored.predicted).accuracy))
        picture = _picture(run, projection.model, plane, backdrop, predictions, share)
        pictures.append(
            replace(picture, heading=f"{found.learner.title}: {scores[-1]}" * (len(learners) > 1))
        )
    part = f"{held_name(run) if found.held else 'training'} accuracy"
    part = run.split.measure(part)
    full = percent(projection.full_model_on(scored.rows, progress).accuracy)
    if len(learners) > 1:
        title = "Learners side by side in two dimensions"
        notes = [
            f"All were trained on the same two dimensions. Each heading gives the {part}. Rings mark each "
            "learner's errors."
        ]
        notes.append(f"The full model scores {full}.")
    else:
        title = f"{found.learner.title}, trained again in two dimensions"
        notes = [f"This is a copy trained in 2D. Its {part} is {scores[0]}, and the full model's is {full}."]
        notes.append("Rings mark the full model's errors.")
    notes.append(f"The points are {_points(run, plane)}{', from the first part' if run.split.folds else ''}.")
    if len(plane.class_ids) < len(classes):
        why = "most confused" if narrowed else "chosen"
        notes.append(f"Only the {len(plane.class_ids)} {why} of {len(classes)} classes were used.")
    if choices.features and not run.corpus.has_text:
        notes.append("Numbers are standardised.")
    elif choices.features and (neither := int((~plane.xy.any(axis=1)).sum())):
        notes.append(f"Documents with neither feature lie at (0, 0). There are {neither:,}.")
    return replace(pictures[0], title=title, caption=" ".join(notes), beside=pictures[1:])


def _points(run: Run, plane: Plane) -> str:
    return f"{len(plane.rows):,} {held_name(run) if plane.held_out else 'training'} documents"


def _tags(run: Run, plane: Plane, placed: Placement, winners: Array) -> list[tuple[float, float, str]]:
    """Each region's name, in the block of it that hides the fewest points and is nearest to its middle."""
    (rows, columns), (x, y) = TAG_BLOCKS, placed.xy.T
    blocks = winners.reshape(rows, GRID[0] // rows, columns, GRID[1] // columns)
    hidden, ys, xs = np.histogram2d(y, x, TAG_BLOCKS, (placed.y_range, placed.x_range))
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


_VIEWS = {"plane": _own_plane, "refit": _refitted, "hidden": _hidden, "before": _last_layer}
BOUNDARY = PlotKind(
    "boundary",
    "The documents and the decision boundary in a plane.",
    boundary,
    BoundaryFigure,
    ("word", "label", "view", "part", "classes", "all-classes", "features", "compare", "step"),
)
