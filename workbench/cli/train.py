"""`workbench train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import (
    AsJson,
    CorpusPaths,
    Folds,
    OpenTest,
    Reading,
    RecipeFlags,
    TestPath,
    destination,
    with_groups,
)
from workbench.cli.output import print_json, print_warnings, showing_progress
from workbench.cli.run_summary import all_warnings, print_run, run_json, save_run_model
from workbench.engine.workflows.evaluate import score_recipe
from workbench.engine.workflows.project_corpus import uncounted


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    test: TestPath = None,
    cv: Folds = None,
    open_test: OpenTest = False,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Save the model.")] = None,
    refit: Annotated[
        bool, Option("--refit", help="Save a model refitted on every labelled document.")
    ] = False,
    history: Annotated[
        bool, Option("--history", help="Report the objective and accuracy of each epoch.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train a model and score it on documents that it did not learn from."""
    with showing_progress() as progress:
        corpus, other = reading.sources(paths, test).read(progress, destination("model", out))
        watch = (lambda _: None) if history else None
        run = score_recipe(
            corpus, choices.build(corpus), progress, test=other, cv=cv, open_test=open_test, on_epoch=watch
        )
        saved = save_run_model(run, out, progress, refit=refit and other is None)
    warnings = all_warnings(corpus, other, run, *(uncounted(corpus, other) if refit and out else ()))
    if as_json:
        print_json(run_json(run) | {"warnings": warnings})
    else:
        print_run(run, saved)
        print_warnings(warnings)
