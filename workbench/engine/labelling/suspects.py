"""Labels that are probably wrong, ranked by models that never learnt from them."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import union
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.evaluation.evaluation import class_margin
from workbench.engine.model.decision import Decision
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.held_out import fold_split
from workbench.engine.runs.run import Run


@dataclass(frozen=True, eq=False)
class Suspects:
    """The documents whose label was contradicted, the most firmly first."""

    rows: Rows
    # Indices into `corpus.classes`.
    suggested: Array
    # How far the suggested class scored above the given one.
    doubt: Array
    # The cross-validation that found them.
    run: Run


def judge_of(experiment: Experiment, recipe: Recipe) -> Recipe:
    """A recipe's features under the default learner, whose margins compare well between documents."""
    default = Recipe.default(experiment.corpus)
    default = default.token_by_token or default
    return replace(
        recipe,
        templates=recipe.templates or default.templates,
        learner=default.learner,
        weighting=default.weighting,
        decision=Decision(),
    )


def find_suspects(experiment: Experiment, recipe: Recipe, split: Split, progress: Progress) -> Suspects:
    """Cross-validate over the train and dev parts. A test part, sealed or opened, is left alone."""
    corpus = experiment.corpus
    rows = split.train if split.scores_test else union(split.train, split.dev)
    judge = judge_of(experiment, recipe)
    folds = fold_split(corpus, rows, judge, progress)
    found = experiment.held_out(judge, folds, progress)
    doubt = -class_margin(found.scores, found.truth)
    # A class that the fold's model never met has no score, which says nothing against the label.
    wrong = np.flatnonzero((found.truth != found.predicted) & np.isfinite(doubt) & (found.predicted >= 0))
    order = wrong[np.argsort(-doubt[wrong], kind="stable")]
    run = Run(experiment, judge, folds, found, feature_counts={}, seconds=0.0)
    return Suspects(found.rows[order], found.predicted[order], doubt[order], run)
