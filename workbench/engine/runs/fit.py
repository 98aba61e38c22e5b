"""Fitting the classifier of one task: its features, then its learner."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import NoFeatures
from workbench.engine.base.parallel import map_words
from workbench.engine.base.progress import Progress, checked
from workbench.engine.base.sets import union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.numbering import strata_of
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.corpus.splitting.splits import units
from workbench.engine.corpus.targets import inflections, lemma_of
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.memory import check_weights_fit
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.features.space import FeatureSpace
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.linear.pruning import pruning_cure
from workbench.engine.learners.parameters import Parameters
from workbench.engine.learners.probabilistic.majority import by_class_size
from workbench.engine.learners.weights import columns_for
from workbench.engine.model.classifier import Calibration, Classifier, Measured
from workbench.engine.model.held_out_scores import HeldOutScores
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.calibration import BY_HAND, CalibrationSamples, measure
from workbench.engine.runs.codebook_data import Unlabelled, codebook_dataset

Watch = Callable[[Snapshot, Preprocessor, Dataset], None]


def make_dataset(
    cache: FeatureCache,
    corpus: Corpus,
    recipe: Recipe,
    rows: Rows,
    progress: Progress,
    others: Unlabelled | None = None,
) -> tuple[Preprocessor, Dataset]:
    """Features fitted on these rows alone, over the classes that occur in them.

    `others` is for the learner that reads a codebook, and only for that one.
    """
    if others:
        return codebook_dataset(cache, corpus, recipe, rows, others, progress)
    classes, y = corpus.classes_among(rows)
    preprocessor, X = recipe.preprocessor.fit(cache, recipe.features, rows, strata_of(y), progress)
    dataset = Dataset(
        X,
        y,
        classes,
        recipe.seed,
        groups=lambda: units(corpus, recipe.protocol, progress.quiet())[rows],
        numeric=not corpus.has_text,
        sentences=sentences_of(corpus, rows),
        columns=preprocessor.ranges,
        as_new=preprocessor.as_new,
        unreliable=next(
            (
                preprocessor.ranges[each.name]
                for each in preprocessor.settings.templates
                if each.may_be_absent
            ),
            range(0),
        ),
    )
    if isinstance(preprocessor, FeatureSpace):
        dataset = replace(dataset, feature_names=preprocessor.names)
    return preprocessor, dataset


def fit_task(
    cache: FeatureCache,
    corpus: Corpus,
    recipe: Recipe,
    rows: Rows,
    progress: Progress,
    watch: Watch | None = None,
    standalone: bool = False,
    others: Unlabelled | None = None,
) -> Classifier:
    """Fit one classifier. If it is `standalone`, it keeps its matrix for calibration, and not the cache."""
    preprocessor, dataset = make_dataset(cache, corpus, recipe, rows, progress.part(0, 0.4), others)
    word = others.task if others else corpus.tasks[rows[0]] if corpus.tasks else ""
    if standalone and not corpus.tasks and corpus.origins is None:
        cache.release()
    learner = scheme_for(corpus, recipe.decision).learner_for(dataset.classes, recipe.learner)
    _check_memory(learner, preprocessor, len(dataset.classes))
    for snapshot in learner.fit(dataset, progress.part(0.4, 1)):
        if watch:
            watch(snapshot, preprocessor, dataset)
    settled = learner.with_values(
        {name: value for name, value in snapshot.chosen.items() if name in recipe.learner.options()}
    )

    # Labels given in bulk or by rules make even a probabilistic learner too sure.
    easy = corpus.origins is not None and not np.isin(rows, corpus.labelled_by(*BY_HAND)).all()
    parameters = snapshot.parameters()
    find: Callable[[Progress], Measured]
    if not (standalone and dataset.groups):
        find = partial(
            _measure_afresh, cache, corpus, rows, replace(recipe, learner=settled), parameters, word, others
        )
    else:
        samples = CalibrationSamples.of(
            cache, corpus, word, rows, dataset.classes, preprocessor, parameters, progress
        )

        def measure_kept(progress: Progress) -> Measured:
            groups = units(corpus, recipe.protocol, progress.quiet())[rows]
            return measure(settled, preprocessor, replace(dataset, groups=groups.copy), samples, progress)

        find = measure_kept
    calibration = Calibration(find, learner.probabilistic and not easy)
    return classifier_of(corpus, rows, dataset, preprocessor, parameters, calibration, snapshot, others)


def fit_words(
    corpus: Corpus,
    recipe: Recipe,
    rows: Mapping[str, Rows],
    fit: Callable[[str, Progress], Classifier],
    progress: Progress,
) -> dict[str, Classifier]:
    """A classifier for each target word, given its training rows.

    Most words of an all-words corpus have one sense, and so need no features. A rare word may also get none
    from these templates. Either kind is always given its commonest sense.
    """
    none, failures = FeatureSpace.without_features(recipe.features, corpus), list[NoFeatures]()

    def commonest(own: Rows) -> Classifier:
        counts = sorted(Counter(corpus.y[own].tolist()).items())
        ids, sizes = zip(*counts, strict=True)
        return Classifier(
            classes=tuple(corpus.classes[at] for at in ids),
            class_counts=sizes,
            preprocessor=none,
            parameters=by_class_size(sizes, 0),
            calibration=_unmeasured(len(ids)),
            target_forms=_target_forms(corpus, own) if corpus.has_senses else (),
        )

    def learnt(word: str, progress: Progress) -> Classifier | None:
        try:
            return fit(word, progress)
        except NoFeatures as failure:
            failures[:] = [failure]
            return None

    ambiguous = [word for word, own in checked(rows.items(), progress) if np.ptp(corpus.y[own])]
    size = sum(len(rows[word]) for word in ambiguous)
    fitted = dict(zip(ambiguous, map_words(learnt, ambiguous, size, progress, "Training word"), strict=True))
    if failures and not any(fitted.values()):
        raise failures[0]
    return {word: fitted.get(word) or commonest(own) for word, own in checked(rows.items(), progress)}


@functools.cache
def _unmeasured(classes: int) -> Calibration:
    return Calibration((1.0, HeldOutScores.of_no_texts((), classes)), probabilistic=True)


def _check_memory(learner: Learner, preprocessor: Preprocessor, classes: int) -> None:
    if isinstance(preprocessor, FeatureSpace) and not learner.prunes(preprocessor.size, classes):
        cure = pruning_cure(preprocessor.size, classes)
        check_weights_fit(preprocessor.counts, columns_for(classes) * learner.bytes_a_weight, cure)


def classifier_of(
    corpus: Corpus,
    rows: Rows,
    dataset: Dataset,
    preprocessor: Preprocessor,
    parameters: Parameters,
    calibration: Calibration,
    snapshot: Snapshot,
    others: Unlabelled | None = None,
) -> Classifier:
    read = union(rows, others.rows) if others else rows
    return Classifier(
        classes=dataset.classes,
        class_counts=tuple(dataset.class_sizes().tolist()),
        preprocessor=preprocessor,
        parameters=parameters,
        calibration=calibration,
        target_forms=_target_forms(corpus, read) if corpus.has_senses else (),
        chosen=dict(snapshot.chosen),
        facts=dict(snapshot.facts),
        warnings=snapshot.warnings,
        learnt=len(rows),
    )


def _measure_afresh(
    cache: FeatureCache,
    corpus: Corpus,
    rows: Rows,
    recipe: Recipe,
    parameters: Parameters,
    task: str,
    others: Unlabelled | None,
    progress: Progress,
) -> Measured:
    # Built again rather than kept: a matrix for every remembered model would fill the memory.
    preprocessor, dataset = make_dataset(cache, corpus, recipe, rows, progress.quiet(), others)
    samples = CalibrationSamples.of(
        cache, corpus, task, rows, dataset.classes, preprocessor, parameters, progress
    )
    return measure(recipe.learner, preprocessor, dataset, samples, progress)


def _target_forms(corpus: Corpus, rows: Rows) -> tuple[str, ...]:
    """The forms of the target seen in training, and the other inflections of its word."""
    seen = Counter(filter(None, corpus.target_words[rows].tolist()))
    if not seen:
        return ()
    commonest = seen.most_common(1)[0][0]
    # A rare mark on an unrelated word is a slip in the corpus.
    forms = {form for form, count in seen.items() if form[:3] == commonest[:3] or count >= 0.01 * len(rows)}
    lemma = lemma_of(corpus.tasks[rows[0]]) if corpus.tasks else ""
    word = lemma if lemma and commonest in inflections(lemma) else min(sorted(forms or seen), key=len)
    return tuple(sorted(forms | {form.lower() for form in inflections(word)}))
