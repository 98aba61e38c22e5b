"""Documents in a plane of the trained model's scores, where the regions are the model's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.learners.linear.margins import support_of
from workbench.engine.learners.weights_by_class import SparseWeightsByClass, WeightsByClass
from workbench.engine.model.classifier import Classifier
from workbench.engine.projection.directions import main_directions
from workbench.engine.projection.flattening import MOST_FITTED_ROWS, flatten
from workbench.engine.runs.run import Run
from workbench.engine.runs.sampling import stratified_sample

_BATCH = 4096
_MOST_AT_AN_END = 0.6


@dataclass(frozen=True, eq=False)
class Plane:
    """Documents as points, and a classifier's scores among them. Class ids follow `corpus.classes`."""

    rows: Rows
    xy: Array
    truth: Array
    predicted: Array
    # The classes that have regions.
    class_ids: Array
    # Points by 2 to points by `class_ids`; the highest score owns the point.
    scores_at: Callable[[Array], Array]
    axis_names: tuple[str, str]
    held_out: bool
    # Whether the softmax of the scores is the classifier's probability.
    probabilistic: bool = False
    # From scores to a number that is 1 on a margin.
    margin_of: Callable[[Array], Array] | None = None
    # Which points are support vectors. Only training points can be.
    support: Array | None = None
    # The share of points in the region of their predicted class; None where the plane is exact.
    faithfulness: float | None = None
    # Features by 2: how far each moves a point across and up. None when the axes are features themselves.
    pulls: Array | None = None
    # For each axis, the classes at its low and high ends, or "".
    sides: tuple[tuple[str, str], ...] = (("", ""), ("", ""))
    # Points for which some class is ruled out. Where every class is, the point has no place: its x is NaN.
    infinite: Array | None = None

    def regions_of_points(self) -> Array:
        """The class of the region in which each point lies."""
        return self.class_ids[
            self.scores_at(np.nan_to_num(self.xy, posinf=1e30, neginf=-1e30)).argmax(axis=1)
        ]


