"""`workbench train`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import (
    AsJson,
    CodebookPath,
    CorpusPaths,
    Folds,
    OpenTest,
    Reading,
    RecipeFlags,
    TestPath,
    destination,
    with_groups,
)
from workbench.cli.output import print_json, print_rows, print_warnings, showing_progress, telling_cost
from workbench.cli.run_summary import print_run, run_json, save_run_model
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.labelling.rules import RuleReport, read_rules
from workbench.engine.reading.read import without_lack
from workbench.engine.workflows.codebooks import unread_codebook
from workbench.engine.workflows.evaluate import all_warnings, score_recipe
from workbench.engine.workflows.few_labels import score_rules
from workbench.engine.workflows.project_corpus import uncounted


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    test: TestPath = None,
    cv: Folds = None,
    open_test: OpenTest = False,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Save the model in this file.")] = None,
    refit: Annotated[
        bool, Option("--refit", help="Before saving, train the model again on every labelled document.")
    ] = False,
    history: Annotated[
        bool,
        Option("--history", help="Show the objective and the scores after each epoch (pass over the texts)."),
    ] = False,
    rules: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Train only on the labels that these rules give. The corpus's own labels are used "
            "only for scoring.",
        ),
    ] = None,
    codebook: CodebookPath = None,
    as_json: AsJson = False,
) -> None:
    """Train a model and score it. It is scored on documents that it did not learn from."""
    with showing_progress() as progress:
        if rules and (cv is not None or (test and open_test)):
            raise WorkbenchError(
                cure="{rules} cannot be used with {cv}. Use {test} or {open_test} instead, or neither."
            )
        sources, reports = reading.sources(paths, test, codebook), list[RuleReport]()
        corpus, other = sources.read(progress, destination("model", out), may_lack_labels=bool(rules))
        recipe = choices.build(corpus, from_codebook=bool(codebook))
        watch, tell = (lambda _: None) if history else None, telling_cost(progress)
        if rules:
            corpus = without_lack(corpus)
            written = read_rules(rules, (other or corpus).classes)
            run, reports = score_rules(
                corpus,
                written,
                recipe,
                progress,
                test=other,
                open_test=open_test,
                on_epoch=watch,
                consent=tell,
            )
        else:
            run = score_recipe(
                corpus, recipe, progress, test=other, cv=cv, open_test=open_test, on_epoch=watch, consent=tell
            )
        saved = save_run_model(run, out, progress, refit=refit and other is None)
    warnings = all_warnings(corpus, other, run, *(uncounted(corpus, other) if refit and out else ()))
    warnings += unread_codebook(recipe) if codebook else []
    if as_json:
        about_rules = {"rules": list(map(asdict, reports))} if rules else {}
        print_json(run_json(run) | about_rules | {"warnings": warnings})
    else:
        if reports:
            table = [(f"{each.label}: {each.pattern}", each.covered, each.conflicts) for each in reports]
            print_rows([("rule", "texts", "conflicts"), *table, ("", "", "")])
        print_run(run, saved)
        print_warnings(warnings)
