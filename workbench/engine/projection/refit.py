"""Learners trained again on two numbers for each document, so that their own shapes can be seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, scipy_sparse
from workbench.engine.base.errors import NegativeValues, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.learners.base import Learner
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.linear.margins import support_of
from workbench.engine.model.classifier import Classifier
from workbench.engine.model.decision import Decision
from workbench.engine.model.schemes import scheme_for
from workbench.engine.projection.discriminant import discriminant_plane
from workbench.engine.projection.plane import Plane, chosen_class_ids, classes_at_ends, project, top_margin
from workbench.engine.runs.run import Run
from workbench.engine.runs.sampling import stratified_sample

MOST_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Refit:
    learner: Learner
    train: Plane
    # None when nothing is held out.
    held: Plane | None


class Projection:
    """A run's documents on two named features, or else on a plane learnt from the training labels.

    Under k-fold it holds out the first fold.
    """

    def __init__(
        self, run: Run, task: str, names: Sequence[str], features: Sequence[str], progress: Progress
    ) -> None:
        self._run, corpus = run, run.corpus
        learnt_from = next(iter(run.split.pairs), (run.split.train,))[0]
        self._whole = run.experiment.model(run.recipe, learnt_from, progress.part(0, 0.3))
        self.model = model = self._whole.classifier_for(task)
        self._class_ids = class_ids = chosen_class_ids(run, model.classes, names)
        train, self._held = (rows[np.isin(corpus.y[rows], class_ids)] for rows in run.first_pair(task))
        self._train = train = stratified_sample(run, train, MOST_ROWS)
        classes = tuple(corpus.classes[class_id] for class_id in class_ids)
        self._dataset = Dataset(
            model.space.transform(run.experiment.cache, train, progress.quiet()),
            np.searchsorted(class_ids, corpus.y[train]).astype(np.int32),
            classes,
            run.recipe.seed,
            lambda: units(corpus, run.recipe.protocol, progress.quiet())[train],
            numeric=not corpus.has_text,
        )
        self._named = features or (model.space.names([0, 1]) if model.space.size == 2 else ())
        if self._named:
            self._directions = _feature_axes(model, self._named)
            self._points = self._dataset.X @ self._directions
        else:
            self._directions, self._points = discriminant_plane(self._dataset, progress.part(0.3, 0.9))
        self._held_points = project(run, model, self._held, self._directions, progress.part(0.9, 1))

    def full_model_on(self, rows: Rows, progress: Progress) -> Evaluation:
        return self._run.experiment.evaluate(self._whole, rows, progress.quiet())

    def _axes(self) -> dict[str, Any]:
        if self._named:
            return {"axis_names": tuple(self._named)}
        corpus, classes = self._run.corpus, self._dataset.classes
        names = ("learnt direction 1", "learnt direction 2")
        sides = classes_at_ends(self._points, corpus.y[self._train], corpus)
        if len(classes) == 2:
            names = (f"evidence for {classes[0]}", f"evidence for {classes[1]}")
            sides = (("", classes[0]), ("", classes[1]))
        return {"axis_names": names, "sides": sides, "pulls": self._directions}

    def refit(self, learner: Learner, progress: Progress) -> Refit:
        corpus, points = self._run.corpus, self._points
        spread = np.where(points.std(axis=0) > 1e-9, points.std(axis=0), 1)
        # Counts of named features keep their zero, which tells that a feature is absent.
        counts = bool(self._named) and points.min() >= 0
        origin, learner = (
            (np.zeros(2), learner)
            if counts and learner.takes_any_rows()
            else (points.mean(axis=0), learner.for_points())
        )

        def inputs(xy: Array) -> Matrix:
            return scipy_sparse().csr_matrix(((xy - origin) / spread).astype(np.float32))

        dataset = replace(self._dataset, X=inputs(points), groups=None, numeric=True)
        try:
            parameters = learner.solve(dataset, progress)
        except NegativeValues:
            origin = points.min(axis=0)
            parameters = learner.solve(dataset := replace(dataset, X=inputs(points)), progress)
        # The run's threshold suits only the full model's scores, and a vote cannot be drawn.
        scheme = scheme_for(corpus, Decision())
        margin = top_margin if learner.margin_kind == "joint" else lambda found: found.max(axis=-1)

        def plane(rows: Rows, xy: Array, support: Array | None = None) -> Plane:
            judged = Evaluation.of_parameters(parameters, dataset, inputs(xy), corpus, rows, scheme)
            return Plane(
                rows,
                xy,
                judged.truth,
                judged.predicted,
                self._class_ids,
                lambda anywhere: parameters.scores(inputs(anywhere)),
                held_out=rows is self._held,
                probabilistic=learner.probabilistic,
                margin_of=margin if learner.margin_kind else None,
                support=support,
                **self._axes(),
            )

        found = support_of(learner, parameters, dataset)
        held = plane(self._held, self._held_points) if len(self._held) else None
        return Refit(learner, plane(self._train, points, found.vectors if found else None), held)


def _feature_axes(model: Classifier, features: Sequence[str]) -> Array:
    if len(features) != 2 or features[0] == features[1]:
        raise WorkbenchError(
            "Give two different features for the axes. If you give none, Workbench finds the axes itself."
        )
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
