"""From a recipe to a tuned run: what the search may see, where it runs, and how its result is scored."""

import math
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.opening import scheduler_address
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import CHOSEN, SAMPLED
from workbench.engine.corpus.splitting.splits import FEWEST_TO_SCORE, Split
from workbench.engine.features.templates.base import Template
from workbench.engine.model.recipe import Recipe
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.held_out import fold_split
from workbench.engine.runs.run import Run, run_recipe
from workbench.engine.tuning.cluster_trials import ClusterTrials
from workbench.engine.tuning.encoders import affordable_encoders
from workbench.engine.tuning.moves import moves_for
from workbench.engine.tuning.search import OnState, Search, SearchState
from workbench.engine.tuning.trials import Executor, Threads

DEFAULT_BUDGET = 60.0
_LEAST_DEV_SHARE = 20


@dataclass(frozen=True, eq=False)
class Plan:
    """Where a search starts. It sees `split.train` alone, and its result is scored on `split.dev`."""

    experiment: Experiment
    start: Recipe
    split: Split
    warnings: tuple[str, ...] = ()


def plan_tuning(
    experiment: Experiment, recipe: Recipe, progress: Progress, split: Split | None = None
) -> Plan:
    """Under k-fold every unsealed document would steer the search, so a dev part is held out instead."""
    warnings = []
    if recipe.learner.costly:
        warnings.append(
            f"{recipe.learner.title} is too slow to tune, so the search tried the other learners."
        )
        recipe = recipe.without_cost(experiment.corpus)
    experiment.check(recipe)
    if recipe.decision.threshold is not None or recipe.decision.thresholds:
        recipe = recipe.with_settings({"threshold": None, "thresholds": ()})
        warnings.append(
            "The threshold was cleared, because a threshold suits only the model that it was chosen for. "
            "Choose it again."
        )
    if len(experiment.corpus.labelled_by(*SAMPLED, *CHOSEN)) < FEWEST_TO_SCORE:
        raise WorkbenchError(
            f"{experiment.corpus.name} has too few labelled documents to tune on. Add more labelled "
            "documents, or train without tuning."
        )
    split = split or experiment.split(recipe, progress)
    if not len(split.dev):
        _, dev, test = recipe.protocol.shares
        test = test if recipe.protocol.seals else 0
        dev = max(dev, min(_LEAST_DEV_SHARE, (100 - test) // 2))
        recipe = recipe.with_settings({"protocol": "hold-out", "shares": (100 - dev - test, dev, test)})
        split = experiment.split(recipe, progress)
        warnings.append(
            f"The result must be scored on documents that the search never saw, so {len(split.dev):,} "
            "documents were held out as a validation set. Compare this score only with runs that use the "
            "same validation set."
        )
    return Plan(experiment, recipe, split, tuple(warnings))


def open_executor(
    corpus: Corpus,
    folds: Sequence[Rows],
    scheduler: str,
    progress: Progress,
    templates: Sequence[Template] = (),
) -> Executor:
    """Any files that the `templates` need are sent to a cluster too."""
    if address := scheduler_address(scheduler):
        return ClusterTrials(address, corpus, folds, templates, progress)
    return Threads(corpus, folds)


def check_budget(budget: float) -> None:
    if not (math.isfinite(budget) and budget > 0):
        raise WorkbenchError(
            f"The search cannot run for {budget:g} seconds. Give a time limit above 0, such as 60."
        )


def search(
    plan: Plan, budget: float, progress: Progress, scheduler: str = "", on_state: OnState | None = None
) -> SearchState:
    """Leaves time for `final_run`. Once trials have begun, a cancel gives the best so far."""
    check_budget(budget)
    started = time.monotonic()
    # The search is given a corpus of the training part alone, so it cannot see, or send, anything else.
    corpus = plan.experiment.corpus.take(plan.split.train)
    folds = fold_split(corpus, np.arange(len(corpus)), plan.start, progress).folds
    with closing(open_executor(corpus, folds, scheduler, progress, plan.start.templates)) as executor:
        # A cluster's workers would each have to compute the vectors of every text.
        encoders, notes = (
            ([], []) if scheduler else affordable_encoders(corpus, plan.start, budget * 2 / 3, progress)
        )
        left = budget - (time.monotonic() - started)
        found = Search(executor, len(folds), moves_for(corpus, encoders), left, progress).run(
            plan.start, scheme_for(corpus, plan.start.decision).main_metric(corpus.classes), on_state
        )
        return replace(found, warnings=(*found.warnings, *notes))


def final_run(plan: Plan, state: SearchState, progress: Progress) -> Run:
    """An ordinary run of the best recipe, scored on documents that the search never saw."""
    run = run_recipe(plan.experiment, state.best, progress, split=plan.split)
    few = run.caveat and not run.split.chosen
    notes = [f"The result was scored on very few texts. {run.caveat}"] if few else []
    notes += [*plan.warnings, *state.warnings]
    if state.ended == "budget" and not any(attempt.documents for attempt in state.attempts):
        notes.append("The time ran out before any other recipe was scored. Give the search more time.")
    return replace(run, warnings=(*run.warnings, *notes))
