"""Trying a classifier on folds of its own training rows, for its probabilities and its held-out scores."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.learners.base import Dataset, Inputs, Learner, rows_of
from workbench.engine.learners.calibration import calibrate
from workbench.engine.learners.holdout import inner_splits, scores_in_slices
from workbench.engine.learners.sequence.chain import Chain
from workbench.engine.model.classifier import Measured
from workbench.engine.model.held_out_scores import HeldOutScores, familiarity_rule, familiarity_signs

_MOST_KEPT, _MOST_SCORES = 5000, 3_000_000


@dataclass(frozen=True, eq=False)
class Samples:
    """The labels that are a fair sample of new texts. Those that were picked, or that rules gave, are not."""

    # A mask of the training rows.
    sampled: Array
    # The finished model's scores for the random checks, and their classes.
    check_scores: Array
    check_truth: Array


def measure(
    learner: Learner, preprocessor: Preprocessor, dataset: Dataset, samples: Samples, progress: Progress
) -> Measured:
    def score(split: tuple[Rows, Rows], progress: Progress) -> tuple[Array, Array, Array, Rows]:
        part, held = dataset.subset(split[0], progress), split[1][: _MOST_SCORES // len(dataset.classes)]
        model, X = learner.for_scores().solve(part, progress), rows_of(dataset.X, held, progress)
        fresh = preprocessor.as_new(X, part.X)
        if isinstance(model, Chain) and dataset.sentences is not None:
            scores = model.tag(Inputs(X, dataset.sentences[held]))[0]
            return scores, scores, np.empty((0, 2)), held
        scores = scores_in_slices(model, fresh, progress)
        signs = familiarity_signs(scores, *preprocessor.coverage(fresh, held, None, progress))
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
    record = HeldOutScores(
        np.vstack([scores[kept], samples.check_scores]).astype(np.float32),
        np.concatenate([dataset.y[rows[kept]], samples.check_truth]).astype(np.int32),
        familiarity_rule(signs) if not dataset.numeric else np.empty(0),
    )
    return calibrate(plain, dataset.y[rows]), record
