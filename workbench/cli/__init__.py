"""The `workbench` command: the window, or one of the subcommands."""

import sys

# Each is a module of this package with a function named `command`, imported only when it is wanted.
COMMANDS = ("inspect", "features", "train", "predict", "weights", "plot", "tune", "report")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        from workbench.cli.dispatch import dispatch

        sys.exit(dispatch(arguments))
    from workbench.gui.shell.app import launch

    sys.exit(launch(arguments, COMMANDS))
