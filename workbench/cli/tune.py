"""`workbench tune`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import (
    AsJson,
    CorpusPaths,
    Reading,
    RecipeFlags,
    Scheduler,
    TestPath,
    destination,
    with_groups,
)
from workbench.cli.output import print_json, print_warnings, printable, showing_progress
from workbench.cli.run_summary import print_run, run_json, save_run_model
from workbench.engine.tuning.tune import DEFAULT_BUDGET, check_budget
from workbench.engine.workflows.evaluate import all_warnings
from workbench.engine.workflows.tune import tune_recipe


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    test: TestPath = None,
    budget: Annotated[
        float, Option(metavar="SECONDS", help="How many seconds to search for.")
    ] = DEFAULT_BUDGET,
    scheduler: Scheduler = "",
    out: Annotated[Path | None, Option(metavar="MODEL", help="Save the best model.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search for a better recipe. It is scored on documents that the search never saw.

    Ctrl+C stops the search and keeps the best so far.
    """
    check_budget(budget)
    started = time.monotonic()
    with showing_progress() as progress:
        corpus, other = reading.sources(paths, test).read(progress, destination("model", out))
        # Reading the corpus is part of the budget.
        recipe, spent = choices.build(corpus), time.monotonic() - started
        tuning = tune_recipe(corpus, recipe, budget, progress, test=other, scheduler=scheduler, spent=spent)
    # A bar of its own, since the first may have been cancelled.
    with showing_progress() as progress:
        run = tuning.best_run(progress)
        saved = save_run_model(run, out, progress)
    warnings = all_warnings(corpus, other, run)
    if as_json:
        print_json(run_json(run) | {"warnings": warnings, "tried": len(tuning.state.attempts)})
    else:
        print(f"{tuning.state.tried}. Best: {printable(tuning.state.describe())}\n")
        print_run(run, saved)
        print_warnings(warnings)
