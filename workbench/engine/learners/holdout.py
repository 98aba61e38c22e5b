"""Rows held out from the training data, for calibration, early stopping and options left to "auto"."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.labels.numbering import strata_of
from workbench.engine.jit.sparse_rows import row_range, slices
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset, Inputs, batches, rows_of
from workbench.engine.learners.parameters import Parameters

FOLDS = 5
# Folds are held out in turn until this many rows have been scored.
_ENOUGH_ROWS = 1500
_PATIENCE = 5
_PATIENCE_ROWS = 5000


def assign_folds(dataset: Dataset, folds: int) -> Array:
    """Each row's fold: stratified, with groups whole. A class that fills only one fold gets -1 instead."""
    y = strata_of(dataset.y)
    _, firsts, group_of = np.unique(dataset.row_groups(), return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(dataset.seed).permutation(len(firsts))
    by_class = shuffled[np.argsort(y[firsts[shuffled]], kind="stable")]
    fold_of = np.empty(len(firsts), np.intp)
    fold_of[by_class] = np.arange(len(firsts)) % folds
    filled = np.zeros((len(dataset.classes) + 1, folds), bool)
    filled[y, fold_of[group_of]] = True
    fold_of[group_of[filled.sum(axis=1)[y] == 1]] = -1
    return fold_of[group_of]


def inner_splits(dataset: Dataset, folds: int = FOLDS, enough: int = _ENOUGH_ROWS) -> list[tuple[Rows, Rows]]:
    """Pairs of training and held-out rows: every fold of small data, one of large, none of the tiniest."""
    fold_of = assign_folds(dataset, folds)
    splits: list[tuple[Rows, Rows]] = []
    for fold in np.unique(fold_of[fold_of >= 0]):
        splits.append((np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)))
        if sum(len(held) for _, held in splits) >= enough:
            break
    return splits


def scores_in_slices(model: Parameters, X: Matrix, progress: Progress) -> Array:
    """A few rows at a time, so that the work can be cancelled."""
    if X.ndim == 1:
        parts = checked(batches(len(X), None, 64), progress, 1)
        return np.vstack([model.scores_for(Inputs(X[part], progress=progress.quiet())) for part in parts])
    return np.vstack([model.scores(row_range(X, part)) for part in slices(X, 64, progress)])


def held_out_scores(learner: Learner, dataset: Dataset, progress: Progress) -> tuple[Array, Rows]:
    """Scores by models that never saw the rows scored, and those rows."""
    splits = inner_splits(dataset)
    if not splits:
        return np.empty((0, len(dataset.classes))), np.empty(0, np.intp)

    def score(split: tuple[Rows, Rows], progress: Progress) -> Array:
        model = learner.solve(dataset.subset(split[0], progress), progress)
        return scores_in_slices(model, rows_of(dataset.X, split[1], progress), progress)

    scores = map_threads(score, splits, progress, "Cross-validation, part")
    return np.concatenate(scores), np.concatenate([held for _, held in splits])


def fit_choosing(
    learner: Learner, name: str, candidates: Sequence[Any], dataset: Dataset, progress: Progress
) -> Iterator[Snapshot]:
    """Fit with the value of one option that is right most often on held-out rows. Ties go to the earlier."""
    weights = dataset.row_weights(getattr(learner, "class_weight", "none"))
    right = []
    for index, value in enumerate(candidates):
        progress.update(f"Choosing {name}: trying {value:g}", 0.8 * index / len(candidates))
        scores, rows = held_out_scores(learner.with_values({name: value}), dataset, progress.quiet())
        right.append(weights[rows][scores.argmax(axis=1) == dataset.y[rows]].sum())
    chosen = {name: candidates[int(np.argmax(right))]}
    for snapshot in learner.with_values(chosen).fit(dataset, progress.part(0.8, 1.0)):
        yield replace(snapshot, chosen={**snapshot.chosen, **chosen})


def costs_around(usual: float) -> list[float]:
    """Values of C to choose among, nearest the usual one first."""
    return [float(f"{usual * factor:g}") for factor in (1, 0.3, 3, 0.1, 10, 0.01)]


def stop_early(
    train: Callable[[Dataset], Iterator[Snapshot]],
    dataset: Dataset,
    class_weight: str,
    progress: Progress,
    patience: int = 0,
) -> Iterator[Snapshot]:
    """Train on most rows until accuracy on the rest stops rising. The last snapshot has the best weights."""
    splits = inner_splits(dataset, FOLDS if len(dataset.y) < _ENOUGH_ROWS else 2 * FOLDS)
    if not splits:
        warning = "Early stopping was not used, because there are too few examples to hold any out."
        for snapshot in train(dataset):
            yield replace(snapshot, warnings=(*snapshot.warnings, warning))
        return
    kept, held = splits[0]
    X, y, weights = dataset.X[held], dataset.y[held], dataset.row_weights(class_weight)[held]
    # An epoch of little data is a small step, so more of them must pass without gain.
    patience = patience or max(_PATIENCE, _PATIENCE_ROWS // len(kept))
    best_accuracy, best_epoch = -1.0, 0
    waiting = None
    for snapshot in train(dataset.subset(kept, progress)):
        if waiting:
            yield waiting
        now = snapshot.parameters()
        accuracy = float(np.average(now.decide(scores_in_slices(now, X, progress)) == y, weights=weights))
        if accuracy > best_accuracy:
            best, best_accuracy, best_epoch = now, accuracy, snapshot.epoch
        # It is yielded an epoch late, when it is known not to be the last, so its figures are taken now.
        waiting = replace(
            snapshot,
            parameters=_constant(now),
            objective=snapshot.objective and _constant(snapshot.objective()),
            best_epoch=best_epoch,
            facts={**snapshot.facts, "held-out accuracy": best_accuracy},
        )
        if snapshot.epoch - best_epoch >= patience:
            break
    assert waiting
    yield replace(waiting, parameters=_constant(best))


def _constant(value: Parameters | float) -> Callable[[], Any]:
    return lambda: value
