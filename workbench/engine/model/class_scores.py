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

    @property
    def macro_f1(self) -> float:
        return float(self.f1[self.present].mean())


def class_scores(truth: Array, predicted: Array, classes: int) -> ClassScores:
    """A prediction of -1, which is no label, is wrong and counts for no class."""
    support = np.bincount(truth, minlength=classes)
    chosen = np.bincount(predicted[predicted >= 0], minlength=classes)
    right = np.bincount(truth[truth == predicted], minlength=classes)
    return ClassScores(
        precision=right / np.maximum(chosen, 1),
        recall=right / np.maximum(support, 1),
        f1=2 * right / np.maximum(support + chosen, 1),
        support=support,
        present=support + chosen > 0,
    )
