"""The exceptions that the engine raises on purpose."""

from importlib.util import find_spec


class WorkbenchError(ValueError):
    """Something that the user can put right. The message gives the place, the cause and the cure."""


class NegativeValues(WorkbenchError):
    """A learner that takes only counts was given a value below zero."""


class Cancelled(Exception):
    """Raised inside slow work whose `Progress` was cancelled."""


def missing_extra(extra: str, *modules: str) -> str | None:
    """Say how to install an optional extra, or return None when all its modules are there."""
    absent = [module for module in modules if find_spec(module) is None]
    if not absent:
        return None
    return f'needs {", ".join(absent)}: run pip install ".[{extra}]" in the Workbench folder'
