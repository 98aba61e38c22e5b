"""The features that the documents in one cell of a confusion matrix have in common."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.confusion import ClassPair
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.top_weights import largest
from workbench.engine.runs.run import Run

_MOST_CONTRASTED = 3000
_MOST_FEATURES = 12


@dataclass(frozen=True)
class Contrast:
    """A feature, with the shares that have it of a cell's documents and of those it is set against."""

    feature: str
    inside: float
    outside: float
    # As a reader would say it.
    words: str


def cell_contrast(
    run: Run, evaluation: Evaluation, task: str, cell: ClassPair, progress: Progress
) -> list[Contrast]:
    """The features that set a cell apart from its true class's correct documents.

    A cell of correct documents is set against that class's errors. Features are ranked by the
    two-proportion z statistic, and must occur twice in a cell that has several documents.
    """
    in_class = evaluation.truth == cell[0]
    inside = evaluation.rows[in_class & (evaluation.predicted == cell[1])][:_MOST_CONTRASTED]
    outside = evaluation.rows[in_class & (evaluation.correct != (cell[0] == cell[1]))][:_MOST_CONTRASTED]
    tasks = (
        run.model(progress).tasks if len(inside) and len(outside) and "weights" in run.learner.shows else {}
    )
    if task not in tasks:
        return []
    space = tasks[task].space

    def holders(rows: Rows) -> Array:
        X = space.transform(run.experiment.cache, rows, progress.quiet())
        # A standardised number counts as present when it is above its mean.
        return np.bincount(X.indices[X.data > 0], minlength=space.size)

    here, there = holders(inside), holders(outside)
    for span in space.groups.values():
        here[span.start : span.stop] = 0
    gap = here / len(inside) - there / len(outside)
    columns = np.flatnonzero((here >= min(2, len(inside))) & (gap > 0))
    pooled = (here + there)[columns] / (len(inside) + len(outside))
    z = gap[columns] / np.sqrt(pooled * (1 - pooled))
    # Each template has its turn, or the character n-grams of one word would fill the list.
    turns = []
    for span in space.ranges.values():
        own = np.flatnonzero((columns >= span.start) & (columns < span.stop))
        turns += [(turn, -z[at], columns[at]) for turn, at in enumerate(own[largest(z[own], _MOST_FEATURES)])]
    best = [column for *_, column in sorted(turns)[:_MOST_FEATURES]]
    return [
        Contrast(
            name,
            float(here[column] / len(inside)),
            float(there[column] / len(outside)),
            kind.in_words(value, list),
        )
        for name, column, (kind, value) in zip(space.names(best), best, space.readings(best), strict=True)
    ]
