"""Ranking features by some number, and saying them as a reader would."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.features.text.subjects import spelt_words
from workbench.engine.features.token_sequences import UNKNOWN
from workbench.engine.model.classifier import Classifier
from workbench.engine.model.top_weights import largest

_COMMON_WORDS = 20_000
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 3000, 1000
# For each feature wanted, how many are looked through, since some will repeat others.
_CANDIDATES = 30


@dataclass(frozen=True)
class Weight:
    feature: str
    value: float
    # The training documents that have the feature.
    documents: int
    # False for a group, such as an embedding, whose value is the length of its weights.
    single: bool = True
    # The feature in plain words, and its template's name.
    words: str = ""
    template: str = ""
    # Whether it says more than a filler word or a piece of a word does.
    telling: bool = False
    # Smaller weights for the same words, which this one stands for.
    repeats: tuple["Weight", ...] = ()


@dataclass
class _Group:
    """Features that say the same thing, the largest first."""

    subject: str
    # A run of letters, with a space where the word ends, if the first feature is one.
    piece: str
    spelt: str
    weights: list[Weight] = field(default_factory=list)

    def says(self, other: "_Group") -> bool:
        if not (self.piece or other.piece):
            return (self.subject or self.spelt) == (other.subject or other.spelt)
        ours, theirs = (each.piece or f" {each.spelt} " for each in (self, other))
        # A piece repeats a word that holds it, or the word's stem. A single letter is in too many words.
        if other.piece and len(theirs.strip()) > 1 and theirs in ours:
            return True
        if other.piece and len(self.subject) > 2 and self.subject in theirs:
            return True
        # A short piece, such as "ing", cannot stand for a whole word.
        return ours.strip() in theirs and len(ours.strip()) > 0.6 * len(theirs.strip())


class Ranker:
    """`texts` are training texts, from which words are taken when the model has no bag of them."""

    def __init__(self, model: Classifier, texts: Iterable[str] = ()) -> None:
        self._model, self._space, self._texts = model, model.space, texts
        self._words = cache(self._common_words)

    def _common_words(self) -> list[str]:
        if words := self._space.common_words(_COMMON_WORDS):
            return words
        sample = (text[:_SAMPLED_CHARACTERS].lower() for text in islice(self._texts, _SAMPLED_TEXTS))
        counts = Counter(word for text in sample for word in re.findall(r"\w+", text))
        return [word for word, _ in counts.most_common(_COMMON_WORDS)]

    def strongest(
        self, values: Array, columns: Array, count: int, *, against: bool = False, merged: bool = False
    ) -> list[Weight]:
        """Those of `columns` with the largest `values` of one sign. `merged` shows each word only once."""
        space, sign, values = self._space, -1 if against else 1, values[columns]
        single, found = sign * values > 0, []
        for name, span in space.groups.items():
            inside = (columns >= span.start) & (columns < span.stop)
            single &= ~inside
            if inside.any() and not against:
                length, texts = float(np.linalg.norm(values[inside])), self._model.documents
                found.append(Weight(name, length, texts, False, "the meaning as a whole", name))
        at = np.flatnonzero(single)
        # Of infinite weights, the commonest come first.
        keys = np.where(np.isinf(values[at]), 1e9 + space.document_frequency[columns[at]], sign * values[at])
        at = at[largest(keys, count * _CANDIDATES if merged else count)]
        best, groups = columns[at], list[_Group]()
        for column, name, value, (template, own) in zip(
            best, space.names(best), values[at].tolist(), space.readings(best), strict=True
        ):
            about = _Group(template.subject(own), template.piece(own), spelt_words(own))
            same = next((group for group in groups if group.says(about)), None) if merged else None
            if same is None and len(groups) == count:
                break
            words, texts = template.in_words(own, self._words), int(space.document_frequency[column])
            telling = bool(about.subject) and own != UNKNOWN
            (same or about).weights.append(Weight(name, value, texts, True, words, template.name, telling))
            groups += [] if same else [about]
        found += [replace(group.weights[0], repeats=tuple(group.weights[1:])) for group in groups]
        return sorted(found, key=lambda weight: -sign * weight.value)[:count]

    def phrases(self, label: str, count: int) -> list[Weight]:
        """Where words count together."""
        found, space = [], self._space
        for columns, value in self._model.parameters.phrases(self._model.classes.index(label)):
            words = ["" if word == UNKNOWN else word for _, word in space.readings(columns)]
            phrase = " ".join(word or ("‹rare›" if at else "‹start›") for at, word in enumerate(words))
            found.append(Weight(phrase, value, 0, False, phrase, "phrase"))
        return sorted(found[:count], key=lambda weight: -weight.value)
