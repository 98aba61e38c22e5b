"""The exceptions that the engine raises on purpose."""

from importlib.util import find_spec

from workbench.engine.base.messages import Message


class WorkbenchError(ValueError):
    """Something that the user can put right. The message gives the place, the cause and the cure.

    Args:
        cause: What is wrong, as a sentence.
        cure: What to do, when an option is the cure: a `Message` pattern such as "{give encoding}".
        place: The file, and the line or row.
        values: What the cure's other braces stand for.

    >>> try:
    ...     workbench.read("sample:spam", delimiter="two words")
    ... except workbench.WorkbenchError as error:
    ...     print(error)
    delimiter= takes one character, or tab, comma, semicolon, pipe or space.
    """

    # Given to the message of every error of this class.
    code = ""

    def __init__(self, cause: object = "", cure: str = "", *, place: str = "", **values: object) -> None:
        super().__init__(
            Message(str(cause), cure, place=place, code=self.code, **values) if cure or place else cause
        )

    def __str__(self) -> str:
        # The message itself and no copy, so that `str(error)` can still be worded.
        message = self.args[0] if self.args else ""
        return message if isinstance(message, str) else str(message)


class NoFeatures(WorkbenchError):
    """The templates gave the training documents nothing to learn from."""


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
