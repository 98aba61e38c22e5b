"""Trying a classifier on texts that it did not learn from, for its probabilities and its held-out scores.

Labels that were chosen are no sample of the texts. Those given in bulk or by a rule are the easy ones, and a
model that was measured on them would be far too sure of itself.
"""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.splitting.duplicates import text_groups
from workbench.engine.corpus.splitting.pool import random_checks
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.learners.base import Dataset, Inputs, Learner, Parameters, rows_of
from workbench.engine.learners.calibration import calibrate
from workbench.engine.learners.holdout import inner_splits, scores_in_slices
from workbench.engine.learners.sequence.chain import Chain
from workbench.engine.model.classifier import Measured
from workbench.engine.model.held_out_scores import (
    FLAGGED,
    FLAGGED_IN_FOLDS,
    HeldOutScores,
    familiarity_rule,
    familiarity_signs,
    is_unfamiliar,
)

_MOST_KEPT, _MOST_SCORES = 5000, 3_000_000
# This many sampled texts show what is familiar. With fewer, up to that many unlabelled texts are tried.
_ENOUGH_SAMPLED, _MOST_UNLABELLED = 100, 2000
# However many easy labels a model gets right, they vouch for no more than this many fair ones would.
_EASY_LABELS_COUNT_AS = 3


@dataclass(frozen=True, eq=False)
class Samples:
    """What is known of the texts beside the training rows' own scores."""

    # Masks of the training rows: the labels that are a fair sample, and those that a person gave one by one.
    sampled: Array
    by_hand: Array
    # The finished model's scores for the random checks, their classes, and their signs of familiarity.
    check_scores: Array
    check_truth: Array
    check_signs: Array
    # The signs of a random sample of the texts that have no label to learn from, and how many those are.
    other_signs: Array
    others: int

    @classmethod
    def of(
        cls,
        cache: FeatureCache,
        corpus: Corpus,
        rows: Rows,
        preprocessor: Preprocessor,
        parameters: Parameters,
        progress: Progress,
    ) -> "Samples":
        classes, task = corpus.classes_among(rows)[0], corpus.tasks[rows[0]] if corpus.tasks else ""

        def given(*kinds: str) -> Array:
            return np.isin(rows, corpus.labelled_by(*kinds), kind="table")

        def tried(some: Rows) -> tuple[Array, Array]:
            if not len(some):
                return np.empty((0, len(classes))), np.empty((0, 2))
            X = preprocessor.transform(cache, some, progress.quiet())
            scores = scores_in_slices(parameters, X, progress.quiet())
            return scores, familiarity_signs(scores, *preprocessor.coverage(X, some, cache, progress.quiet()))

        sampled, (judged, checks) = given(*origins.SAMPLED), random_checks(corpus)
        checks = checks[corpus.in_task(task, checks)]
        others = rows[:0]
        if not sampled.all() and sampled.sum() < _ENOUGH_SAMPLED:
            others = _unlabelled(corpus, rows, progress)
            others = others[corpus.in_task(task, others)]
        scores, signs = tried(checks)
        return cls(
            sampled,
            given(*origins.SAMPLED, origins.ONE_BY_ONE, origins.AGREED),
            scores,
            judged.encoded(checks, classes),
            signs,
            tried(np.sort(np.random.default_rng(0).permutation(others)[:_MOST_UNLABELLED]))[1],
            len(others),
        )


def _unlabelled(corpus: Corpus, train: Rows, progress: Progress) -> Rows:
    """The rows with no label to learn from, but for those of a test part and copies of held-out texts."""
    copies, rows = text_groups(corpus, progress), np.delete(np.arange(len(corpus)), corpus.learnable)
    rows = rows[~np.isin(copies[rows], copies[np.setdiff1d(corpus.learnable, train)])]
    return rows[np.array(corpus.parts)[rows] != "test"] if corpus.parts else rows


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
    rule = np.empty(0) if dataset.numeric or not len(signs) else _familiarity(signs, rows, samples)
    kept = np.random.default_rng(0).permutation(np.flatnonzero(samples.sampled[rows]))[:_MOST_KEPT]
    checks, groups = (
        len(samples.check_truth),
        dataset.groups() if dataset.groups else np.arange(len(dataset.y)),
    )
    units = np.unique(np.append(groups[rows[kept]], -1 - np.arange(checks)), return_inverse=True)[1]
    record = HeldOutScores(
        np.vstack([scores[kept], samples.check_scores]).astype(np.float32),
        np.concatenate([dataset.y[rows[kept]], samples.check_truth]).astype(np.int32),
        rule,
        units.astype(np.int32),
        is_unfamiliar(np.vstack([signs[kept], samples.check_signs]), rule) if len(rule) else 0 * units > 0,
    )
    return _scale(plain, dataset.y[rows], rows, samples), record


def _scale(scores: Array, y: Array, rows: Rows, samples: Samples) -> float:
    """From the fairest labels of which there are enough."""
    # A check whose class the model lacks is a mistake that no scale can express.
    known = np.ones(len(samples.check_truth), bool) if y.ndim == 2 else samples.check_truth >= 0
    for fair in (samples.sampled[rows], samples.by_hand[rows]):
        if fair.sum() + known.sum() >= HANDFUL or fair.all():
            truth = np.concatenate([y[fair], samples.check_truth[known]])
            return calibrate(np.vstack([scores[fair], samples.check_scores[known]]), truth)
    return calibrate(scores, y, _EASY_LABELS_COUNT_AS)


def _familiarity(signs: Array, rows: Rows, samples: Samples) -> Array:
    """Familiar means like the corpus as a whole, and not like the texts that were picked to be labelled."""
    if not samples.others:
        fair = samples.sampled[rows]
        return familiarity_rule(signs[fair] if fair.sum() >= _ENOUGH_SAMPLED else signs, FLAGGED_IN_FOLDS)
    # The labelled texts and the others, each in proportion to their number.
    labelled, others = len(samples.sampled), samples.others
    share = min(len(signs) / labelled, len(samples.other_signs) / others)
    shuffled = np.random.default_rng(0).permutation
    both = shuffled(signs)[: round(share * labelled)], shuffled(samples.other_signs)[: round(share * others)]
    return familiarity_rule(np.vstack(both), FLAGGED)
