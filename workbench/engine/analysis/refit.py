"""The run's learner trained again on two numbers for each document, so that its own shapes can be seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from workbench.engine.analysis.curves import stratified_sample
from workbench.engine.analysis.directions import main_directions
from workbench.engine.analysis.plane import Plane, chosen_class_ids, project, top_margin
from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import NegativeValues, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.base import Problem
from workbench.engine.learners.margins import support_of
from workbench.engine.model.contents import TaskModel
from workbench.engine.model.decision import Decision
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.evaluation import Evaluation
from workbench.engine.runs.run import Run

MOST_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Refit:
    train: Plane
    # None when nothing is held out.
    held: Plane | None
    # What the full model scores on the same held-out documents.
    full_accuracy: float | None


def refit(run: Run, task: str, names: Sequence[str], features: Sequence[str], progress: Progress) -> Refit:
    """On two named features, or else two SVD components. Under k-fold it holds out the first fold."""
    corpus, learner = run.corpus, run.recipe.learner
    whole = run.experiment.model(
        run.recipe, next(iter(run.split.pairs), (run.split.train,))[0], progress.part(0, 0.3)
    )
    if task not in whole.tasks:
        raise WorkbenchError(f'No training document has the target word "{task}". Choose another word.')
    model = whole.tasks[task]
    class_ids = chosen_class_ids(run, model.classes, names)
    train, held = (rows[np.isin(corpus.y[rows], class_ids)] for rows in run.first_pair(task))
    train = stratified_sample(run, train, MOST_ROWS)
    if not features and model.space.size == 2:
        features = model.space.names([0, 1])
    if features:
        directions, axis_names = _feature_axes(model, features), (features[0], features[1])
    else:
        X = model.space.transform(run.experiment.cache, train, progress.quiet())
        directions, axis_names = main_directions(X, 2, progress), ("SVD component 1", "SVD component 2")
    points = project(run, model, train, directions, progress.part(0.3, 0.4))
    spread = np.where(points.std(axis=0) > 1e-9, points.std(axis=0), 1)
    classes = tuple(corpus.classes[class_id] for class_id in class_ids)
    y = np.searchsorted(class_ids, corpus.y[train]).astype(np.int32)
    origin = np.zeros(2) if features else points.mean(axis=0)

    def inputs(xy: Array) -> csr_matrix:
        return csr_matrix(((xy - origin) / spread).astype(np.float32))

    try:
        problem = Problem(inputs(points), y, classes, run.recipe.seed, numeric=True)
        parameters = learner.solve(problem, progress.part(0.4, 0.9))
    except NegativeValues:
        origin = points.min(axis=0)
        problem = Problem(inputs(points), y, classes, run.recipe.seed, numeric=True)
        parameters = learner.solve(problem, progress.part(0.4, 0.9))
    # The run's threshold suits only the full model's scores, and a vote cannot be drawn.
    scheme = scheme_for(corpus, Decision())
    joint = learner.margin_kind == "joint"

    def plane(rows: Array, xy: Array, support: Array | None = None) -> Plane:
        judged = Evaluation.of_parameters(parameters, problem, inputs(xy), corpus, rows, scheme)
        return Plane(
            rows,
            xy,
            judged.truth,
            judged.predicted,
            class_ids,
            lambda anywhere: parameters.scores(inputs(anywhere)),
            axis_names,
            rows is held,
            learner.probabilistic,
            (top_margin if joint else lambda found: found.max(axis=-1)) if learner.margin_kind else None,
            support,
        )

    found = support_of(learner, parameters, problem)
    learnt = plane(train, points, found.vectors if found else None)
    if not len(held):
        return Refit(learnt, None, None)
    full_accuracy = run.experiment.evaluate(whole, held, progress.quiet()).accuracy
    return Refit(
        learnt, plane(held, project(run, model, held, directions, progress.part(0.9, 1))), full_accuracy
    )


def _feature_axes(model: TaskModel, features: Sequence[str]) -> Array:
    if len(features) != 2 or features[0] == features[1]:
        raise WorkbenchError("Give two different features to refit on, or none for two SVD components.")
    directions = np.zeros((model.space.size, 2))
    for axis, name in enumerate(features):
        column = model.space.column(name)
        if column is None:
            alike = model.space.search(name)[:3]
            examples = model.space.names(alike if len(alike) else [0])
            raise WorkbenchError(
                f'The model has no feature "{name}". Give a name such as {" or ".join(examples)}.'
            )
        directions[column, axis] = 1
    return directions
