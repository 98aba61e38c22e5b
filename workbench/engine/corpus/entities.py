"""Labels that mark stretches of tokens: BIO, BIOES and BILOU."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.corpus.labels.classes import NONE

OUTSIDE = "O"
# The first and last token's positions, and the type.
Entity = tuple[int, int, str]
_SAME = {"L": "E", "U": "S"}


def marks_entities(labels: Sequence[str]) -> bool:
    marked = [label for label in labels if label != OUTSIDE]
    return bool(marked) and all(label[:1] in "BIESLU" and label[1:2] == "-" for label in marked)


def _parts(labels: Sequence[str]) -> tuple[Array, Array]:
    return np.array([_SAME.get(label[0], label[0]) for label in labels]), np.array(
        [label[2:] for label in labels]
    )


def entities(class_ids: Array, classes: Sequence[str], sentences: Array) -> set[Entity]:
    """As the CoNLL scorer reads them, so a stray I- begins one. A class id of -1 is outside."""
    prefix, kind = (each[class_ids] for each in _parts([*classes, OUTSIDE]))
    continues = np.isin(prefix[1:], ("I", "E")) & np.isin(prefix[:-1], ("B", "I"))
    continues &= (kind[1:] == kind[:-1]) & (sentences[1:] == sentences[:-1])
    inside = prefix != OUTSIDE
    firsts, lasts = (
        np.flatnonzero(inside & ~joined) for joined in (np.r_[False, continues], np.r_[continues, False])
    )
    return set(zip(firsts.tolist(), lasts.tolist(), kind[firsts].tolist(), strict=True))


def possible_pairs(classes: Sequence[str]) -> Array:
    """Which label may follow which. The last row is a sentence's start, and the last column its end."""
    if not marks_entities(classes):
        return np.ones((len(classes) + 1,) * 2, bool)
    prefix, kind = _parts([*classes, OUTSIDE])
    inner, unfinished = np.isin(prefix, ("I", "E")), np.isin(prefix, ("B", "I"))
    continued = unfinished[:, None] & (kind[:, None] == kind)
    # Where ends are marked, what has begun must be ended.
    return np.where(inner, continued, ~(unfinished[:, None] & np.isin(prefix, ("E", "S")).any()))


def bracketed(words: Sequence[str], labels: Sequence[str]) -> str:
    """Such as "[PER Ada Lovelace] wrote", or where labels mark no stretches "Ada/PROPN wrote/VERB"."""
    classes = sorted({*labels, "B-"})
    if not marks_entities(classes):
        return " ".join(map("/".join, zip(words, labels, strict=True)))
    shown = list(words)
    for first, last, kind in entities(np.searchsorted(classes, labels), classes, np.zeros(len(words))):
        shown[first] = f"[{kind} {shown[first]}"
        shown[last] += "]"
    return " ".join(shown)


def tags_in_words(pairs: Sequence[tuple[str, str]], classes: Sequence[str]) -> str:
    """From a sentence's words and tags, its names as "PER: Ada; LOC: Rome", or else all its tags."""
    words, tags = [word for word, _ in pairs], [tag for _, tag in pairs]
    if not (pairs and marks_entities(classes)):
        return " ".join(tags)
    found = sorted(entities(np.array(list(map(classes.index, tags))), classes, np.zeros(len(tags), np.intp)))
    return "; ".join(f"{kind}: {' '.join(words[first : last + 1])}" for first, last, kind in found) or NONE
