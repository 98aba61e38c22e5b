"""Regular expressions: a few that are built in, and the user's own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.base.chunks import running_total
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.corpus.marks import Span
from workbench.engine.features.blocks import Block, FeatureCounter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.expressions import compiled, spans_matching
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


def own_pattern(line: str) -> tuple[str, Any]:
    name, equals, expression = (part.strip() for part in line.partition("="))
    if not (name and equals and expression):
        raise WorkbenchError(
            f'Write the pattern "{line}" as NAME = EXPRESSION, such as year = (19|20)\\d\\d.'
        )
    return name, compiled(expression, name)


@dataclass(frozen=True)
class Patterns(Template):
    name = "patterns"
    title = "Numbers and links"
    kind = "pattern"
    help = (
        "Finds sums of money, words in capitals, numbers, addresses and repeated exclamation marks. You "
        "can add patterns of your own."
    )
    example = "pattern:$dd"
    only_counts = True
    follows_wording = False

    built_in: bool = option(
        True,
        "Look for the built-in patterns: sums of money, words in capitals, numbers, phone numbers, "
        "web and mail addresses, and repeated exclamation marks. Switch it off to use only your own.",
    )
    custom: tuple[str, ...] = option(
        (),
        "Your own regular expressions, one on each line, as NAME = EXPRESSION. Example: year = "
        "\\b(19|20)\\d\\d\\b",
        label="Your patterns",
    )

    def in_words(self, value: str, words: Callable[[], Sequence[str]]) -> str:
        return _PLAIN_NAMES.get(value, value)

    def __post_init__(self) -> None:
        super().__post_init__()
        for line in self.custom:
            own_pattern(line)

    def _matches(self, source: Source, rows: slice) -> Iterator[tuple[str, Span]]:
        """Names and spans in the documents' texts, joined by line feeds."""
        texts = source.corpus.texts[rows]
        joined = "\n".join(texts)
        for name, expression in BUILT_IN.items() if self.built_in else ():
            source.progress.check()
            for match in compiled(expression).finditer(joined, concurrent=len(joined) > CHUNK):
                yield name, match.span()
        for name, pattern in map(own_pattern, self.custom):
            offset = 0
            for row, text in enumerate(texts, rows.start):
                source.progress.check()
                spans = spans_matching(pattern, text, name, source.corpus.ids[row])
                yield from ((name, (offset + start, offset + end)) for start, end in spans)
                offset += len(text) + 1

    def blocks(self, source: Source) -> list[Block]:
        counter = FeatureCounter(self.prefix)
        for rows in source.chunks(f"Finding features: {self.name}", CHUNK // 4):
            matches = list(self._matches(source, rows))
            starts = np.array([start for _, (start, _) in matches], dtype=np.int64)
            order = np.argsort(starts, kind="stable")
            bounds = starts[order].searchsorted(running_total(source.lengths[rows] + 1))
            counter.add(Strings.of([name for name, _ in matches])[order], bounds)
        return [counter.block()]

    def mentions(self, source: Source) -> Iterator[tuple[str, Span]]:
        return ((f"{self.prefix}:{name}", span) for name, span in self._matches(source, slice(0, 1)))
