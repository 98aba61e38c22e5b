"""Drawing in short steps. Only the GUI thread may draw, and the window must answer between the steps."""

from collections.abc import Generator
from typing import Protocol, TypeVar

Result = TypeVar("Result")
# A generator that yields after each few milliseconds of work, and then returns its result.
Steps = Generator[None, None, Result]


class Draw(Protocol):
    """Takes all the steps on the GUI thread, and gives their result."""

    def __call__(self, steps: Steps[Result], /) -> Result: ...


def at_once(steps: Steps[Result]) -> Result:
    """The `Draw` for code that is on the GUI thread already, such as a command."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value
