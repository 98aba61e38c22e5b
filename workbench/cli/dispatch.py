"""Running a subcommand, and turning a user's error into one message and exit status 2."""

import difflib
import importlib
import re
import sys
from typing import Annotated

import typer

from workbench.cli import COMMANDS
from workbench.cli.interrupts import INTERRUPTED, unwinding_on_ctrl_c
from workbench.cli.output import prepare_streams
from workbench.engine.base.crash_log import apology, log_exception
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.messages import as_flag, worded
from workbench.engine.base.version import __version__

# The commands that may ask a server for the learner `prompt`, if the user agrees. The others never do.
_MAY_SEND = ("train", "predict", "plot", "report")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"workbench {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Experiments in text classification and word-sense disambiguation.

    `workbench [PATH...]` opens the window, on a corpus, project or model if one is given.
    """


def _with_header_values(arguments: list[str]) -> list[str]:
    """Let --header stand alone, which typer cannot declare of an option that also takes a value."""
    valued = re.compile(r"-?\d+|yes|no|none|true|false|auto", re.IGNORECASE)
    return [
        "--header=yes" if this == "--header" and not valued.fullmatch(following) else this
        for this, following in zip(arguments, [*arguments[1:], ""], strict=True)
    ]


def _unknown(word: str) -> WorkbenchError:
    close = difflib.get_close_matches(word.lower(), COMMANDS, n=1)
    cure = f'Did you mean "{close[0]}"?' if close else f"The subcommands are {', '.join(COMMANDS)}."
    return WorkbenchError(f'There is no subcommand or file named "{word}". {cure} See workbench --help.')


def _application(first: str) -> typer.Typer:
    if first not in COMMANDS and not first.startswith("-"):
        raise _unknown(first)
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top)
    for name in [first] if first in COMMANDS else () if first == "--version" else COMMANDS:
        command = importlib.import_module(f"workbench.cli.{name}").command
        if name in _MAY_SEND:
            from workbench.cli.consent import with_consent

            command = with_consent(command)
        app.command(name)(command)
    return app


def dispatch(arguments: list[str]) -> int:
    prepare_streams()
    try:
        app = _application(arguments[0])
        with unwinding_on_ctrl_c():
            app(_with_header_values(arguments), prog_name="workbench")
    except WorkbenchError as error:
        print(f"workbench: {worded(error, as_flag)}", file=sys.stderr)
        return 2
    except MemoryError:
        print("workbench: Out of memory. Use fewer templates or fewer documents.", file=sys.stderr)
        return 2
    except (Cancelled, KeyboardInterrupt):
        return INTERRUPTED
    except SystemExit as end:
        return int(end.code or 0)
    except Exception as error:
        details, log = log_exception(error)
        print(f"workbench: {apology(error, log)}" + ("" if log else f"\n{details}"), file=sys.stderr)
        return 1
    return 0
