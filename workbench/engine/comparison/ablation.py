"""Learners by the template that is left out, all scored on the same documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import in_points, signed_points
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.significance import Comparison, between
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import Run, run_recipe

NOTHING = "(nothing)"
LEGEND = (
    "Each cell has the {measure} in %, its 95% interval, and its difference from the top row. A * marks "
    "one that is more than noise (McNemar's test, p < 0.05); chance alone marks up to one cell in 20."
)


@dataclass(frozen=True, eq=False)
class Cell:
    recipe: Recipe
    without: str | None
    # Either the run, or why there is none.
    run: Run | None = None
    problem: str = ""
    # The same learner's score with every template.
    whole: Evaluation | None = None

    @property
    def evaluation(self) -> Evaluation | None:
        return self.run.evaluation if self.run else None

    @cached_property
    def comparison(self) -> Comparison | None:
        return between(self.evaluation, self.whole) if self.evaluation and self.whole else None

    @property
    def written(self) -> str:
        if not (scored := self.evaluation):
            return "–"
        low, high = scored.interval
        found = self.comparison
        gap = f" {signed_points(found.difference)}{'*' * found.significant}" if found else ""
        return f"{in_points(scored.accuracy)} ({in_points(low)}–{in_points(high)}){gap}"

    def to_json(self) -> dict[str, Any]:
        scored, found = self.evaluation, self.comparison
        return {
            "learner": self.recipe.learner.name,
            "without": self.without,
            "accuracy": scored.accuracy if scored else None,
            "interval": scored.interval if scored else None,
            "macro_f1": scored.macro_f1 if scored else None,
            "difference": found.difference if found else None,
            "p": found.p if found else None,
            "significant": found.significant if found else None,
            "problem": self.problem or None,
        }


def _removable(recipe: Recipe) -> list[str]:
    return recipe.template_names if len(recipe.features.templates) > 1 else []


def ablate(
    experiment: Experiment, recipes: Sequence[Recipe], split: Split, progress: Progress
) -> Iterator[Cell]:
    """Each recipe whole, and then without each of its templates."""
    if not split.pairs:
        raise WorkbenchError(
            "No document is held out, so there is no score to compare. Choose another split."
        )
    plan = [(recipe, without) for recipe in recipes for without in (None, *_removable(recipe))]
    whole = None
    for number, (recipe, without) in enumerate(plan):
        progress.update(
            f"Training {recipe.learner.title}: cell {number + 1} of {len(plan)}", number / len(plan)
        )
        own = recipe.without(without) if without else recipe
        try:
            run = run_recipe(experiment, own, progress.quiet(), split=split)
        except WorkbenchError as error:
            cell = Cell(own, without, problem=str(error))
        else:
            cell = Cell(own, without, run, whole=whole if without else None)
        whole = whole if without else cell.evaluation
        yield cell


def arranged(cells: Sequence[Cell]) -> tuple[list[str], dict[str, list[Cell | None]]]:
    """The header, and by what is left out, a cell for each learner."""
    titles = list(dict.fromkeys(each.recipe.learner.title for each in cells))
    placed = {(each.without or NOTHING, each.recipe.learner.title): each for each in cells}
    return ["left out", *titles], {
        name: [placed.get((name, title)) for title in titles] for name, _ in placed
    }
