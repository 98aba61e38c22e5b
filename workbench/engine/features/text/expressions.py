"""Users' regular expressions, which may neither hang nor fill the memory."""

import functools
import re
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.marks import Span

# A pattern may take this many seconds on a document, and a little more for each character.
_SECONDS, _SECONDS_A_CHARACTER = 0.4, 2e-6
# The regex module writes out counted repeats as it compiles, and has no time limit there.
_MOST_REPEATS = 10_000
_STRUCTURE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)|[()]", re.DOTALL)


def _repeats(expression: str) -> int:
    """An upper bound on the size of an expression with its counted repeats written out."""
    sizes, last = [0], 1
    for piece in _STRUCTURE.finditer(expression):
        if piece[0] == "(":
            sizes.append(0)
        elif piece[0] == ")" and len(sizes) > 1:
            last = max(sizes.pop(), 1)
            sizes[-1] += last
        elif piece[1]:
            grouped = expression[: piece.start()].rstrip().endswith((")", "}"))
            last = (last if grouped else 1) * max(int(piece[1][:9]), 1)
            sizes[-1] += last
    return sum(sizes)


@functools.lru_cache(maxsize=256)
def compiled(expression: str, name: str = "") -> Any:
    import regex

    try:
        if _repeats(expression) > _MOST_REPEATS:
            raise regex.error(f"it repeats more than {_MOST_REPEATS:,} times")
        return regex.compile(expression)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise WorkbenchError(
            f'The pattern "{name or expression}" is not a usable regular expression: {error}.'
        ) from None


def spans_matching(pattern: Any, text: str, name: str, document: str) -> list[Span]:
    """The matches that are not empty."""
    limit = _SECONDS + _SECONDS_A_CHARACTER * len(text)
    try:
        spans = [match.span() for match in pattern.finditer(text, concurrent=True, timeout=limit)]
    except (TimeoutError, MemoryError):
        raise WorkbenchError(
            f'The pattern "{name}" took too long on document {document}. '
            "Simplify it: a repeat inside a repeat, such as (a+)+, is the usual cause."
        ) from None
    return [(start, end) for start, end in spans if start < end]
