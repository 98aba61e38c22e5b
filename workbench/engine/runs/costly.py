"""Fitting a costly learner. It is trained once, and all else is taken from what it says of that training."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.learners.cost import Cost, CostlyJob
from workbench.engine.learners.dataset import Dataset, Scored
from workbench.engine.model.classifier import Calibration, Classifier
from workbench.engine.model.held_out_scores import HeldOutScores
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.calibration import CalibrationSamples, measure
from workbench.engine.runs.fit import Watch, classifier_of, make_dataset
from workbench.engine.runs.prompt_data import prompt_dataset

# A reply says nothing of how sure it is. With this scale, every class is about as probable as any other.
_NO_PROBABILITY = 1e-6


class PlannedFit(NamedTuple):
    recipe: Recipe
    # The rows to learn from, and those that will then be scored.
    train: Rows
    held: Rows = NO_ROWS


def costly_job(cache: FeatureCache, corpus: Corpus, fits: Sequence[PlannedFit]) -> CostlyJob:
    """The recipes have the same learner, though its options may differ. Raises if it cannot run here."""
    first = fits[0].recipe.learner
    if obstacle := first.obstacle():
        raise WorkbenchError(obstacle)

    def cost(progress: Progress) -> Cost:
        jobs, quiet = [], progress.quiet()
        for recipe, train, held in fits:
            learner = scheme_for(corpus, recipe.decision).learner(recipe.learner)
            for rows in trainings_of(corpus, recipe, train):
                preprocessor, dataset = costly_dataset(cache, corpus, recipe, rows, quiet)
                jobs.append((learner, dataset, preprocessor.transform(cache, held, quiet)))
                held = NO_ROWS
        return first.cost(jobs, progress)

    return CostlyJob(first.title, len(fits), first.download, cost)


def evaluation_of(scored: Scored, dataset: Dataset, corpus: Corpus, rows: Rows, recipe: Recipe) -> Evaluation:
    """`rows` are the dataset's documents."""
    to_corpus = ClassMap(dataset.classes, corpus.classes)
    predicted, scores = to_corpus.widen_ids(scored.predicted), to_corpus.widen_columns(scored.scores, -np.inf)
    marks = None if scored.marks is None else to_corpus.widen_columns(scored.marks, False)
    scheme = scheme_for(corpus, recipe.decision)
    return Evaluation(corpus, rows[scored.rows], scores, predicted, predicted, scheme, marks)


def trainings_of(corpus: Corpus, recipe: Recipe, rows: Rows) -> list[Rows]:
    """The rows of each training that a model of these rows needs."""
    if recipe.learner.shares_target_words:
        return [rows]
    return [rows[positions] for positions in corpus.by_task(rows).values()]


def costly_dataset(
    cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, progress: Progress
) -> tuple[Preprocessor, Dataset]:
    """As `make_dataset`, for rows of one target word or several, with the main score as its judge."""
    preprocessor, dataset = make_dataset(cache, corpus, recipe, rows, progress)

    def judge(scored: Scored) -> float:
        main = evaluation_of(scored, dataset, corpus, rows, recipe).main
        return main.metric.direction * main.value

    tasks = np.zeros(len(rows), np.intp)
    for number, members in enumerate(corpus.by_task(rows).values()):
        tasks[members] = number
    return preprocessor, replace(dataset, tasks=tasks, judge=judge)


def fit_prompt(
    cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, progress: Progress
) -> Classifier:
    """The prompt for the rows of one task. Nothing is sent."""
    if obstacle := recipe.learner.obstacle():
        raise WorkbenchError(obstacle)
    preprocessor, dataset = make_dataset(cache, corpus, recipe, rows, progress)
    dataset = prompt_dataset(corpus, rows, dataset, progress)
    (snapshot,) = recipe.learner.fit(dataset, progress)
    calibration = Calibration(
        (_NO_PROBABILITY, HeldOutScores.of_no_texts(dataset.y.shape[1:], len(dataset.classes)))
    )
    return classifier_of(corpus, rows, dataset, preprocessor, snapshot.parameters(), calibration, snapshot)


def fit_costly(
    cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, progress: Progress, watch: Watch | None
) -> dict[str, Classifier]:
    """One training, and a classifier for each target word among its rows. None refers to the corpus."""
    preprocessor, dataset = costly_dataset(cache, corpus, recipe, rows, progress.part(0, 0.01))
    learner = scheme_for(corpus, recipe.decision).learner(recipe.learner)
    for snapshot in learner.fit(dataset, progress.part(0.01, 1)):
        if watch:
            watch(snapshot, preprocessor, dataset)
    tasks, members, quiet = {}, corpus.by_task(rows), progress.quiet()
    for (name, positions), parameters in zip(
        members.items(), snapshot.by_task or [snapshot.parameters()], strict=True
    ):
        own = make_dataset(cache, corpus, recipe, rows[positions], quiet)[1] if len(members) > 1 else dataset
        if (held := snapshot.kept_held_out) is not None:
            inside, columns = np.isin(held.rows, positions), ClassMap(own.classes, dataset.classes).ids
            scores = held.scores[inside][:, columns]
            held = Scored(positions.searchsorted(held.rows[inside]), scores, scores.argmax(axis=1))
        samples = CalibrationSamples.of(
            cache, corpus, name, rows[positions], own.classes, preprocessor, parameters, quiet
        )
        calibration = Calibration(measure(learner, preprocessor, own, samples, quiet, held))
        tasks[name] = classifier_of(
            corpus, rows[positions], own, preprocessor, parameters, calibration, snapshot
        )
    return tasks
