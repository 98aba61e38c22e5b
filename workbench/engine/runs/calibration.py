"""Trying a classifier on texts that it did not learn from, for its probabilities and its held-out scores.

Labels that were chosen are no sample of the texts. Those given in bulk or by a rule are the easy ones, and a
model that was measured on them would be far too sure of itself.
"""

import contextlib
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.splitting.duplicates import text_groups
from workbench.engine.corpus.splitting.splits import FEWEST_TO_SCORE, HANDFUL
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.learners.base import Learner
from workbench.engine.learners.calibration import calibrate, mean_confidence, scale_for_mean_confidence
from workbench.engine.learners.dataset import Dataset, Inputs, Scored, rows_of
from workbench.engine.learners.holdout import held_out_scores, inner_splits, scores_in_slices
from workbench.engine.learners.parameters import Parameters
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
# Labels given in bulk or by rules, however many, count as only this many randomly drawn ones.
_EASY_LABELS_COUNT_AS = 3
BY_HAND = (*origins.SAMPLED, origins.ONE_BY_ONE, origins.AGREED)


@dataclass(frozen=True, eq=False)
class CalibrationSamples:
    """What is known of the texts beside the training rows' own scores."""

    # Masks of the training rows: the labels that are a fair sample, and those that a person gave one by one.
    sampled: Array
    by_hand: Array
    # The finished model's scores for the random checks, their classes, and their signs of familiarity.
    check_scores: Array
    check_truth: Array
    check_signs: Array
    # How many texts have no label to learn from, and a random sample's input, scores and signs.
    others: int
    other_inputs: Matrix | None
    other_scores: Array
    other_signs: Array

    @classmethod
    def of(
        cls,
        cache: FeatureCache,
        corpus: Corpus,
        task: str,
        rows: Rows,
        classes: tuple[str, ...],
        preprocessor: Preprocessor,
        parameters: Parameters,
        progress: Progress,
    ) -> "CalibrationSamples":
        def given(*kinds: str) -> Array:
            if corpus.origins is None:
                return (corpus.y[rows] >= 0) & (origins.FILE in kinds)
            return np.isin(rows, corpus.labelled_by(*kinds), kind="table")

        def tried(some: Rows) -> tuple[Matrix | None, Array, Array]:
            if not len(some):
                return None, np.empty((0, len(classes))), np.empty((0, 2))
            X = preprocessor.transform(cache, some, progress.quiet())
            scores = scores_in_slices(parameters, X, progress.quiet())
            return (
                X,
                scores,
                familiarity_signs(scores, *preprocessor.coverage(X, some, cache, progress.quiet())),
            )

        sampled, checks = given(*origins.SAMPLED), corpus.checks
        checks = checks[corpus.in_task(task, checks)]
        others = rows[:0]
        if not sampled.all() and sampled.sum() < _ENOUGH_SAMPLED:
            others = _unlabelled(corpus, rows, progress)
            others = others[corpus.in_task(task, others)]
        _, scores, signs = tried(checks)
        return cls(
            sampled,
            given(*BY_HAND),
            scores,
            corpus.as_checked.encoded(checks, classes),
            signs,
            len(others),
            *tried(np.sort(np.random.default_rng(0).permutation(others)[:_MOST_UNLABELLED])),
        )


def _unlabelled(corpus: Corpus, train: Rows, progress: Progress) -> Rows:
    """The rows with no label to learn from, but for those of a test part and copies of held-out texts."""
    copies, rows = text_groups(corpus, progress), np.delete(np.arange(len(corpus)), corpus.learnable)
    rows = rows[~np.isin(copies[rows], copies[difference(corpus.learnable, train)])]
    return rows[np.array(corpus.own_split)[rows] != "test"] if corpus.own_split else rows


