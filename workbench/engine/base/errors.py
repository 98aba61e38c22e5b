"""The exceptions that the engine raises on purpose."""

from importlib.util import find_spec

from workbench.engine.base.commands import command_line, own_command
from workbench.engine.base.extras import EXTRAS
from workbench.engine.base.messages import EXTRA, Mention, Message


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


def cannot_open(path: object, error: OSError) -> WorkbenchError:
    """For a file that the user named."""
    return WorkbenchError(f"Cannot open {path}: {(error.strerror or str(error)).lower()}. Check the path.")


def missing_extra(extra: str, *modules: str) -> Message | None:
    """Words that follow a feature's name and say how to install its extra, or None if `modules` are there.

    Join them to other words with `+`, never in an f-string. The window can then offer to install the extra.
    """
    if all(find_spec(module) for module in modules):
        return None
    install = Mention(EXTRA, extra, command_line([*own_command(), "install"]))
    return Message(f'needs the extra "{extra}":', "{install} to get it", install=install)


def extra_in(problem: object) -> str:
    """The extra that would cure a message or an error, or ""."""
    text = problem if isinstance(problem, str) else str(problem)
    parts = text.cure if isinstance(text, Message) else ()
    named = (part.value for part in parts if isinstance(part, Mention) and part.option == EXTRA)
    return next((extra for extra in named if extra in EXTRAS), "")
