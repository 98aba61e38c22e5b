"""What subcommands print: results on standard output; progress and warnings on standard error."""

import contextlib
import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from workbench.cli.interrupts import on_ctrl_c
from workbench.engine.base.messages import as_flag, worded
from workbench.engine.base.progress import Progress
from workbench.engine.learners.cost import Consent, CostlyJob
from workbench.engine.writing.strict_json import strict

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# The progress bar, while one is on the terminal.
_bars: list[Any] = []


def prepare_streams() -> None:
    """Redirected output is UTF-8, like every file written, where Windows would use a legacy code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors="backslashreplace")


@contextlib.contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal, and nothing elsewhere. Ctrl+C cancels every thread of the work."""
    with contextlib.ExitStack() as stack:
        progress = Progress()
        if sys.stderr.isatty():
            from rich import console
            from rich import progress as bars

            columns = (bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False))
            bar = bars.Progress(
                *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )
            stack.enter_context(bar)
            _bars.append(bar)
            stack.callback(_bars.remove, bar)
            task = bar.add_task("", total=1)
            progress = Progress(lambda message, done: bar.update(task, description=message, completed=done))
        with on_ctrl_c(progress.cancel):
            yield progress


@contextlib.contextmanager
def bar_hidden() -> Iterator[None]:
    """For a question, over which the bar would draw."""
    for bar in _bars:
        bar.stop()
    yield
    for bar in _bars:
        bar.start()


def telling_cost(progress: Progress) -> Consent:
    """A command names its learner, so a costly one goes ahead once its likely cost has been printed."""

    def tell(job: CostlyJob) -> None:
        if download := job.download():
            print(printable(download), file=sys.stderr)
        models = f", {job.models} models" * (job.models > 1)
        print(printable(f"{job.title}{models}: {job.cost(progress).in_words()}"), file=sys.stderr, flush=True)

    return tell


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(with_flags(strict(result)), allow_nan=False))


def with_flags(value: Any) -> Any:
    """The same JSON data, in which each message names its cure's flags."""
    if isinstance(value, dict):
        return {key: with_flags(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(with_flags, value))
    return worded(value, as_flag) if isinstance(value, str) else value


def printable(text: object) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return _CONTROL.sub(" ", worded(text, as_flag))


def print_assumptions(assumptions: Iterable[str]) -> None:
    for assumption in assumptions:
        print(f"Assumed: {printable(assumption)}", file=sys.stderr)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


def print_rows(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Rows in aligned columns."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
