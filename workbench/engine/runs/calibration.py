"""Trying a classifier on folds of its own training rows, for its probabilities and its track record."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates.sequence import WordSequence
from workbench.engine.features.weighting import WEIGHTINGS
from workbench.engine.jit.sparse_rows import take_rows
from workbench.engine.learners.base import Dataset, Inputs, Learner
from workbench.engine.learners.calibration import calibrate
from workbench.engine.learners.holdout import inner_splits, scores_in_slices
from workbench.engine.learners.sequence.chain import Chain
from workbench.engine.model.classifier import Measured
from workbench.engine.model.track_record import TrackRecord, familiarity_rule, familiarity_signs

_MOST_KEPT, _MOST_SCORES = 5000, 3_000_000


@dataclass(frozen=True, eq=False)
class Samples:
    """What may stand for new texts. Labels that were chosen, or that rules gave, may not."""

    # A mask of the training rows.
    sampled: Array
    # The finished model's scores for the random checks, and their classes.
    check_scores: Array
    check_truth: Array


def measure(
    learner: Learner, space: FeatureSpace, dataset: Dataset, samples: Samples, progress: Progress
) -> Measured:
    def score(split: tuple[Rows, Rows], progress: Progress) -> tuple[Array, Array, Array, Rows]:
        part, held = dataset.subset(split[0], progress), split[1][: _MOST_SCORES // len(dataset.classes)]
        model, X = learner.for_scores().solve(part, progress), take_rows(dataset.X, held, progress)
        fresh = _as_new(X, part.X, space)
        if isinstance(model, Chain) and dataset.sentences is not None:
            scores = model.tag(Inputs(X, dataset.sentences[held]))[0]
            return scores, scores, np.empty((0, 2)), held
        scores = scores_in_slices(model, fresh, progress)
        signs = familiarity_signs(scores, fresh, space.known_shares(fresh, space.training_sizes[held]))
        return scores_in_slices(model, X, progress), scores, signs, held

    try:
        folds = map_threads(score, inner_splits(dataset), progress, "Held-out fold")
    except WorkbenchError:
        # The model itself trained, so it must stay usable when a part of its data does not train.
        folds = []
    none = np.empty((0, len(dataset.classes)))
    plain, scores, signs, rows = map(
        np.concatenate, zip((none, none, np.empty((0, 2)), np.empty(0, np.intp)), *folds, strict=True)
    )
    kept = np.flatnonzero(samples.sampled[rows])
    kept = np.random.default_rng(0).permutation(kept)[:_MOST_KEPT]
    record = TrackRecord(
        np.vstack([scores[kept], samples.check_scores]).astype(np.float32),
        np.concatenate([dataset.y[rows[kept]], samples.check_truth]).astype(np.int32),
        familiarity_rule(signs) if not dataset.numeric else np.empty(0),
    )
    return calibrate(plain, dataset.y[rows]), record


def _as_new(X: Matrix, learnt: Matrix, space: FeatureSpace) -> Matrix:
    """As a space fitted on `learnt` would give these rows: without the features that only they have."""
    if isinstance(space.settings.templates[0], WordSequence):
        return X
    met = ~space.counted
    met[learnt.indices] = True
    fresh, row = X.copy(), np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    fresh.data *= met[X.indices]
    if WEIGHTINGS[space.settings.weighting].unit_length:
        counted = space.counted[X.indices]
        length = np.sqrt(np.bincount(row, counted * fresh.data**2, X.shape[0]))
        fresh.data /= np.where(counted & (length[row] > 0), length[row], 1).astype(np.float32)
    fresh.eliminate_zeros()
    return fresh
