"""`workbench report`."""

import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import CorpusPaths, Reading, RecipeFlags, TestPath, with_groups
from workbench.cli.output import print_warnings, printable, showing_progress
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import PROJECT_SUFFIX, save_project
from workbench.engine.workflows.exports import write_matrix
from workbench.engine.workflows.report import Given, WriteUp, write_up
from workbench.engine.writing.atomic import check_destination, write_text

_SUFFIXES = (".html", ".htm", ".py", ".svm", PROJECT_SUFFIX)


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
    cv: Annotated[int | None, Option(metavar="K", help="Score every document once, in K folds.")] = None,
    open_test: Annotated[bool, Option("--open-test", help="Score on the sealed test part.")] = False,
    word: Annotated[
        str, Option(metavar="WORD", help="The target word to show, in a corpus of several.")
    ] = "",
) -> None:
    """Write up a run as one HTML file. Of a project, every run and test opening is listed too."""
    suffix = out.suffix.lower()
    if suffix not in _SUFFIXES:
        raise WorkbenchError(f"Cannot write {out}: end its name in .html, .py, .svm or {PROJECT_SUFFIX}.")
    if suffix == PROJECT_SUFFIX and test:
        raise WorkbenchError("A project holds one corpus. Leave out --test, or give both files as CORPUS.")
    check_destination(out, [*paths, *filter(None, [test])] if suffix != PROJECT_SUFFIX else [])
    with showing_progress() as progress:
        corpus = reading.read(paths, progress)
        other = reading.read_test(test, corpus, progress)
        given = Given(tuple(paths), dataclasses.asdict(reading.options), test)
        made = write_up(
            corpus, choices.build(corpus), given, progress, test=other, cv=cv, open_test=open_test
        )
        written = _write(out, made, word, progress)
    print(f"Saved {printable(', '.join(map(str, written)))}.")
    uncounted = () if suffix == PROJECT_SUFFIX else made.uncounted
    print_warnings(dict.fromkeys([*corpus.warnings, *made.record.run.warnings, *uncounted]))


def _write(out: Path, made: WriteUp, word: str, progress: Progress) -> list[Path]:
    match out.suffix.lower():
        case ".py":
            write_text(out, [made.how.script()])
        case ".svm":
            return write_matrix(made.record.run, word or made.record.run.corpus.task_names[0], out, progress)
        case ".wbproject":
            save_project(made.project, out, progress)
        case _:
            from workbench.plots.output import report
            from workbench.plots.output.export import ensure_application

            gathered = report.gather(made.project, made.record, made.how, word, progress)
            ensure_application()
            report.write_report(gathered, [report.picture(*plot) for plot in gathered.plots], out)
    return [out]
