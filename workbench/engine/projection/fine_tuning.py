"""Documents in the last layer of a pretrained network, before and after it was fine-tuned."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Array, Rows, scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.probabilistic.maxent import MaxEnt
from workbench.engine.projection.plane import Plane
from workbench.engine.projection.representation import hidden_plane, main_plane
from workbench.engine.runs.run import Run
from workbench.engine.runs.sampling import stratified_sample

# The network reads each document anew, which is slow. The tokens of a sentence are read together.
MOST_READ, MOST_TOKENS_READ = 500, 1500
_KEPT: WeakKeyDictionary[Run, dict[tuple[str, bool, bool], Plane]] = WeakKeyDictionary()


def sample_of(run: Run, rows: Rows) -> Rows:
    return stratified_sample(run, rows, MOST_TOKENS_READ if run.corpus.has_sequences else MOST_READ)


def last_layer_plane(run: Run, task: str, held_out: bool, before: bool, progress: Progress) -> Plane:
    """Both planes have the same documents. Under k-fold they are those of the first fold, with its model."""
    run.learner.require("before training")
    kept = _KEPT.setdefault(run, {})
    if (task, held_out, before) not in kept:
        kept[task, held_out, before] = _placed(run, task, held_out, before, progress)
    return kept[task, held_out, before]


def _placed(run: Run, task: str, held_out: bool, before: bool, progress: Progress) -> Plane:
    model = run.experiment.model(run.recipe, run.first_pair()[0], progress.quiet()).classifier_for(task)
    train, held = run.first_pair(task)
    held_out = held_out and len(held) > 0
    rows, network = sample_of(run, held if held_out else train), model.parameters

    def read(some: Rows, progress: Progress) -> Array:
        return network.last_layer(
            model.preprocessor.transform(run.experiment.cache, some, progress), progress
        )

    if before:
        after = last_layer_plane(run, task, held_out, False, progress.part(0, 0.2))
        network = run.learner.before_training(network, progress.part(0.2, 0.3))
        hidden, learnt = read(rows, progress.part(0.3, 0.6)), sample_of(run, train)
        classes, y = run.corpus.classes_among(learnt)
        if len(classes) < 2:
            raise WorkbenchError("A boundary needs two classes or more. Choose another word.")
        scores = _output_layer_alone(
            read(learnt, progress.part(0.6, 0.9)), y, classes, hidden, progress.quiet()
        )
        return hidden_plane(run, classes, rows, main_plane(hidden, after.xy), scores, held_out)
    hidden = read(rows, progress)
    scores = network.output_scores(hidden) + run.scheme.offsets(len(model.classes))
    plane = hidden_plane(run, model.classes, rows, main_plane(hidden, None), scores, held_out)
    if held_out and (scored := run.evaluation):
        # A tagger's answers also depend on the neighbouring tokens.
        return replace(plane, predicted=scored.predicted[scored.rows.searchsorted(rows)])
    return plane


def _output_layer_alone(
    learnt: Array, y: Array, classes: tuple[str, ...], shown: Array, progress: Progress
) -> Array:
    """An encoder has no classes until it is trained. These are the scores if only an output layer is."""
    centre = learnt.mean(axis=0)
    length = np.linalg.norm(learnt - centre, axis=1).mean() or 1
    X, others = (
        scipy_sparse().csr_matrix(((each - centre) / length).astype(np.float32)) for each in (learnt, shown)
    )
    return MaxEnt(C=10).solve(Dataset(X, y, classes, numeric=True), progress).scores(others)
