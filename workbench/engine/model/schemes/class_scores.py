"""Precision, recall and F1 by class."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Arrays by class. A ratio of nothing to nothing is 0."""

    precision: Array
    recall: Array
    f1: Array
    support: Array
    # Whether the class occurs among the answers or the predictions; macro-F1 averages over these.
    present: Array
    # Its own that were not found, and others that were given it.
    missed: Array
    extra: Array

    @property
    def macro_f1(self) -> float:
        return float(self.f1[self.present].mean()) if self.present.any() else 0.0


def class_scores(truth: Array, predicted: Array, classes: int) -> ClassScores:
    """A prediction of -1 means no label. It is wrong, and counts for no class."""

    def count(ids: Array, among: Array) -> Array:
        return np.bincount(ids[among], minlength=classes)

    right = count(truth, truth == predicted)
    return scores_of_counts(right, count(truth, truth >= 0), count(predicted, predicted >= 0))


def scores_of_counts(right: Array, support: Array, chosen: Array) -> ClassScores:
    return ClassScores(
        precision=right / np.maximum(chosen, 1),
        recall=right / np.maximum(support, 1),
        f1=2 * right / np.maximum(support + chosen, 1),
        support=support,
        present=support + chosen > 0,
        missed=support - right,
        extra=chosen - right,
    )


def kappa(table: Array, distances: Array) -> float:
    """Cohen's, of counts by two raters' classes: 1 - their disagreement over that of chance, or NaN."""
    expected = (np.outer(table.sum(axis=1), table.sum(axis=0)) * distances).sum() / max(table.sum(), 1)
    return float(1 - (table * distances).sum() / expected) if expected else float("nan")


def class_counts(answers: Array, classes: int) -> Array:
    """How many answers, as class ids or as rows of marks, have each class."""
    return answers.sum(axis=0) if answers.ndim == 2 else np.bincount(answers[answers >= 0], minlength=classes)
