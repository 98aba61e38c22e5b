"""`workbench report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import CorpusPaths, Folds, OpenTest, Reading, RecipeFlags, TestPath, with_groups
from workbench.cli.output import print_warnings, printable, showing_progress, telling_cost
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import save_project
from workbench.engine.workflows.evaluate import all_warnings
from workbench.engine.workflows.exports import write_matrix
from workbench.engine.workflows.report import ReportedRun, run_to_report
from workbench.engine.writing.atomic import write_text
from workbench.engine.writing.exports import EXPORTS, Destination, export_for

_OF_A_RUN = ("report", "script", "matrix", "project")


@with_groups
def command(
    paths: CorpusPaths,
    choices: RecipeFlags,
    reading: Reading,
    out: Annotated[
        Path,
        Option(
            metavar="FILE.html",
            help="A report (.html), a script that reproduces the score (.py), the feature matrix (.svm), "
            "or a project (.wbproject).",
        ),
    ],
    test: TestPath = None,
    cv: Folds = None,
    open_test: OpenTest = False,
    word: Annotated[
        str, Option(metavar="WORD", help="If the corpus has several target words, the one to show.")
    ] = "",
) -> None:
    """Write a report on a run as one HTML file.

    For a project, the report also lists every run, and each time that the test set was opened.
    """
    export = export_for(out, *(EXPORTS[name] for name in _OF_A_RUN))
    if export.name == "project" and test:
        raise WorkbenchError("A project holds one corpus. Leave out --test, or give both files as CORPUS.")
    sources, target = reading.sources(paths, test), export.to(out)
    with showing_progress() as progress:
        corpus, other = sources.read(progress, target)
        made = run_to_report(
            corpus,
            choices.build(corpus),
            sources,
            progress,
            test=other,
            cv=cv,
            open_test=open_test,
            consent=telling_cost(progress),
        )
        written = _write(target, made, word, progress)
    print(f"Saved {printable(', '.join(map(str, written)))}.")
    of_seal = made.counted if export.name == "project" else made.uncounted
    print_warnings(all_warnings(corpus, other, made.record.run, *of_seal))


def _write(target: Destination, made: ReportedRun, word: str, progress: Progress) -> list[Path]:
    out, run = target.path, made.record.run
    match target.export.name:
        case "script":
            write_text(out, [made.how.script()])
        case "matrix":
            return write_matrix(run, word or run.corpus.first_task, out, progress)
        case "project":
            if kept := save_project(made.project, out, progress, keep_other=True):
                print_warnings([f"{out} held other work, which is kept as {kept}."])
        case _:
            from workbench.plots.output import report
            from workbench.plots.output.export import ensure_application

            gathered = report.gather(made.project, made.record, made.how, word, progress)
            ensure_application()
            report.write_report(gathered, [report.picture(*plot) for plot in gathered.plots], out)
    return [out]
