"""Labels that mark stretches of tokens: BIO, BIOES, BILOU and BMES, with or without a type."""

import re
from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.labels.classes import NONE

OUTSIDE = "O"
# The first and last token's positions, and the type.
Entity = tuple[int, int, str]
# The type of an entity whose tags are a bare B or I.
UNTYPED = "entity"
# Each scheme's letters, as begin, inside, end and single.
_SAME = {"M": "I", "L": "E", "U": "S", "W": "S"}
_TAGS = (
    re.compile(r"(?i)(?P<place>[BIESMLUW])(?:[-_](?P<kind>.*))?"),
    re.compile(r"(?P<kind>.+)[-_](?P<place>[BIESMLUW])"),
)


def _parsed(label: str) -> tuple[str, str] | None:
    """A tag's place in its entity, and the type. None if it is no such tag."""
    if label.upper() == OUTSIDE:
        return OUTSIDE, ""
    if not (found := next(filter(None, (tag.fullmatch(label) for tag in _TAGS)), None)):
        return None
    place = found["place"].upper()
    return _SAME.get(place, place), found["kind"] or UNTYPED


def marks_entities(labels: Sequence[str]) -> bool:
    marked = [label for label in labels if label.upper() != OUTSIDE]
    # Bare letters could be any classes, such as the sizes S, M and L, unless one of them begins an entity.
    bare = all(len(label) == 1 for label in marked) and not {"B", "I"} & set(map(str.upper, marked))
    return not bare and all(map(_parsed, marked))


def role_of(label: str) -> str:
    """What a tag says of its token, as words that follow the token."""
    roles = {OUTSIDE: "is not in a name", "B": "begins a name", "I": "continues a name", "E": "ends a name"}
    return roles.get(found[0], "is a name") if (found := _parsed(label)) else ""


def why_no_entities(labels: Sequence[str]) -> str:
    """For tags that seem meant to mark entities but cannot be read so, the reason. Otherwise ""."""
    strays = [label for label in labels if not _parsed(label)]
    if not strays or not (OUTSIDE in labels or 2 * len(strays) <= len(labels)):
        return ""
    return (
        f"There is no entity F1, because {quoted(strays, most=4)} {'does' if len(strays) == 1 else 'do'} "
        "not say where a name begins. If these tags mark names, rename them like B-person and I-person."
    )


def _parts(labels: Sequence[str]) -> tuple[Array, Array]:
    places, kinds = zip(*(_parsed(label) or (OUTSIDE, "") for label in labels), strict=True)
    return np.array(places), np.array(kinds)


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
