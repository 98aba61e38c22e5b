"""`workbench tune`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import AsJson, CorpusPaths, Reading, RecipeFlags, TestPath, destination, with_groups
from workbench.cli.output import print_json, print_warnings, printable, showing_progress
from workbench.cli.run_summary import all_warnings, print_run, run_json, save_run_model
from workbench.engine.runs.run import against_test
from workbench.engine.tuning.tune import DEFAULT_BUDGET, check_budget, final_run, plan_tuning, search
from workbench.engine.workflows.project_corpus import experiment_on, uncounted

_LEAST_SECONDS = 1e-3


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    test: TestPath = None,
    budget: Annotated[float, Option(metavar="SECONDS", help="The time to spend.")] = DEFAULT_BUDGET,
    scheduler: Annotated[
        str, Option(metavar="ADDRESS", help="Run the trials on this Dask cluster, which you must trust.")
    ] = "",
    out: Annotated[Path | None, Option(metavar="MODEL", help="Save the best model.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search for a better recipe, and score it on documents that the search never saw.

    Ctrl+C stops the search and keeps the best so far.
    """
    check_budget(budget)
    deadline = time.monotonic() + budget
    with showing_progress() as progress:
        corpus, other = reading.sources(paths, test).read(progress, destination("model", out))
        experiment, split = (
            (experiment_on(corpus), None) if other is None else against_test(corpus, other, progress)
        )
        plan = plan_tuning(experiment, choices.build(corpus), progress, split)
        standing = search(plan, max(deadline - time.monotonic(), _LEAST_SECONDS), progress, scheduler)
    # A bar of its own, since the first may have been cancelled.
    with showing_progress() as progress:
        run = final_run(plan, standing, progress)
        saved = save_run_model(run, out, progress)
    warnings = all_warnings(corpus, other, run, *uncounted(corpus, other, run))
    if as_json:
        print_json(run_json(run) | {"warnings": warnings, "tried": len(standing.attempts)})
    else:
        print(f"{standing.tried}. Best: {printable(standing.describe())}\n")
        print_run(run, saved)
        print_warnings(warnings)
