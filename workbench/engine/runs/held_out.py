"""The models and probabilities behind a run's score, and fresh folds over any rows."""

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import BY_PEOPLE
from workbench.engine.corpus.labels.sense_table import ClassTable, as_probabilities
from workbench.engine.corpus.splitting.splits import Split, units
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import FOLDS, assign_folds
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.run import Run


def scored(run: Run, task: str = "") -> Evaluation:
    """A run's predictions for one target word, or for all: on the random checks, or else on held-out rows."""
    if (whole := run.measured or run.evaluation) is None:
        raise WorkbenchError(
            "This run was trained on all its documents, so it has no errors to show. Choose a split with "
            "a validation set or with cross-validation."
        )
    evaluation = whole.for_task(task)
    if not len(evaluation):
        raise WorkbenchError(
            f'No held-out document has the target word "{task}". Choose another word, or use '
            "cross-validation."
        )
    return evaluation


def model_that_scored(run: Run, row: int, progress: Progress) -> Model:
    """Under k-fold, the model of the row's own fold; for a row that was not scored, the run's model."""
    train = next((train for train, held in run.split.pairs if row in held), run.split.train)
    return run.experiment.model(run.recipe, train, progress)


def held_out_probabilities(run: Run, evaluation: Evaluation, progress: Progress) -> ClassTable:
    """For some of a run's scored rows. Each model is calibrated within its own training rows."""
    scale = np.ones((len(evaluation), 1))
    pairs = [(run.split.train, evaluation.rows)] if run.estimate else run.split.pairs
    for number, (train, held) in enumerate(pairs):
        progress.update("Calibrating probabilities", number / len(pairs))
        in_fold = np.flatnonzero(np.isin(evaluation.rows, held))
        tasks = run.experiment.model(run.recipe, train, progress.quiet()).tasks
        for name, members in run.corpus.by_task(evaluation.rows[in_fold]).items():
            if name in tasks:
                scale[in_fold[members]] = tasks[name].calibration.scale(progress.quiet())
    return as_probabilities(evaluation.scores, lambda scores: evaluation.scheme.probabilities(scores, scale))


def fold_split(corpus: Corpus, rows: Rows, recipe: Recipe, progress: Progress) -> Split:
    """Stratified folds of some labelled rows, with copies and groups whole.

    A class too small to fill two folds is always learnt from and never scored, as are the labels of rules.
    """
    classes, y = corpus.classes_among(rows)
    unit = units(corpus, recipe.protocol, progress)[rows]
    fold_of = assign_folds(Dataset(None, y, classes, recipe.seed, lambda: unit), FOLDS)
    fold_of[~np.isin(rows, corpus.labelled_by(*BY_PEOPLE))] = -1
    folds = tuple(rows[fold_of == fold] for fold in np.unique(fold_of[fold_of >= 0]))
    if len(folds) < 2:
        raise WorkbenchError(
            f"{corpus.name} has too few distinct texts or groups to cross-validate. Add more documents."
        )
    return Split(rows, rows[:0], rows[:0], folds)