def classes_at_ends(xy: Array, truth: Array, corpus: Corpus) -> tuple[tuple[str, str], ...]:
    """For each end of each axis, the class of most of the points that lie furthest out, or "" if none is."""
    count = min(max(len(xy) // 20, 8), len(xy) // 2)

    def leader(furthest: Array) -> str:
        sizes = np.bincount(truth[furthest], minlength=1)
        return corpus.classes[sizes.argmax()] if sizes.max() > _MOST_AT_AN_END * count else ""

    orders = (np.argsort(along, kind="stable") for along in xy.T)
    ends = ((leader(order[:count]), leader(order[::-1][:count])) for order in orders)
    # A very common class may lead at both ends, and then it says nothing about the axis.
    return tuple((low, high) if low != high else ("", "") for low, high in ends)


def task_model(run: Run, task: str, progress: Progress) -> Classifier:
    return run.model(progress).classifier_for(task)


def chosen_class_ids(run: Run, available: Sequence[str], names: Sequence[str]) -> Array:
    """The ids of the classes named, or of all that are available."""
    if unknown := [name for name in names if name not in available]:
        raise WorkbenchError(
            f'There is no class "{unknown[0]}" to draw. Choose from: {", ".join(available)}.'
        )
    class_ids = np.unique(ClassMap(names or available, run.corpus.classes).ids)
    if len(class_ids) < 2:
        raise WorkbenchError("A boundary needs two classes or more. Choose another class as well.")
    return class_ids


def most_confused(run: Run, task: str, available: Sequence[str]) -> list[str]:
    """The pair of classes most often taken for each other, and the class most often mixed up with those."""
    corpus = run.corpus
    class_ids = ClassMap(available, corpus.classes).ids
    mixed = np.zeros((len(available),) * 2)
    if run.evaluation:
        judged = run.evaluation.for_task(task)
        # The last entry is for "no class", whose number is -1.
        place = np.full(len(corpus.classes) + 1, -1)
        place[class_ids] = np.arange(len(available))
        cells = place[np.array([judged.truth, judged.predicted])]
        np.add.at(mixed, tuple(cells[:, (cells >= 0).all(axis=0)]), 1)
    # Ties go to the commoner classes.
    sizes = np.bincount(corpus.y[run.split.train], minlength=len(corpus.classes))[class_ids] / (
        4 * len(corpus)
    )
    mixed = mixed + mixed.T + sizes + sizes[:, None]
    np.fill_diagonal(mixed, -np.inf)
    first, second = np.unravel_index(mixed.argmax(), mixed.shape)
    return [available[int(at)] for at in sorted({first, second, (mixed[first] + mixed[second]).argmax()})]


def project(run: Run, model: Classifier, rows: Rows, directions: Array, progress: Progress) -> Array:
    """Rows by directions in the feature space."""
    found = np.empty((len(rows), directions.shape[1]))
    for start in range(0, len(rows), _BATCH):
        progress.update("Placing the documents", start / len(rows))
        batch = slice(start, start + _BATCH)
        found[batch] = model.space.transform(run.experiment.cache, rows[batch], progress.quiet()) @ directions
    return found


def top_margin(scores: Array) -> Array:
    """How far the best class is ahead of the next."""
    ordered = np.sort(scores, axis=-1)
    return ordered[..., -1] - ordered[..., -2]


def model_plane(run: Run, task: str, names: Sequence[str], held_out: bool, progress: Progress) -> Plane:
    """Exact for two or three classes. Under k-fold, a held-out point has its own fold's scores."""
    corpus, learner = run.corpus, run.learner
    model = task_model(run, task, progress.part(0, 0.4))
    class_ids = chosen_class_ids(run, model.classes, names)
    train = run.experiment.task_rows(task, run.split.train)
    judged = run.evaluation.for_task(task) if run.evaluation and held_out else None
    support, held_out = None, bool(judged)
    if not judged:
        judged = run.experiment.evaluate(run.model(progress), train, progress.part(0.4, 0.6))
        if learner.margin_kind:
            dataset = run.experiment.dataset(run.recipe, train, progress.quiet())[1]
            found = support_of(learner, model.parameters, dataset)
            support = found.vectors if found else None
    drawn = np.isin(judged.truth, class_ids) if names else np.ones(len(judged), bool)
    if not drawn.any():
        raise WorkbenchError("No held-out document has these classes. Draw the training documents instead.")
    judged = judged.subset(drawn)
    given = judged.scores[:, class_ids]
    scores = _gaps(given)
    weights = model.parameters.by_class()
    own = np.array([model.classes.index(corpus.classes[at]) for at in class_ids])
    if not isinstance(weights, SparseWeightsByClass):
        weights, own = WeightsByClass(_finite(weights.table[:, own])), np.arange(len(own))
    drawn_names = [corpus.classes[class_id] for class_id in class_ids]
    titles = [f"score({name if len(name) <= 24 else name[:23] + '…'})" for name in drawn_names]
    binary, faithfulness = len(model.classes) == 2, None
    if len(class_ids) == 2:
        pulls = weights.times(np.array([[-1.0], [1.0]]), own)
        pulls = np.hstack([pulls, _other_direction(run, model, class_ids, train, pulls[:, 0], progress)])
        with np.errstate(invalid="ignore"):
            x = (given[:, 1].astype(np.float64) - given[:, 0]) / (2 if binary else 1)
        xy = np.column_stack([x, project(run, model, judged.rows, pulls[:, 1:], progress.part(0.6, 1))])
        sides: tuple[tuple[str, str], ...] = ((drawn_names[0], drawn_names[1]), ("", ""))
        back, offset = np.array([[-1.0, 1.0], [0, 0]]) / (1 if binary else 2), np.zeros(2)
        if binary:
            offset = run.scheme.offsets(2)
        x_name = titles[1] + ("" if binary else f" − {titles[0]}")
        axis_names = (x_name, "main other direction")
    elif len(class_ids) == 3:
        forth = np.array([[-1, -0.5], [1, -0.5], [0, 1]])
        xy, pulls = scores @ forth, weights.times(forth, own)
        sides = ((drawn_names[0], drawn_names[1]), ("", drawn_names[2]))
        back, offset = np.array([[-0.5, 0.5, 0], [0, 0, 1]]), np.zeros(3)
        axis_names = (f"{titles[1]} − {titles[0]}", f"{titles[2]} − their mean")
    else:
        forth, shift, back, offset = flatten(scores, scores.argmax(axis=1), progress)
        xy, pulls = scores @ forth + shift, weights.times(forth, own)
        sides = classes_at_ends(xy, judged.truth, corpus)
        faithfulness = float(np.mean(class_ids[(xy @ back + offset).argmax(axis=1)] == judged.predicted))
        axis_names = ("score direction 1", "score direction 2")
    xy[np.isneginf(given).all(axis=1), 0] = np.nan
    # One-vs-all margins depend on each score, not on their differences, so they cannot be drawn in the plane.
    width = {"joint": 1, "one-vs-all": 2 * binary}.get(learner.margin_kind or "", 0) * (len(class_ids) <= 3)
    return Plane(
        judged.rows,
        xy,
        judged.truth,
        judged.predicted,
        class_ids,
        lambda points: points @ back + offset,
        axis_names,
        held_out,
        learner.probabilistic and len(class_ids) <= 3 and not offset.any(),
        (lambda found: top_margin(found - offset) / width) if width else None,
        None if support is None else support[drawn],
        faithfulness,
        pulls,
        sides,
        np.asarray(np.isinf(given).any(axis=1)) if learner.weights_are_logs else None,
    )


def _gaps(scores: Array) -> Array:
    """Each score less its row's best. An infinite gap is drawn just beyond the finite ones."""
    scores, best = scores.astype(np.float64), scores.max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return _finite(np.where(scores == best, 0, scores - best))


def _finite(scores: Array) -> Array:
    limit = 1.1 * float(np.abs(scores[np.isfinite(scores)]).max(initial=0)) or 1.0
    return np.clip(scores.astype(np.float64), -limit, limit)


def _other_direction(
    run: Run, model: Classifier, pair: Array, train: Rows, weights: Array, progress: Progress
) -> Array:
    """The main direction of two classes' training data that the weights ignore."""
    own = stratified_sample(run, train[np.isin(run.corpus.y[train], pair)], MOST_FITTED_ROWS)
    return main_directions(
        model.space.transform(run.experiment.cache, own, progress.quiet()), 1, progress, weights
    )
