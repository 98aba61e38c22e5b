"""Spelling, counting and renaming labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from workbench.engine.corpus.corpus import Corpus

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?(?:e\+00)?")


def tidy(label: str) -> str:
    return unicodedata.normalize("NFC", label.translate(_INVISIBLE).strip())


def spelling_key(label: str) -> str:
    """The same for labels that differ only in case, spaces or a final stop, or as 1 and 1.0."""
    key = " ".join(unicodedata.normalize("NFKC", tidy(label)).casefold().split())
    if key.endswith(".") and key[-4:-1].isalpha() and len(key) > 3:
        key = key[:-1]
    number = _WHOLE_NUMBER.fullmatch(key)
    return number[1] if number else key


def renamed(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    """With new names for some labels. A label renamed to "" is removed."""
    if all(old == new for old, new in names.items()):
        return corpus
    new_answers = {
        answers: tuple(dict.fromkeys(filter(None, (names.get(label, label) for label in answers))))
        for answers in set(corpus.labels)
    }
    return replace(corpus, labels=[new_answers[answers] for answers in corpus.labels])


def label_counts(corpus: Corpus) -> Counter[str]:
    """How often each label is one of a document's answers."""
    counts: Counter[str] = Counter()
    for answers, count in Counter(corpus.labels).items():
        for label in answers:
            counts[label] += count
    return counts


def spelt_like(corpus: Corpus, classes: Iterable[str]) -> Corpus:
    known = set(classes)
    spelling = {spelling_key(label): label for label in sorted(known)}
    strange = set(label_counts(corpus)) - known
    return renamed(corpus, {label: spelling.get(spelling_key(label), label) for label in strange})
