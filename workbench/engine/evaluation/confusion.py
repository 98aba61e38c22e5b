"""The confusion matrix: which classes are mistaken for which, and the documents behind each count."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.evaluation.evaluation import Evaluation, class_margin

# A true class and a predicted one, as indices into `corpus.classes`.
ClassPair = tuple[int, int]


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

    def mistakes(self) -> list[tuple[ClassPair, int]]:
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


def cell_members(evaluation: Evaluation, cell: ClassPair | None) -> Array:
    """Positions in the evaluation of a cell's documents, or of every error, the most confident first."""
    if cell is None:
        return by_confidence(evaluation, np.flatnonzero(~evaluation.correct))
    inside = (evaluation.truth == cell[0]) & (evaluation.predicted == cell[1])
    return by_confidence(evaluation, np.flatnonzero(inside))


def by_confidence(evaluation: Evaluation, members: Array) -> Array:
    """Some positions in order: errors before correct documents, and the most confident of each first."""
    confidence = class_margin(evaluation.scores[members], evaluation.predicted[members])
    return members[np.lexsort((-confidence, evaluation.correct[members]))]
