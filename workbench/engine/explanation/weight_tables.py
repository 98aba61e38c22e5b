"""A model's weights filtered, ranked and sorted, however many there are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.features.space import FeatureSpace
from workbench.engine.learners.base import Learner
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.weights_by_class import SparseColumn, WeightsByClass
from workbench.engine.model.classifier import Classifier
from workbench.engine.runs.run import Run

_AT_ONCE = 20_000
_SORTED_BYTES = 48
# A heading, and a number for each feature.
Figures = tuple[str, Array | SparseColumn]


def matching_columns(space: FeatureSpace, template: str, search: str) -> Array:
    if template and template not in space.ranges:
        raise WorkbenchError(
            f'The model has no template "{template}". Choose from: {", ".join(space.ranges)}.'
        )
    columns = space.search(search) if search else np.arange(space.size)
    span = space.ranges[template] if template else range(space.size)
    return columns[(columns >= span.start) & (columns < span.stop)]


def shown_weights(model: Classifier, learner: Learner) -> WeightsByClass:
    """Logarithms become log-odds: against the other class, or the others on average."""
    if not learner.weights_are_logs or len(model.classes) < 2:
        return model.parameters.by_class()
    weights, count = model.parameters.class_weights(), len(model.classes)
    odds, finite = weights * (count / (count - 1)), np.isfinite(weights)
    # What rules one class out speaks infinitely for the rest.
    for infinity in (-np.inf, np.inf):
        odds[finite & (weights == infinity).any(axis=1, keepdims=True)] = -infinity
    return WeightsByClass(odds)


@dataclass(frozen=True, eq=False)
class WeightTable:
    """Features by numbers. `numbers` are indexed by the model's columns, and `order` lists those shown."""

    space: FeatureSpace
    numbers: Sequence[Figures]
    order: Array
    sorted_on: int = -1

    @property
    def header(self) -> list[str]:
        return ["feature", *(name for name, _ in self.numbers)]

    def sorted_by(self, index: int, descending: bool, progress: Progress) -> "WeightTable":
        """By a column of the table, counted from 0."""
        columns = np.sort(self.order)
        if index:
            values = self.numbers[index - 1][1][columns]
            order = np.argsort(-values if descending else values, kind="stable")
            return replace(self, order=columns[order], sorted_on=index)
        # Sorting a million Python strings would hold the interpreter's lock; an array of bytes does not.
        keys = np.empty(len(columns), f"S{_SORTED_BYTES}")
        for start in range(0, len(columns), _AT_ONCE):
            progress.update("Sorting the features", start / len(columns))
            names = self.space.names(columns[start : start + _AT_ONCE])
            keys[start : start + _AT_ONCE] = [name.encode("utf-8", "replace") for name in names]
        order = np.argsort(keys, kind="stable")[:: -1 if descending else 1]
        return replace(self, order=columns[order], sorted_on=index)


def weight_table(
    model: Classifier, columns: Array, label: str, run: Run | None, task: str, progress: Progress
) -> WeightTable:
    """A column for each class; or for one class, its weight and what the learner made that from."""
    space = model.space
    weights = shown_weights(model, run.learner) if run else model.parameters.by_class()
    numbers: list[Figures] = [("documents", space.document_frequency.astype(np.int64))]
    if not label:
        numbers += [(name, weights.lookup(at)) for at, name in enumerate(model.classes)]
        return WeightTable(space, numbers, columns)
    class_id = model.classes.index(label)
    own = weights.of(class_id)
    numbers += [(label, own), ("× frequency", own * space.mean_magnitude)]
    numbers += model.parameters.workings(class_id, progress)
    if run and len(model.classes) > 1:

        def dataset() -> Dataset:
            rows = run.experiment.task_rows(task, run.split.train)
            return run.experiment.dataset(run.recipe, rows, progress)[1]

        numbers += run.learner.workings(model.parameters, class_id, model.chosen, dataset, progress)
    return WeightTable(space, numbers, columns)


def rows_with(run: Run, task: str, feature: str, progress: Progress) -> Rows:
    """The unsealed documents that have a feature."""
    space = run.model(progress).tasks[task].space
    column = space.column(feature)
    rows = run.experiment.task_rows(task, run.split.visible(len(run.corpus)))
    found = [rows[:0]]
    for start in range(0, len(rows), _AT_ONCE // 5):
        progress.update("Finding the feature's uses", start / len(rows))
        some = rows[start : start + _AT_ONCE // 5]
        X = space.transform(run.experiment.cache, some, progress.quiet())
        found.append(some[np.searchsorted(X.indptr, np.flatnonzero(X.indices == column), "right") - 1])
    return np.concatenate(found)