def measure(
    learner: Learner,
    preprocessor: Preprocessor,
    dataset: Dataset,
    samples: CalibrationSamples,
    progress: Progress,
    held_out: Scored | None = None,
) -> Measured:
    """A costly learner is not tried on folds. It is measured on any rows that it `held_out` itself."""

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
        folds = (
            []
            if learner.costly
            else map_threads(score, inner_splits(dataset), progress, "Calibrating on part")
        )
    except WorkbenchError:
        # The model itself trained, so it must stay usable when a part of its data does not train.
        folds = []
    if held_out:
        own, held = held_out.scores, held_out.rows
        signs = familiarity_signs(own, *preprocessor.coverage(dataset.X[held], held, None, progress))
        folds = [(own, own, signs[: 0 if learner.tags_sentences else None], held)]
    none = np.empty((0, len(dataset.classes)))
    plain, scores, signs, rows = map(
        np.concatenate, zip((none, none, np.empty((0, 2)), np.empty(0, np.intp)), *folds, strict=True)
    )
    rule = np.empty(0) if dataset.numeric or not len(signs) else _familiarity(signs, rows, samples)
    kept = np.random.default_rng(0).permutation(np.flatnonzero(samples.sampled[rows]))[:_MOST_KEPT]
    checks, groups = len(samples.check_truth), dataset.row_groups()
    units = np.unique(np.append(groups[rows[kept]], -1 - np.arange(checks)), return_inverse=True)[1]
    record = HeldOutScores(
        np.vstack([scores[kept], samples.check_scores]).astype(np.float32),
        np.concatenate([dataset.y[rows[kept]], samples.check_truth]).astype(np.int32),
        rule,
        units.astype(np.int32),
        is_unfamiliar(np.vstack([signs[kept], samples.check_signs]), rule) if len(rule) else 0 * units > 0,
    )
    # A check whose class the model lacks is a mistake that no scale can express.
    known = np.ones(checks, bool) if dataset.y.ndim == 2 else samples.check_truth >= 0
    fair = samples.sampled[rows]
    if samples.sampled.all() or fair.sum() + known.sum() >= HANDFUL:
        truth = np.concatenate([dataset.y[rows[fair]], samples.check_truth[known]])
        scale = calibrate(np.vstack([plain[fair], samples.check_scores[known]]), truth)
    elif samples.by_hand.all():
        scale = calibrate(plain, dataset.y[rows])
    else:
        by_hand = _scale_by_hand(learner, dataset, samples, progress)
        scale = by_hand or calibrate(plain, dataset.y[rows], _EASY_LABELS_COUNT_AS)
    return min(scale, 1.0) if learner.probabilistic else scale, record


def _scale_by_hand(
    learner: Learner, dataset: Dataset, samples: CalibrationSamples, progress: Progress
) -> float | None:
    """With few checks, easy labels may not make the model any surer than the other labels alone do.

    Folds cannot tell, since labels in bulk often come from a model that knew the held-out ones.
    """
    rows, several = np.flatnonzero(samples.by_hand), dataset.y.ndim == 2
    if learner.costly or len(rows) < FEWEST_TO_SCORE or samples.other_inputs is None:
        return None
    part, learner = dataset.subset(rows, progress), learner.for_scores()
    # A codebook teaches the classes that these rows lack.
    if not (several or learner.reads_codebook):
        present, y = np.unique(part.y, return_inverse=True)
        part = replace(part, y=y.astype(np.int32), classes=tuple(part.classes[at] for at in present))
    with contextlib.suppress(WorkbenchError):
        if several or len(part.classes) > 1:
            scores, held = held_out_scores(learner, part, progress)
            scale = 1.0 if learner.probabilistic else calibrate(scores, part.y[held])
            new = dataset.as_new(samples.other_inputs, part.X)
            sure = mean_confidence(
                scale * scores_in_slices(learner.solve(part, progress), new, progress), several
            )
            return scale_for_mean_confidence(samples.other_scores, several, sure)
    return None


def _familiarity(signs: Array, rows: Rows, samples: CalibrationSamples) -> Array:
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
