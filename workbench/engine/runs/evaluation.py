"""Held-out predictions beside their right answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.model import Predictions
from workbench.engine.runs import metrics

# The attributes that hold one entry for each scored row.
BY_ROW = ("rows", "scores", "predicted", "before_vote", "majority")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Rows are in corpus order; columns and class ids follow `corpus.classes`."""

    corpus: Corpus
    rows: Rows
    # float32; minus infinity for a class that the row's model never saw.
    scores: Array
    predicted: Array
    before_vote: Array
    # What always guessing the training part's commonest class, or each word's commonest sense, predicts.
    majority: Array

    @classmethod
    def of(cls, found: Predictions, corpus: Corpus) -> "Evaluation":
        id_of = {name: class_id for class_id, name in enumerate(corpus.classes)}
        class_ids = np.array([id_of[name] for name in found.model.classes] + [-1], dtype=np.int32)
        scores = np.full((len(found.rows), len(corpus.classes)), -np.inf, dtype=np.float32)
        scores[:, class_ids[:-1]] = found.scores
        majority = np.full(len(found.rows), -1, dtype=np.int32)
        for name, members in found.by_task.items():
            task = found.model.tasks[name]
            majority[members] = id_of[task.classes[int(np.argmax(task.class_counts))]]
        return cls(
            corpus, found.rows, scores, class_ids[found.predicted], class_ids[found.before_vote], majority
        )

    @classmethod
    def pooled(cls, parts: Sequence["Evaluation"]) -> "Evaluation":
        joined = cls(
            parts[0].corpus, *(np.concatenate([getattr(part, name) for part in parts]) for name in BY_ROW)
        )
        return joined.subset(np.argsort(joined.rows))

    def subset(self, positions: Array) -> "Evaluation":
        """Some of the scored rows, by mask or position."""
        return Evaluation(self.corpus, *(getattr(self, name)[positions] for name in BY_ROW))

    def for_task(self, task: str) -> "Evaluation":
        return self.subset(self.corpus.in_task(task, self.rows)) if task else self

    def __len__(self) -> int:
        return len(self.rows)

    def is_right(self, predicted: Array) -> Array:
        """Any one of a document's right answers counts."""
        right = self.corpus.y[self.rows] == predicted
        for at in np.flatnonzero(~right & (predicted >= 0)).tolist():
            right[at] = self.corpus.classes[predicted[at]] in self.corpus.labels[self.rows[at]]
        return right

    @cached_property
    def correct(self) -> Array:
        return self.is_right(self.predicted)

    @cached_property
    def truth(self) -> Array:
        """The answer that each prediction is judged by: the one that it hit, or else the first."""
        return np.where(self.correct, self.predicted, self.corpus.y[self.rows])

    @cached_property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        return metrics.wilson_interval(int(self.correct.sum()), len(self))

    @cached_property
    def by_class(self) -> metrics.ClassScores:
        return metrics.class_scores(self.truth, self.predicted, len(self.corpus.classes))

    @property
    def macro_f1(self) -> float:
        return self.by_class.macro_f1

    @property
    def weakest_class(self) -> str:
        return self.corpus.classes[
            int(np.argmin(np.where(self.by_class.support > 0, self.by_class.f1, np.inf)))
        ]

    @cached_property
    def baseline(self) -> float:
        return float(self.is_right(self.majority).mean())

    @cached_property
    def accuracy_before_vote(self) -> float:
        return float(self.is_right(self.before_vote).mean())

    @cached_property
    def entity_f1(self) -> float | None:
        """For tokens with BIO labels, where accuracy mostly counts the O's."""
        corpus = self.corpus
        if not (corpus.token_labelling and metrics.is_bio(corpus.classes)):
            return None
        names = (*corpus.classes, "O")
        truth, predicted = (
            [names[class_id] for class_id in class_ids.tolist()] for class_ids in (self.truth, self.predicted)
        )
        sentences = corpus.groups or corpus.texts
        return metrics.entity_f1(truth, predicted, [sentences[row] for row in self.rows.tolist()])
