"""Short phrases in the training texts that may be evidence for a class, for the trained network to score."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import regex

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress, checked
from workbench.engine.features.targeted_texts import TargetedText

_MOST_WORDS, _MOST_TEXTS, _MOST_TOKENS, _CHARACTERS_READ = 3, 5000, 40_000, 600
# Where words have no spaces between them, each character stands for one.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\W\p{Han}\p{Hiragana}\p{Katakana}]+(?:['’-]\w+)*")


def _phrases_in(document: TargetedText) -> Iterator[TargetedText]:
    """Runs of words with nothing but a space between them. Where there is a target, those that hold it."""
    text, target = document.text, document.target
    if target:
        start, end = target
        before = [found.span() for found in _WORD.finditer(text, max(start - 60, 0), start)][
            1 - _MOST_WORDS :
        ]
        after = [found.span() for found in _WORD.finditer(text, end, end + 60)][: _MOST_WORDS - 1]
        spans = [*before, target, *after]
    else:
        spans = [found.span() for found in _WORD.finditer(text, 0, _CHARACTERS_READ)]
    for at, (first, _) in enumerate(spans):
        last = first
        for opening, closing in spans[at : at + _MOST_WORDS]:
            if text[last:opening] not in ("", " "):
                break
            last = closing
            if not target:
                yield TargetedText(text[first:last].lower())
            elif first <= start and end <= last:
                yield TargetedText(text[first:last], (start - first, end - first))


def candidates(documents: Array, marks: Array, most: int, progress: Progress) -> list[TargetedText]:
    """For each class, phrases that its documents have far more often than the others do.

    `marks` is documents by classes.
    """
    step = 1 + len(documents) // (_MOST_TOKENS if documents[0].target else _MOST_TEXTS)
    documents, marks = documents[::step], marks[::step]
    everywhere, by_class = Counter[TargetedText](), [Counter[TargetedText]() for _ in marks.T]
    for document, own in checked(zip(documents, marks, strict=True), progress, 32):
        found = list(dict.fromkeys(_phrases_in(document)))
        everywhere.update(found)
        for label in np.flatnonzero(own).tolist():
            by_class[label].update(found)
    chosen: list[TargetedText] = []
    for counts, size in zip(by_class, marks.sum(axis=0).tolist(), strict=True):
        progress.check()
        common = [phrase for phrase, count in counts.items() if count > 1]
        inside, anywhere = (np.array([each[phrase] for phrase in common]) for each in (counts, everywhere))
        ratio = (inside + 1) / (size + 1) * (len(marks) - size + 1) / (anywhere - inside + 1)
        best = np.argsort(-np.log(ratio) * np.log1p(inside), kind="stable")[: max(most // len(by_class), 8)]
        chosen += [common[at] for at in best.tolist()]
    return list(dict.fromkeys(chosen))
