"""Every learner on the same features and documents."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.learners import learners_for
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import Run, run_recipe

_WARM_UP_ROWS = 20


@dataclass(frozen=True, eq=False)
class Entry:
    """One learner's run and the size of what it learnt, or why it could not be trained."""

    recipe: Recipe
    run: Run | None = None
    size: int = 0
    problem: str = ""


def _load_kernels(experiment: Experiment, recipe: Recipe, rows: Rows, progress: Progress) -> None:
    """A learner's first fit also loads its compiled code, which is no part of its speed."""
    brief = recipe.with_settings({"epochs": 1}) if "epochs" in recipe.learner.options() else recipe
    # Spread over many words, each would have one sense, which needs no learner.
    words = (rows[positions] for positions in experiment.corpus.by_task(rows).values())
    rows = max(words, key=lambda own: len(set(experiment.corpus.y[own].tolist())), default=rows)
    few = rows[:: 1 + len(rows) // _WARM_UP_ROWS]
    with contextlib.suppress(WorkbenchError):
        experiment.evaluate(experiment.fit(brief, few, progress), few, progress)


def train_all(
    experiment: Experiment, recipe: Recipe, progress: Progress, earlier: Sequence[Run] = ()
) -> Iterator[Entry]:
    """The recipe's own learner keeps its options; the others have their defaults.

    A costly learner is not trained. It is given its latest `earlier` run on this split, if there is one.
    """
    # A threshold is on one learner's scale.
    recipe = recipe.with_settings({"threshold": None, "thresholds": ()})
    experiment.check(recipe.with_learner("majority"))
    split = experiment.split(recipe, progress.quiet())
    progress.update("Making the features")
    # Sharing features made beforehand, but no remembered model, keeps the times comparable.
    experiment.fit(recipe.with_learner("majority"), split.train, progress.quiet())
    names = [each.name for each in learners_for(experiment.corpus)]
    for number, name in enumerate(names):
        own = recipe.with_learner(name)
        if own.learner.costly:
            yield _already_trained(own, experiment, split, earlier)
            continue
        progress.update(f"Training {own.learner.title}: {number + 1} of {len(names)}", number / len(names))
        fresh = Experiment(experiment.corpus, experiment)
        try:
            _load_kernels(fresh, own, split.train, progress.quiet())
            run = run_recipe(fresh, own, progress.quiet(), split=split)
        except WorkbenchError as error:
            yield Entry(own, problem=str(error))
        else:
            yield Entry(own, replace(run, experiment=experiment), run.size)


def _already_trained(recipe: Recipe, experiment: Experiment, split: Split, earlier: Sequence[Run]) -> Entry:
    for run in reversed(earlier):
        ours = run.experiment is experiment and run.recipe.learner.name == recipe.learner.name
        drawn_alike = (run.recipe.protocol, run.recipe.seed) == (recipe.protocol, recipe.seed)
        if ours and drawn_alike and np.array_equal(run.split.train, split.train):
            return Entry(run.recipe, run, run.size)
    why = "sends texts to a server" if recipe.learner.asks_server else "is slow"
    return Entry(recipe, problem=f"Not started, because it {why}. To try it, choose it and press Train.")
