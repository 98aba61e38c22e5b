"""Why a model gave a document its label."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.progress import Progress
from workbench.engine.model.contents import TaskModel
from workbench.engine.model.model import Predictions


@dataclass(frozen=True, eq=False)
class Explanation:
    """A document's active features by its task's classes. Bias and contributions add up to the scores."""

    classes: tuple[str, ...]
    features: list[str]
    # Each feature's column, or -1 for a group such as an embedding.
    columns: Array
    # After weighting. A group's value is the length of its vector.
    values: Array
    bias: Array
    contributions: Array

    def for_class(self, name: str) -> tuple[float, dict[str, float]]:
        """The bias and the contributions, strongest first."""
        class_id = self.classes.index(name)
        column = self.contributions[:, class_id]
        order = np.argsort(-np.abs(column), kind="stable").tolist()
        return float(self.bias[class_id]), {self.features[at]: float(column[at]) for at in order}


def explain_vector(task: TaskModel, x: Matrix) -> Explanation:
    bias, contributions = task.parameters.explain(x)
    columns, values = x.indices, x.data.astype(np.float64)
    groups = {
        name: (columns >= span.start) & (columns < span.stop) for name, span in task.space.groups.items()
    }
    single = ~np.any([np.zeros(len(columns), dtype=bool), *groups.values()], axis=0)
    return Explanation(
        task.classes,
        [*task.space.names(columns[single]), *groups],
        np.concatenate([columns[single], np.full(len(groups), -1)]),
        np.concatenate([values[single], [np.linalg.norm(values[members]) for members in groups.values()]]),
        bias,
        np.vstack(
            [contributions[single], *(contributions[members].sum(axis=0) for members in groups.values())]
        ),
    )


def explain_all(found: Predictions, progress: Progress) -> Iterator[Explanation | None]:
    """An explanation for each predicted row in order; None for a row that no task claims."""
    vectors: dict[int, tuple[TaskModel, Matrix, int]] = {}
    for name, positions in found.by_task.items():
        task = found.model.tasks[name]
        X = task.space.transform(found.cache, found.rows[positions], progress.quiet())
        vectors |= {position: (task, X, at) for at, position in enumerate(positions.tolist())}
    for position in range(len(found.rows)):
        progress.check()
        if position in vectors:
            task, X, at = vectors[position]
            yield explain_vector(task, X[at : at + 1])
        else:
            yield None
