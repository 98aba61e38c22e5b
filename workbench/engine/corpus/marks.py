"""Targets marked in typed text, as [[word]] or <head>word</head>."""

import re
from collections.abc import Sequence
from itertools import islice

Span = tuple[int, int]

MARK = re.compile(r"\[\[([^\[\]\n]{1,100})\]\]|<head>([^<>\n]{1,100})</head>")


def unmark(text: str) -> tuple[str, Span | None]:
    """The text without its marks, and the span of the first marked word in it."""
    # A lone character is much the quickest thing to look for.
    likely = ("[" in text and "[[" in text) or ("/" in text and "<" in text and "</head>" in text)
    first = MARK.search(text) if likely else None
    word = first and (first[1] or first[2])
    if not first or not word or word.isspace():
        return text, None
    start = first.start() + len(word) - len(word.lstrip())
    return MARK.sub(lambda found: found[1] or found[2], text), (start, start + len(word.strip()))


def mark(text: str, target: Span | None) -> str:
    if target is None:
        return text
    start, end = target
    return f"{text[:start]}[[{text[start:end]}]]{text[end:]}"


def mostly_marked(texts: Sequence[str]) -> bool:
    """A stray [[link]] among many texts is part of its text."""
    bare = (text for text in texts if unmark(text)[1] is None)
    return bool(texts) and next(islice(bare, len(texts) // 2, None), None) is None
