"""`workbench train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import AsJson, CorpusPaths, Reading, RecipeFlags, TestPath, with_groups
from workbench.cli.output import print_json, print_warnings, showing_progress
from workbench.cli.run_summary import print_run, run_json, save_run_model
from workbench.engine.workflows.evaluate import score_recipe
from workbench.engine.writing.atomic import check_destination


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    test: TestPath = None,
    cv: Annotated[int | None, Option(metavar="K", help="Score every document once, in K folds.")] = None,
    open_test: Annotated[bool, Option("--open-test", help="Score on the sealed test part.")] = False,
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
    if out:
        check_destination(out, [*paths, *filter(None, [test])])
    with showing_progress() as progress:
        corpus = reading.read(paths, progress)
        other = reading.read_test(test, corpus, progress)
        watch = (lambda _: None) if history else None
        run = score_recipe(
            corpus, choices.build(corpus), progress, test=other, cv=cv, open_test=open_test, on_epoch=watch
        )
        saved = save_run_model(run, out, progress, refit=refit and other is None)
    warnings = list(dict.fromkeys([*corpus.warnings, *(other.warnings if other else ()), *run.warnings]))
    if as_json:
        print_json(run_json(run) | {"warnings": warnings})
    else:
        print_run(run, saved)
        print_warnings(warnings)
