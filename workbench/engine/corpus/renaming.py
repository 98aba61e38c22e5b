"""Counting a corpus's labels, and giving them other names."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import spelling_key


def renamed(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    """With new names for some labels. A label renamed to "" is removed."""
    if all(old == new for old, new in names.items()):
        return corpus
    new_answers = {
        answers: tuple(dict.fromkeys(filter(None, (names.get(label, label) for label in answers))))
        for answers in {*corpus.labels, *(corpus.blind or ()), *(corpus.asked or ())}
    }
    blind = corpus.blind and [new_answers[answers] for answers in corpus.blind]
    asked = corpus.asked and [new_answers[answers] for answers in corpus.asked]
    labels = [new_answers[answers] for answers in corpus.labels]
    return replace(corpus, labels=labels, blind=blind, asked=asked)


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
