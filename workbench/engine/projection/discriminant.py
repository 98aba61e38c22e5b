"""A plane that separates the classes, learnt from training labels alone."""

from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.progress import Progress
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import FOLDS, assign_folds
from workbench.engine.learners.linear.svm import SVM
from workbench.engine.projection.directions import main_directions
from workbench.engine.projection.flattening import flatten


def _evidence(dataset: Dataset, progress: Progress) -> Any:
    """Features by classes, perhaps sparse. Of two classes, each keeps only the weights that speak for it."""
    weights = SVM().solve(dataset, progress).by_class().table
    return weights.clip(0) if len(dataset.classes) == 2 else weights


def _scores(X: Matrix, weights: Any) -> Array:
    found = X @ weights
    return found if isinstance(found, np.ndarray) else found.toarray()


def discriminant_plane(dataset: Dataset, progress: Progress) -> tuple[Array, Array]:
    """Features by 2, and the training rows as points.

    Each row is placed by weights that did not learn from it, so the classes overlap as they do in new texts.
    """
    X, fold_of = dataset.X, assign_folds(dataset, FOLDS)
    folds = np.unique(fold_of[fold_of >= 0])
    scores = np.zeros((len(dataset.y), len(dataset.classes)))
    weights: Any = 0 if len(folds) else _evidence(dataset, progress)
    for done, fold in enumerate(folds):
        progress.update("Finding a plane", done / len(folds))
        own = _evidence(dataset.subset(np.flatnonzero(fold_of != fold), progress), progress.quiet())
        scores[fold_of == fold] = _scores(X[fold_of == fold], own)
        weights = weights + own * np.float32(1 / len(folds))
    scores[fold_of < 0] = _scores(X[fold_of < 0], weights)
    if len(dataset.classes) > 2:
        forth = flatten(scores, dataset.y, progress)[0]
        return weights @ forth, scores @ forth
    weights = weights.astype(np.float64)
    for axis in np.flatnonzero(~weights.any(axis=0)):
        weights[:, axis] = main_directions(X, 1, progress, weights[:, 1 - axis])[:, 0]
        scores[:, axis] = X @ weights[:, axis]
    return weights, scores
