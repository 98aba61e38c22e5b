"""Fitting the classifier of one task: its features, then its learner."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.numbering import classes_among
from workbench.engine.corpus.splits import units
from workbench.engine.corpus.targets import inflections
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.space import FeatureSpace, fit_space
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.base import Problem, Snapshot
from workbench.engine.learners.calibration import calibrate
from workbench.engine.model.contents import Calibration, TaskModel
from workbench.engine.model.recipe import Recipe

Watch = Callable[[Snapshot, FeatureSpace, Problem], None]


def make_problem(
    cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, progress: Progress
) -> tuple[FeatureSpace, Problem]:
    """Features fitted on these rows alone, over the classes that occur in them."""
    classes, y = classes_among(corpus, rows)
    space, X = fit_space(cache, recipe.features, rows, y, progress)
    problem = Problem(
        X,
        y,
        classes,
        recipe.seed,
        groups=lambda: units(corpus, recipe.protocol, progress.quiet())[rows],
        numeric=not corpus.has_text,
        feature_names=space.names,
    )
    return space, problem


def fit_task(
    cache: FeatureCache,
    corpus: Corpus,
    recipe: Recipe,
    rows: Rows,
    progress: Progress,
    watch: Watch | None = None,
    groups: Array | None = None,
) -> TaskModel:
    """Given `groups`, the unit of every row, the result refers to neither corpus nor cache."""
    space, problem = make_problem(cache, corpus, recipe, rows, progress.part(0, 0.4))
    learner = recipe.learner if len(problem.classes) > 1 else LEARNERS["majority"]()
    for snapshot in learner.fit(problem, progress.part(0.4, 1)):
        if watch:
            watch(snapshot, space, problem)
    settled = learner.with_values(
        {name: value for name, value in snapshot.chosen.items() if name in learner.options()}
    )

    if groups is not None:
        find_scale = partial(calibrate, settled, replace(problem, groups=partial(np.take, groups, rows)))
    else:
        find_scale = partial(_calibrate_afresh, cache, corpus, replace(recipe, learner=settled), rows)
    return TaskModel(
        classes=problem.classes,
        class_counts=tuple(np.bincount(problem.y).tolist()),
        space=space,
        parameters=snapshot.parameters(),
        calibration=Calibration(1.0 if learner.probabilistic else find_scale),
        target_forms=_target_forms(corpus, rows) if corpus.has_senses else (),
        chosen=dict(snapshot.chosen),
        facts=dict(snapshot.facts),
        warnings=snapshot.warnings,
    )


def _calibrate_afresh(
    cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, progress: Progress
) -> float:
    # Built again rather than kept: a matrix for every remembered model would fill the memory.
    _, problem = make_problem(cache, corpus, recipe, rows, progress.quiet())
    return calibrate(recipe.learner, problem, progress)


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
