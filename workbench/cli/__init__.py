"""The `workbench` command: the window, or one of the subcommands."""

import atexit
import gc
import os
import sys

from workbench.cli.interrupts import quit_on_ctrl_c

# Each is a module of this package with a function named `command`, imported only when it is wanted.
COMMANDS = (
    "inspect",
    "features",
    "train",
    "predict",
    "ask",
    "weights",
    "plot",
    "ablate",
    "tune",
    "report",
    "simulate",
    "export",
    "mark",
    "install",
)
_YOUNG_OBJECTS = 500_000


def main() -> None:
    quit_on_ctrl_c()
    # A program that Windows starts with no console has no streams, and libraries write to them unasked.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    # Jobs already fill the cores, and BLAS's own threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if arguments and _asks_for_a_subcommand(arguments[0]):
        # Most of a short command is imports, whose objects the collector would sift again and again.
        gc.set_threshold(_YOUNG_OBJECTS)
        atexit.register(gc.freeze)
        from workbench.cli.dispatch import dispatch

        sys.exit(dispatch(arguments))
    from workbench.cli.wildcards import expanded
    from workbench.gui.shell.app import launch

    sys.exit(launch(expanded(arguments), COMMANDS))


def _asks_for_a_subcommand(first: str) -> bool:
    """A flag does, and so does any bare word that names no file."""
    is_word = first.replace("-", "").replace("_", "").isalnum()
    return first in COMMANDS or first.startswith("-") or (is_word and not os.path.lexists(first))
