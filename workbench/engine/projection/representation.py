"""What a network has made of documents and words: its last hidden layer by epoch, and its word vectors."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.learners.base import Snapshot
from workbench.engine.learners.neural.cnn import CNN, untrained
from workbench.engine.learners.neural.cnn_network import Convolutions
from workbench.engine.model.classifier import Classifier
from workbench.engine.projection.plane import Plane
from workbench.engine.runs.run import Run
from workbench.engine.runs.sampling import stratified_sample

MOST_POINTS = 1500
# Later epochs change less, so each one kept is this much later than the last.
_THINNING = 1.12
_KEPT: WeakKeyDictionary[Run, dict[tuple[str, bool], dict[int, Plane]]] = WeakKeyDictionary()


def hidden_planes(run: Run, task: str, held_out: bool, progress: Progress) -> dict[int, Plane]:
    """By epoch. It trains again, which gives the same network, and remembers the result."""
    run.learner.require("hidden layer")
    kept = _KEPT.setdefault(run, {})
    if (task, held_out) not in kept:
        kept[task, held_out] = _watch(run, task, held_out, progress)
    return kept[task, held_out]


def _watch(run: Run, task: str, held_out: bool, progress: Progress) -> dict[int, Plane]:
    train, held = run.first_pair(task)
    held_out = held_out and len(held) > 0
    rows = stratified_sample(run, held if held_out else train, MOST_POINTS)
    space, dataset = run.experiment.dataset(run.recipe, train, progress.part(0, 0.1))
    X, planes = space.transform(run.experiment.cache, rows, progress.quiet()), dict[int, Plane]()

    def keep(snapshot: Snapshot) -> None:
        network = snapshot.parameters()
        xy = main_plane(network.hidden(X)[-1], planes[max(planes)].xy if planes else None)
        planes[snapshot.epoch] = hidden_plane(run, dataset.classes, rows, xy, network.scores(X), held_out)

    for snapshot in run.learner.with_values({} if task else run.chosen).fit(dataset, progress.part(0.1, 1)):
        if snapshot.epoch >= _THINNING * max(planes, default=0):
            keep(snapshot)
    keep(snapshot)
    return planes


def main_plane(hidden: Array, earlier: Array | None) -> Array:
    """The two directions of most spread, turned so that the points move least from the earlier picture."""
    centred = np.hstack([hidden - hidden.mean(axis=0), np.zeros((len(hidden), 1))])
    xy = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    if earlier is None:
        return xy
    left, _, right = np.linalg.svd(xy.T @ earlier)
    return xy @ left @ right


def hidden_plane(
    run: Run, classes: Sequence[str], rows: Rows, xy: Array, scores: Array, held_out: bool
) -> Plane:
    """The output layer is linear, so least squares finds what it does within the plane."""
    output = np.linalg.lstsq(np.c_[xy, np.ones(len(xy))], scores, rcond=None)[0]
    class_ids, predicted = ClassMap(classes, run.corpus.classes).ids, scores.argmax(axis=1)
    return Plane(
        rows,
        xy,
        run.corpus.y[rows],
        class_ids[predicted],
        class_ids,
        lambda points: points @ output[:2] + output[2],
        ("hidden layer, main direction 1", "hidden layer, main direction 2"),
        held_out,
        faithfulness=float(np.mean((xy @ output[:2] + output[2]).argmax(axis=1) == predicted)),
    )


def neighbours(
    run: Run, model: Classifier, word: str, count: int
) -> tuple[str, list[list[tuple[str, float]]]]:
    """A word's nearest by cosine, before and after training. With no word, of a telling one."""
    network, learner, space = model.parameters, run.learner, model.space
    learner.require("word vectors")
    assert isinstance(network, Convolutions) and isinstance(learner, CNN)
    telling = network.effects[1:].max(axis=1) * np.sqrt(space.document_frequency[1:])
    column = (space.column(f"word:{word}") or space.column(f"word:{word.lower()}")) if word else None
    if (word and not column) or not len(telling):
        raise WorkbenchError(f'No training document has the word "{word}". Type another.')
    column, found = column or 1 + int(telling.argmax()), []
    for vectors in (untrained(learner, space.size, len(model.classes), run.recipe.seed).words, network.words):
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines = unit @ unit[column]
        best = [at for at in np.argsort(-cosines)[: count + 2].tolist() if at not in (0, column)][:count]
        found.append(
            [(value, float(cosines[at])) for at, (_, value) in zip(best, space.readings(best), strict=True)]
        )
    return space.readings([column])[0][1], found
