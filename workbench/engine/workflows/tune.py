"""Searching for a better recipe, and scoring it on documents that the search never saw."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import Run
from workbench.engine.runs.separate_test import against_test
from workbench.engine.tuning.search import SearchState
from workbench.engine.tuning.tune import Plan, check_budget, final_run, plan_tuning, search
from workbench.engine.workflows.project_corpus import experiment_on, uncounted

_LEAST_SECONDS = 1e-3


@dataclass(frozen=True, eq=False)
class Tuning:
    """A search as it stands. It can be stopped at any moment, and its best recipe scored."""

    plan: Plan
    state: SearchState
    # About sealed documents of a project that was only read.
    uncounted: Callable[[Run], tuple[str, ...]]

    def best_run(self, progress: Progress) -> Run:
        run = final_run(self.plan, self.state, progress)
        return replace(run, warnings=(*run.warnings, *self.uncounted(run)))


def tune_recipe(
    data: Corpus | Experiment,
    recipe: Recipe,
    budget: float,
    progress: Progress,
    *,
    test: Corpus | None = None,
    scheduler: str = "",
    spent: float = 0,
    watch: Callable[[Tuning], object] = lambda _: None,
) -> Tuning:
    """Search for `budget` seconds, of which `spent` have gone already. `watch` is told of each trial."""
    check_budget(budget)
    deadline = time.monotonic() + budget - spent
    experiment, split = data if isinstance(data, Experiment) else experiment_on(data), None
    warn = partial(uncounted, experiment.corpus, test)
    if test is not None:
        experiment, split = against_test(experiment.corpus, test, progress)
    plan = plan_tuning(experiment, recipe, progress, split)
    left = max(deadline - time.monotonic(), _LEAST_SECONDS)
    found = search(plan, left, progress, scheduler, lambda state: watch(Tuning(plan, state, warn)))
    return Tuning(plan, found, warn)
