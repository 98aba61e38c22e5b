"""The names that a tagger found in raw texts, as spans with character offsets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.engine.corpus.entities import entities, marks_entities
from workbench.engine.model.predictions import Predictions


def span_column(found: Predictions) -> dict[str, list[Any]]:
    """A column for JSON Lines, as Prodigy and spaCy read it. There is none unless names were tagged."""
    tokens, classes = found.tokens, found.model.classes
    if tokens is None or not marks_entities(classes):
        return {}
    return {
        "spans": [_spans(text, own, classes) for text, own in zip(found.corpus.texts, tokens, strict=True)]
    }


def _spans(text: str, tokens: list[tuple[str, str]], classes: Sequence[str]) -> list[dict[str, Any]]:
    """`end` is the offset after a span's last character."""
    starts, ends = [], [0]
    for word, _ in tokens:
        # A token is not found only if a mark such as [[ stood inside it.
        starts.append(max(text.find(word, ends[-1]), ends[-1]))
        ends.append(starts[-1] + len(word))
    tags = np.array([classes.index(tag) for _, tag in tokens], dtype=np.intp)
    found = sorted(entities(tags, classes, np.zeros(len(tokens)))) if tokens else []
    places = ((starts[first], ends[last + 1], kind) for first, last, kind in found)
    return [
        {"start": start, "end": end, "label": kind, "text": text[start:end]} for start, end, kind in places
    ]
