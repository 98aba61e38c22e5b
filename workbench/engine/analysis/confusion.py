"""Which classes are taken for which, the documents behind each count, and what they have in common."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.held_out import class_margin
from workbench.engine.analysis.top_weights import largest
from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.runs.evaluation import Evaluation
from workbench.engine.runs.run import Run

# A true class and a predicted one, as indices into `corpus.classes`.
Cell = tuple[int, int]
_MOST_CONTRASTED = 3000


@dataclass(frozen=True, eq=False)
class Confusion:
    """Counts by true class (rows) and predicted class (columns), over the classes that occur as either."""

    classes: tuple[str, ...]
    # Each of those classes' index in `corpus.classes`.
    class_ids: Array
    counts: Array

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Confusion":
        labelled = evaluation.predicted >= 0
        class_ids = np.flatnonzero(evaluation.by_class.present)
        truth, predicted = (
            class_ids.searchsorted(each[labelled]) for each in (evaluation.truth, evaluation.predicted)
        )
        size = len(class_ids)
        counts = np.bincount(truth * size + predicted, minlength=size * size).reshape(size, size)
        return cls(tuple(evaluation.corpus.classes[class_id] for class_id in class_ids), class_ids, counts)

    def mistakes(self) -> list[tuple[Cell, int]]:
        """The cells of errors with their counts, the fullest first."""
        rows, columns = np.nonzero(self.counts)
        found = [
            ((int(self.class_ids[row]), int(self.class_ids[column])), int(self.counts[row, column]))
            for row, column in zip(rows, columns, strict=True)
            if row != column
        ]
        return sorted(found, key=lambda entry: -entry[1])

    def most_confused(self, count: int) -> Array:
        """Positions of up to `count` classes: those of the worst pairs first, each pair together."""
        ranked = [class_id for cell, _ in self.mistakes() for class_id in cell]
        chosen = list(dict.fromkeys([*ranked, *self.class_ids.tolist()]))[:count]
        return self.class_ids.searchsorted(chosen)


def cell_members(evaluation: Evaluation, cell: Cell | None) -> Array:
    """Positions in the evaluation of a cell's documents, or of every error, the most confident first."""
    if cell is None:
        return by_confidence(evaluation, np.flatnonzero(~evaluation.correct))
    inside = (evaluation.truth == cell[0]) & (evaluation.predicted == cell[1])
    return by_confidence(evaluation, np.flatnonzero(inside))


def by_confidence(evaluation: Evaluation, members: Array) -> Array:
    """Some positions in order: errors before correct documents, and the most confident of each first."""
    confidence = class_margin(evaluation.scores[members], evaluation.predicted[members])
    return members[np.lexsort((-confidence, evaluation.correct[members]))]


@dataclass(frozen=True)
class Contrast:
    """A feature, with the shares that have it of a cell's documents and of those it is set against."""

    feature: str
    inside: float
    outside: float
    # As a reader would say it.
    words: str


def cell_contrast(
    run: Run, evaluation: Evaluation, task: str, cell: Cell, progress: Progress, count: int = 12
) -> list[Contrast]:
    """The features that set a cell apart from its true class's correct documents.

    A cell of correct documents is set against that class's errors. Features are ranked by the
    two-proportion z statistic, and must occur twice in a cell that has several documents.
    """
    in_class = evaluation.truth == cell[0]
    inside = evaluation.rows[in_class & (evaluation.predicted == cell[1])][:_MOST_CONTRASTED]
    outside = evaluation.rows[in_class & (evaluation.correct != (cell[0] == cell[1]))][:_MOST_CONTRASTED]
    tasks = run.model(progress).tasks if len(inside) and len(outside) else {}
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
        turns += [(turn, -z[at], columns[at]) for turn, at in enumerate(own[largest(z[own], count)])]
    best = [column for *_, column in sorted(turns)[:count]]
    return [
        Contrast(
            name,
            float(here[column] / len(inside)),
            float(there[column] / len(outside)),
            kind.in_words(value, list),
        )
        for name, column, (kind, value) in zip(space.names(best), best, space.readings(best), strict=True)
    ]
