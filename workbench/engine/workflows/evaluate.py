"""The ways of scoring that the command line and the Python API share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import intersection
from workbench.engine.comparison.ablation import Cell, ablate
from workbench.engine.comparison.worth import Worths, template_worths
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_order
from workbench.engine.corpus.labels.origins import CORRECTED
from workbench.engine.corpus.splitting.splits import NO_ROWS, Split
from workbench.engine.learners.cost import Consent, agree
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.history import OnEpoch
from workbench.engine.runs.run import Run, run_recipe
from workbench.engine.runs.separate_test import against_test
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
    consent: Consent = agree,
) -> Run:
    """Score on a test corpus, by k-fold over everything, on the sealed part, or by the recipe's protocol."""
    if (test is not None) + (cv is not None) + open_test > 1:
        raise WorkbenchError(cure="Choose only one of {test}, {cv} and {open_test}.")
    recipe = _with_folds(recipe, cv)
    experiment, split = _prepared(corpus, recipe, test, progress, one_recipe=True)
    run = run_recipe(
        experiment,
        recipe,
        progress,
        split=split.opened() if open_test else split,
        on_epoch=on_epoch,
        consent=consent,
    )
    ignored = _without_effect(recipe)
    if (test is not None or cv is not None) and "shares" in recipe.settings():
        ignored.append(
            Message(
                "The split's percentages have no effect",
                "with {test} or {cv}, because those use every document.",
            )
        )
    return replace(run, warnings=(*ignored, *run.warnings, *uncounted(corpus, test, run), *_edited(run)))


@dataclass(frozen=True, eq=False)
class AblationGrid:
    cells: list[Cell]
    # The first run that could be made. All have its split.
    run: Run
    warnings: list[str]
    # Of the first recipe's templates, if they were asked for.
    worths: Worths | None = None

    def to_json(self) -> dict[str, Any]:
        about: dict[str, Any] = {"scored_on": self.run.split.scored_on, "evaluated": self.run.evaluated}
        about |= {"main_score": self.run.main_score} | (self.worths.to_json() if self.worths else {})
        return {"rows": [each.to_json() for each in self.cells], **about, "warnings": self.warnings}


def score_ablation(
    corpus: Corpus,
    recipes: Sequence[Recipe],
    progress: Progress,
    test: Corpus | None,
    cv: int | None,
    worth: bool = False,
    scheduler: str = "",
) -> AblationGrid:
    """Each cell is what `score_recipe` would give. The recipes must share their protocol and seed."""
    if test is not None and cv is not None:
        raise WorkbenchError(cure="Choose only one of {test} and {cv}.")
    if worth and len(recipes) > 1:
        raise WorkbenchError(cure="{worth} is measured for one learner at a time. Name only one.")
    recipes = [_with_folds(recipe, cv) for recipe in recipes]
    experiment, split = _prepared(corpus, recipes[0], test, progress, one_recipe=False)
    for recipe in recipes:
        experiment.check(recipe)
    cells = list(ablate(experiment, recipes, split, progress, scheduler))
    if (run := next((each.run for each in cells if each.run), None)) is None:
        raise WorkbenchError(cells[0].problem)
    if worth and cells[0].run is None:
        raise WorkbenchError(cells[0].problem)
    problems = (f"{each.recipe.learner.title}: " + each.problem for each in cells if each.problem)
    warnings = all_warnings(corpus, test, run, *uncounted(corpus, test, run), *problems)
    return AblationGrid(cells, run, warnings, template_worths(run, progress, scheduler) if worth else None)


def _edited(run: Run) -> list[str]:
    """Correcting labels where a model is wrong, and nowhere else, raises its score."""
    edited, scored = run.corpus.labelled_by(CORRECTED), run.evaluation.rows if run.evaluation else NO_ROWS
    counts = {"that this run was scored on": scored, "of the test set": run.split.test}
    return [
        f"You edited {counted(count, 'label')} {which}. If you made the edits after seeing a model's "
        "answers, that model's score is probably too high."
        for which, rows in counts.items()
        if (count := len(intersection(edited, rows)))
    ]


def _with_folds(recipe: Recipe, cv: int | None) -> Recipe:
    return recipe if cv is None else recipe.with_settings({"protocol": "k-fold-all", "folds": cv})


def _prepared(
    corpus: Corpus, recipe: Recipe, test: Corpus | None, progress: Progress, *, one_recipe: bool
) -> tuple[Experiment, Split]:
    if recipe.decision.order:
        corpus = with_order(corpus, recipe.decision.order)
    if test is not None:
        experiment, split = against_test(corpus, test, progress, one_recipe=one_recipe)
        # A project's random pool is not to be read as unlabelled texts.
        experiment.seal = experiment_on(corpus).seal if recipe.learner.reads_codebook else None
        return experiment, split
    experiment = experiment_on(corpus, one_recipe=one_recipe)
    experiment.check(recipe)
    return experiment, experiment.split(recipe, progress)


def _without_effect(recipe: Recipe) -> list[str]:
    """The window hides such options; elsewhere they would be ignored in silence."""
    found = (recipe.find_option(key) for key in recipe.settings())
    return [
        f"The option {option.name} has no effect, because of how the other options of {owner.name} are set."
        for owner, option in found
        if not owner.applies(option.name)
    ]


def all_warnings(corpus: Corpus, test: Corpus | None, run: Run, *more: str) -> list[str]:
    """Those of reading and of the run, each once."""
    return list(dict.fromkeys([*corpus.warnings, *(test.warnings if test else ()), *run.warnings, *more]))
