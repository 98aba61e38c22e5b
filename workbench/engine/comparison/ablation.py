"""Learners by the template that is left out, all scored on the same documents."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import SIGNIFICANT, Comparison, between
from workbench.engine.model.metrics import Metric
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import Run, run_recipe

NOTHING = "(nothing)"
LEGEND = (
    "Each cell shows the {measure} without one template, and its 95% interval. It also says how much the "
    "model loses or gains when that template is left out. A * marks a difference that is unlikely to "
    "be luck: luck alone would put a * anywhere in the grid at most 1 time in 20."
)


def without_it(metric: Metric, lost: float) -> str:
    """Such as "loses 0.4", for a model that is worse by so much when a template is left out."""
    return f"{'gains' if lost < 0 else 'loses'} {metric.number(abs(lost))}"


@dataclass(frozen=True, eq=False)
class Cell:
    recipe: Recipe
    without: str | None
    # Either the run, or why there is none.
    run: Run | None = None
    problem: str = ""
    # The same learner's score with every template.
    whole: Evaluation | None = None
    # How many cells of the grid are tested. Each test is one more chance to be lucky.
    tests: int = 1

    @property
    def evaluation(self) -> Evaluation | None:
        return self.run.evaluation if self.run else None

    @cached_property
    def comparison(self) -> Comparison | None:
        """Of the whole recipe against this cell's, so that a template that helps has a positive gain."""
        return between(self.whole, self.evaluation) if self.evaluation and self.whole else None

    @property
    def significant(self) -> bool:
        """With Bonferroni's correction for the number of tests."""
        return self.comparison is not None and self.comparison.p * self.tests < SIGNIFICANT

    @property
    def written(self) -> str:
        if not (scored := self.evaluation):
            return "–"
        main, found = scored.main, self.comparison
        low, high = map(main.metric.number, main.interval)
        change = f" {without_it(main.metric, found.gain)}{'*' * self.significant}" if found else ""
        return f"{main.metric.number(main.value)} ({low}–{high}){change}"

    def to_json(self) -> dict[str, Any]:
        scored, found = self.evaluation, self.comparison
        return {
            "learner": self.recipe.learner.name,
            "without": self.without,
            "main_score": scored.main.to_json() if scored else None,
            "accuracy": scored.accuracy if scored else None,
            "interval": scored.interval if scored else None,
            "macro_f1": scored.macro_f1 if scored else None,
            "adds": found.gain if found else None,
            "difference": scored.main.value - self.whole.main.value if scored and self.whole else None,
            "p": found.p if found else None,
            "significant": self.significant if found else None,
            "problem": self.problem or None,
        }


def _removable(recipe: Recipe) -> list[str]:
    return recipe.template_names if len(recipe.features.templates) > 1 else []


def _runs(
    experiment: Experiment, recipes: Sequence[Recipe], split: Split, progress: Progress, scheduler: str
) -> Generator[Run | str, None, None]:
    """For each recipe, its run or why there is none. What a costly learner has learnt is kept only here."""
    from workbench.engine.comparison.on_cluster import runs_on_cluster

    sent = [each for each in recipes if not each.learner.costly]
    with closing(runs_on_cluster(experiment, sent, split, scheduler, progress)) as from_cluster:
        for recipe in recipes:
            if scheduler and not recipe.learner.costly:
                yield next(from_cluster)
                continue
            try:
                yield run_recipe(experiment, recipe, progress.quiet(), split=split)
            except WorkbenchError as error:
                yield str(error)


def ablate(
    experiment: Experiment, recipes: Sequence[Recipe], split: Split, progress: Progress, scheduler: str = ""
) -> Iterator[Cell]:
    """Each recipe whole, and then without each of its templates. A `scheduler` names a cluster."""
    if not split.pairs:
        raise WorkbenchError(
            "No document is held out, so there is no score to compare. Choose another split."
        )
    plan = [(recipe, without) for recipe in recipes for without in (None, *_removable(recipe))]
    tried = [recipe.without(without) if without else recipe for recipe, without in plan]
    whole, tests = None, len(plan) - len(recipes)
    with closing(_runs(experiment, tried, split, progress, scheduler)) as runs:
        for number, (own, (_, without)) in enumerate(zip(tried, plan, strict=True)):
            progress.update(
                f"Training {own.learner.title}: cell {number + 1} of {len(plan)}", number / len(plan)
            )
            if isinstance(run := next(runs), str):
                cell = Cell(own, without, problem=run)
            else:
                cell = Cell(own, without, run, whole=whole if without else None, tests=tests)
            whole = whole if without else cell.evaluation
            yield cell


def legend(run: Run) -> str:
    """For a grid of which this run is a cell."""
    return LEGEND.format(measure=run.split.score_name(run.metric.title))


def arranged(cells: Sequence[Cell]) -> tuple[list[str], dict[str, list[Cell | None]]]:
    """The header, and by what is left out, a cell for each learner."""
    titles = list(dict.fromkeys(each.recipe.learner.title for each in cells))
    placed = {(each.without or NOTHING, each.recipe.learner.title): each for each in cells}
    return ["left out", *titles], {
        name: [placed.get((name, title)) for title in titles] for name, _ in placed
    }
