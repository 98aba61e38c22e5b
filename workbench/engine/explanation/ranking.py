"""Ranking features by some number, and saying them as a reader would."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.features.token_sequences import UNKNOWN
from workbench.engine.model.classifier import Classifier
from workbench.engine.model.top_weights import largest

_COMMON_WORDS = 20_000
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 3000, 1000
# For each feature wanted, how many are looked through for ones that a reader can name.
_CANDIDATES = 60
_REPEATS, _RARE = "repeats of a word", "features of a single text"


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


class Ranker:
    """`texts` are training texts, from which words are taken when the model has no bag of them."""

    def __init__(self, model: Classifier, texts: Iterable[str] = ()) -> None:
        self._model, self._space, self._texts = model, model.space, texts
        self._words = cache(self._common_words)
        # The kinds of feature that were passed over for being hard to name.
        self.left_out: Counter[str] = Counter()

    def _common_words(self) -> list[str]:
        if words := self._space.common_words(_COMMON_WORDS):
            return words
        sample = (text[:_SAMPLED_CHARACTERS].lower() for text in islice(self._texts, _SAMPLED_TEXTS))
        counts = Counter(word for text in sample for word in re.findall(r"\w+", text))
        return [word for word, _ in counts.most_common(_COMMON_WORDS)]

    def strongest(
        self, values: Array, columns: Array, count: int, *, against: bool = False, readable: bool = False
    ) -> list[Weight]:
        """Those of `columns` with the largest `values` of one sign. `readable` passes over the nameless."""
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
        at = at[largest(keys, count * _CANDIDATES if readable else count)]
        at = at[(readable and self._nameable(columns[at], count)) or slice(count)]
        best = columns[at]
        for column, name, value, (template, own) in zip(
            best, space.names(best), values[at].tolist(), space.readings(best), strict=True
        ):
            words, texts = template.in_words(own, self._words), int(space.document_frequency[column])
            found.append(Weight(name, value, texts, True, words, template.name))
        return sorted(found, key=lambda weight: -sign * weight.value)[:count]

    def phrases(self, label: str, count: int) -> list[Weight]:
        """Where words count together."""
        found, space = [], self._space
        for columns, value in self._model.parameters.phrases(self._model.classes.index(label)):
            words = ["" if word == UNKNOWN else word for _, word in space.readings(columns)]
            phrase = " ".join(word or ("‹rare›" if at else "‹start›") for at, word in enumerate(words))
            found.append(Weight(phrase, value, 0, False, phrase, "phrase"))
        return sorted(found[:count], key=lambda weight: -weight.value)

    def _nameable(self, columns: Array, count: int) -> list[int]:
        """The places of the first few that tell a reader something new."""
        frequency, skipped = self._space.document_frequency[columns], Counter[str]()
        kept: dict[str, int] = {}
        # In a worked example most words occur once.
        fewest = 2 if self._model.documents >= 50 else 1
        for at, (template, value) in enumerate(self._space.readings(columns)):
            if value == UNKNOWN or not (subject := template.subject(value)):
                skipped[template.nameless] += 1
            elif subject in kept or frequency[at] < fewest:
                skipped[_REPEATS if subject in kept else _RARE] += 1
            else:
                kept[subject] = at
                self.left_out += skipped
                skipped.clear()
                if len(kept) == count:
                    break
        return list(kept.values())
