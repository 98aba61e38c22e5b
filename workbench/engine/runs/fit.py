"""Fitting the classifier of one task: its features, then its learner."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import meanwhile
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.numbering import NO_CLASS, ClassMap, classes_among, strata_of
from workbench.engine.corpus.sentences import sentences_of
from workbench.engine.corpus.splitting.splits import units
from workbench.engine.corpus.targets import inflections
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.space import FeatureSpace, fit_space
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.base import Dataset, Parameters, Snapshot
from workbench.engine.model.classifier import Calibration, Classifier, Measured
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.calibration import Samples, measure

Watch = Callable[[Snapshot, FeatureSpace, Dataset], None]


def make_dataset(
    cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, progress: Progress
) -> tuple[FeatureSpace, Dataset]:
    """Features fitted on these rows alone, over the classes that occur in them."""
    classes, y = classes_among(corpus, rows)
    space, X = fit_space(cache, recipe.features, rows, strata_of(y), progress)
    dataset = Dataset(
        X,
        y,
        classes,
        recipe.seed,
        groups=lambda: units(corpus, recipe.protocol, progress.quiet())[rows],
        numeric=not corpus.has_text,
        feature_names=space.names,
        sentences=sentences_of(corpus, rows),
        columns=space.ranges,
        unreliable=next(
            (space.ranges[each.name] for each in space.settings.templates if each.may_be_absent), range(0)
        ),
    )
    return space, dataset


def fit_task(
    cache: FeatureCache,
    corpus: Corpus,
    recipe: Recipe,
    rows: Rows,
    progress: Progress,
    watch: Watch | None = None,
    standalone: bool = False,
) -> Classifier:
    """A `standalone` result refers to neither corpus nor cache."""
    space, dataset = make_dataset(cache, corpus, recipe, rows, progress.part(0, 0.4))
    if standalone and not corpus.tasks and not len(corpus.labelled_by(origins.CHECK)):
        cache.release()
    learner = scheme_for(corpus, recipe.decision).learner(recipe.learner)
    if len(dataset.classes) < (1 if corpus.multi_label else 2):
        if corpus.multi_label:
            raise WorkbenchError("No training document has a label. Label some more.")
        learner = LEARNERS["majority"]()
    # A solver leaves a core free.
    with meanwhile(dataset.groups) if standalone and dataset.groups else nullcontext() as find_groups:
        for snapshot in learner.fit(dataset, progress.part(0.4, 1)):
            if watch:
                watch(snapshot, space, dataset)
        groups = find_groups() if find_groups else None
    settled = learner.with_values(
        {name: value for name, value in snapshot.chosen.items() if name in recipe.learner.options()}
    )

    parameters = snapshot.parameters()
    if groups is None:
        find = partial(_measure_afresh, cache, corpus, rows, replace(recipe, learner=settled), parameters)
    else:
        samples = _samples(cache, corpus, rows, space, parameters, progress)
        find = partial(measure, settled, space, replace(dataset, groups=groups.copy), samples)
    return Classifier(
        classes=dataset.classes,
        class_counts=tuple(dataset.class_sizes().tolist()),
        space=space,
        parameters=parameters,
        calibration=Calibration(find, learner.probabilistic),
        target_forms=_target_forms(corpus, rows) if corpus.has_senses else (),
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
    progress: Progress,
) -> Measured:
    # Built again rather than kept: a matrix for every remembered model would fill the memory.
    space, dataset = make_dataset(cache, corpus, recipe, rows, progress.quiet())
    samples = _samples(cache, corpus, rows, space, parameters, progress)
    return measure(recipe.learner, space, dataset, samples, progress)


def _samples(
    cache: FeatureCache,
    corpus: Corpus,
    rows: Rows,
    space: FeatureSpace,
    parameters: Parameters,
    progress: Progress,
) -> Samples:
    classes, checks = classes_among(corpus, rows)[0], corpus.labelled_by(origins.CHECK)
    checks = checks[corpus.in_task(corpus.tasks[rows[0]] if corpus.tasks else "", checks)]
    scores = np.empty((0, len(classes)))
    if len(checks):
        scores = parameters.scores(space.transform(cache, checks, progress.quiet()))
    names = (corpus.labels[row][0] for row in checks.tolist())
    truth = np.array([classes.index(name) if name in classes else NO_CLASS for name in names])
    if corpus.multi_label:
        truth = corpus.marks[checks][:, ClassMap(classes, corpus.classes).ids].toarray()
    return Samples(np.isin(rows, corpus.labelled_by(*origins.SAMPLED), kind="table"), scores, truth)


def _target_forms(corpus: Corpus, rows: Rows) -> tuple[str, ...]:
    """The forms of the target seen in training, and the other inflections of its word."""
    seen = Counter(filter(None, corpus.target_words[rows].tolist()))
    if not seen:
        return ()
    commonest = seen.most_common(1)[0][0]
    # A rare mark on an unrelated word is a slip in the corpus.
    forms = {form for form, count in seen.items() if form[:3] == commonest[:3] or count >= 0.01 * len(rows)}
    lemma = re.sub(r"[.-][a-z]$", "", corpus.tasks[rows[0]].lower()) if corpus.tasks else ""
    word = lemma if lemma and commonest in inflections(lemma) else min(sorted(forms or seen), key=len)
    return tuple(sorted(forms | {form.lower() for form in inflections(word)}))
