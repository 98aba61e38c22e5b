"""Regular expressions: a few that are built in, and the user's own."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.base.chunks import running_total
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block, Counter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import CHUNK, Source
from workbench.engine.features.text.strings import Strings

# None crosses a line, so many texts can be searched at once. All take linear time.
BUILT_IN = {
    "$dd": r"[$£€¥₹] ?\d[\d,.]*+|(?<![\d,.])\d[\d,.]*+ ?[£€]",
    "CAPS": r"\b\p{Lu}[\p{Lu}\p{M}]*\p{Lu}\p{M}*+\b",
    "digits": r"\d++",
    "long number": r"\d{5,}+",
    "phone": r"(?<![\d+])(?:\+\d|\(\d{2,5}\)|\d)(?:[ .-]?\d){8,13}+(?!\d)|\(\d{3}\) ?\d{3}[ .-]\d{4}\b",
    "URL": r"(?i:https?://|www\.)\S++",
    "email": r"@(?<=\w@)[\w-]++\.[\w.-]++",
    "!!": r"!!++",
}
_PLAIN_NAMES = {
    "$dd": "a sum of money",
    "CAPS": "a word in capitals",
    "digits": "a number",
    "long number": "a long number",
    "phone": "a phone number",
    "URL": "a web address",
    "email": "a mail address",
}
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
def _compiled(expression: str) -> Any:
    import regex

    if _repeats(expression) > _MOST_REPEATS:
        raise ValueError(f"it repeats more than {_MOST_REPEATS:,} times")
    try:
        return regex.compile(expression)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(str(error)) from None


def _own_pattern(line: str) -> tuple[str, Any]:
    name, equals, expression = (part.strip() for part in line.partition("="))
    if not (name and equals and expression):
        raise WorkbenchError(
            f'Write the pattern "{line}" as NAME = EXPRESSION, such as year = (19|20)\\d\\d.'
        )
    try:
        return name, _compiled(expression)
    except ValueError as error:
        raise WorkbenchError(f'The pattern "{name}" is not a usable regular expression: {error}.') from None


@dataclass(frozen=True)
class Patterns(Template):
    name = "patterns"
    title = "Money, numbers…"
    kind = "pattern"
    help = "Sums of money, capitals, numbers, addresses, runs of ! and your own regular expressions."
    example = "pattern:$dd"
    follows_wording = False

    built_in: bool = option(True, "Look for " + ", ".join(BUILT_IN) + ".")
    custom: tuple[str, ...] = option(
        (), r"Your own, one a line, as NAME = EXPRESSION: year = \b(19|20)\d\d\b", label="Your patterns"
    )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        return _PLAIN_NAMES.get(value, value)

    def __post_init__(self) -> None:
        super().__post_init__()
        for line in self.custom:
            _own_pattern(line)

    def _matches(self, source: Source, rows: slice) -> Iterator[tuple[str, Span]]:
        """Names and spans in the documents' texts, joined by line feeds."""
        texts = source.corpus.texts[rows]
        joined = "\n".join(texts)
        for name, expression in BUILT_IN.items() if self.built_in else ():
            source.progress.check()
            for match in _compiled(expression).finditer(joined, concurrent=len(joined) > CHUNK):
                yield name, match.span()
        for name, pattern in map(_own_pattern, self.custom):
            offset = 0
            for row, text in enumerate(texts, rows.start):
                source.progress.check()
                limit = _SECONDS + _SECONDS_A_CHARACTER * len(text)
                try:
                    spans = [match.span() for match in pattern.finditer(text, concurrent=True, timeout=limit)]
                except (TimeoutError, MemoryError):
                    raise WorkbenchError(
                        f'The pattern "{name}" took too long on document {source.corpus.ids[row]}. '
                        "Simplify it: a repeat inside a repeat, such as (a+)+, is the usual cause."
                    ) from None
                yield from ((name, (offset + start, offset + end)) for start, end in spans if start < end)
                offset += len(text) + 1

    def blocks(self, source: Source) -> list[Block]:
        counter = Counter(self.prefix)
        for rows in source.chunks(f"Finding features: {self.name}", CHUNK // 4):
            matches = list(self._matches(source, rows))
            starts = np.array([start for _, (start, _) in matches], dtype=np.int64)
            order = np.argsort(starts, kind="stable")
            bounds = starts[order].searchsorted(running_total(source.lengths[rows] + 1))
            counter.add(Strings.of([name for name, _ in matches])[order], bounds)
        return [counter.block()]

    def mentions(self, source: Source) -> Iterator[tuple[str, Span]]:
        return ((f"{self.prefix}:{name}", span) for name, span in self._matches(source, slice(0, 1)))
