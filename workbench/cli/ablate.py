"""`workbench ablate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import (
    AsJson,
    CorpusPaths,
    Folds,
    Reading,
    RecipeFlags,
    Scheduler,
    TestPath,
    destination,
    out_option,
    parse_settings,
    with_groups,
)
from workbench.cli.output import print_json, print_rows, print_warnings, printable, showing_progress
from workbench.engine.comparison.ablation import Cell, arranged, legend
from workbench.engine.comparison.worth import EXPLANATION, SAMPLED, Worths
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.learners import LEARNERS
from workbench.engine.model.recipe import Recipe, template_names
from workbench.engine.workflows.evaluate import score_ablation
from workbench.engine.writing.markup import MARKUPS
from workbench.engine.writing.tables import write_table

_NUMBERS = (
    *("learner", "without", "accuracy", "low", "high", "macro_f1", "difference", "p", "significant"),
    *("main_score", "adds"),
)


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    learners: Annotated[
        str,
        Option(
            metavar="A,B",
            help="The learners to compare, one in each column. Each learner takes those --set options "
            "that it knows.",
        ),
    ] = "",
    test: TestPath = None,
    cv: Folds = None,
    worth: Annotated[
        bool,
        Option("--worth", help="Also show how much of the gain over the baseline comes from each template."),
    ] = False,
    scheduler: Scheduler = "",
    out: Annotated[Path | None, out_option("table", "Save the table of scores")] = None,
    as_json: AsJson = False,
) -> None:
    """Find out which templates help, by leaving out one at a time."""
    with showing_progress() as progress:
        corpus, other = reading.sources(paths, test).read(progress, destination("table", out))
        recipes = _recipes(choices, learners, corpus)
        found = score_ablation(corpus, recipes, progress, other, cv, worth, scheduler)
    cells, run = found.cells, found.run
    header, placed = arranged(cells)
    grid = [[name, *(each.written if each else "–" for each in row)] for name, row in placed.items()]
    if out and out.suffix.lower() in MARKUPS:
        write_table(out, header, grid)
    elif out:
        write_table(out, _NUMBERS, map(_numbers, cells))
    if as_json:
        print_json(found.to_json())
        return
    print_rows([header, *grid])
    print(f"\n{run.split.describe()}. {legend(run)}")
    if found.worths:
        _print_worths(found.worths, run.split.measure(run.metric.title))
    if out:
        print(f"Saved {printable(out)}.")
    print_warnings(found.warnings)


def _print_worths(worths: Worths, measure: str) -> None:
    metric, whole = worths.whole.metric, worths.whole
    lines = [
        (
            name,
            worths.written(name),
            " to ".join(map(metric.written_gain, each.interval)),
            metric.number(each.alone),
            metric.written_gain(each.added_last),
        )
        for name, each in worths.templates.items()
    ]
    total = "together", metric.written_gain(whole.gain_over_baseline), "", "", ""
    print()
    print_rows([("template", "worth", "95% interval", "score alone", "lost without it"), *lines, total])
    sampled = f" {SAMPLED}" if worths.sampled else ""
    baseline = f"The baseline scores {metric.written(whole.baseline)}."
    print(f"\n{EXPLANATION.format(measure=measure)} {baseline}{sampled}")


def _recipes(choices: RecipeFlags, learners: str, corpus: Corpus) -> list[Recipe]:
    names = list(dict.fromkeys(template_names(learners)))
    theirs = {option for name in names for option in LEARNERS[name].options()}

    def recipe(name: str) -> Recipe:
        foreign = theirs - LEARNERS[name].options().keys()
        given = parse_settings(choices.settings).items()
        kept = [f"{key}={value}" for key, value in given if key.replace("_", "-") not in foreign]
        return replace(choices, learner=name, settings=kept).build(corpus)

    return list(map(recipe, names)) or [choices.build(corpus)]


def _numbers(cell: Cell) -> list[object]:
    found = cell.to_json()
    found["low"], found["high"] = found["interval"] or (None, None)
    found["main_score"] = found["main_score"] and found["main_score"]["value"]
    return [found[name] for name in _NUMBERS]
