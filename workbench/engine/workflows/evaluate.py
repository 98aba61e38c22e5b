"""The ways of scoring that the command line and the Python API share."""

from dataclasses import replace

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_order
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.history import OnEpoch
from workbench.engine.runs.run import Run, against_test, run_recipe
from workbench.engine.workflows.project_corpus import experiment_on, uncounted


def score_recipe(
    corpus: Corpus,
    recipe: Recipe,
    progress: Progress,
    *,
    test: Corpus | None = None,
    cv: int | None = None,
    open_test: bool = False,
    on_epoch: OnEpoch | None = None,
) -> Run:
    """Score on a test corpus, by k-fold over everything, on the sealed part, or by the recipe's protocol."""
    if (test is not None) + (cv is not None) + open_test > 1:
        raise WorkbenchError(cure="Choose only one of {test}, {cv} and {open_test}.")
    if recipe.decision.order:
        corpus = with_order(corpus, recipe.decision.order)
    if test is not None:
        experiment, split = against_test(corpus, test, progress)
    else:
        if cv is not None:
            recipe = recipe.with_settings({"protocol": "k-fold-all", "folds": cv})
        experiment = experiment_on(corpus, one_recipe=True)
        experiment.check(recipe)
        split = experiment.split(recipe, progress)
    run = run_recipe(
        experiment, recipe, progress, split=split.opened() if open_test else split, on_epoch=on_epoch
    )
    ignored = _without_effect(recipe)
    if (test is not None or cv is not None) and "shares" in recipe.settings():
        ignored.append(
            Message("The split's shares have no effect", "with {test} or {cv}, which use every document.")
        )
    return replace(run, warnings=(*ignored, *run.warnings, *uncounted(corpus, test, run)))


def _without_effect(recipe: Recipe) -> list[str]:
    """The window hides such options; elsewhere they would be ignored in silence."""
    found = (recipe.find_option(key) for key in recipe.settings())
    return [
        f"{option.name} has no effect with the other options of {owner.name}."
        for owner, option in found
        if not owner.applies(option.name)
    ]
