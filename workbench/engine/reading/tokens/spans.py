"""Cutting a text into tokens, and giving them the tags of its labelled spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from workbench.engine.corpus.elisions import ELIDED
from workbench.engine.corpus.entities import OUTSIDE
from workbench.engine.corpus.marks import Span

_UNSPACED = r"[\p{L}&&[\p{Han}\p{Hira}\p{Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Mymr}ー]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_MARKS = r"[\p{M}\u200c\u200d\u00ad\p{Emoji_Modifier}]"
# As the features' tokeniser cuts a new text, so that a tagger learns from the tokens that it will meet.
_TOKEN = rf"""
    (?i:{"|".join(ELIDED.split())})['’](?=(?i:[aehiouy])|[À-œ])
    | {_LETTER}(?:{_LETTER}|{_MARKS}|['’](?={_LETTER})(?!\p{{N}})|_(?={_LETTER})
        |(?<=\p{{N}})[.,](?=\p{{N}}))*+
    | (?={_UNSPACED}|\p{{Emoji_Presentation}})\X
    | ([^\p{{Z}}\p{{Cc}}\p{{Cf}}\p{{M}}])(?:\1|{_MARKS})*+
"""
CUTS, OVERLAPS, MISPLACED = "cuts", "overlaps", "misplaced"


class LabelledSpan(NamedTuple):
    start: int
    end: int
    label: str
    # The words that it covers, if the file gives them.
    words: str = ""


@cache
def _token_pattern() -> Any:
    import regex

    return regex.compile(_TOKEN, regex.VERBOSE | regex.VERSION1)


def cut_tokens(text: str) -> list[Span]:
    return [token.span() for token in _token_pattern().finditer(text)]


def _placed(span: LabelledSpan, text: str) -> Span | None:
    """Some tools count an emoji as two characters, or CR LF as one. Then the span's own words are sought."""
    start, end, _, words = span
    if words and text[start:end] != words:
        places = (text.rfind(words, 0, start + len(words)), text.find(words, start))
        found = min((at for at in places if at >= 0), key=lambda at: abs(at - start), default=None)
        start, end = (start, end) if found is None else (found, found + len(words))
    return (start, end) if start < end <= len(text) else None


def tagged(
    text: str, spans: list[LabelledSpan], report: Callable[[str], None]
) -> tuple[list[str], list[str]]:
    """A text's tokens and their BIO tags. `report` is told of each span that cannot be kept as it is."""
    tokens = cut_tokens(text)
    starts, ends, tags = [start for start, _ in tokens], [end for _, end in tokens], [OUTSIDE] * len(tokens)
    for span in sorted(dict.fromkeys(spans), key=lambda span: (span.start - span.end, span.start)):
        start, end = _placed(span, text) or (0, 0)
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if first >= stop:
            report(MISPLACED)
        elif set(tags[first:stop]) != {OUTSIDE}:
            report(OVERLAPS)
        else:
            if starts[first] < start or ends[stop - 1] > end:
                report(CUTS)
            tags[first:stop] = [f"B-{span.label}", *[f"I-{span.label}"] * (stop - first - 1)]
    return [text[start:end] for start, end in tokens], tags
