"""How counts become a row's values. Numbers and embeddings are standardised instead."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.registry import Registry

# What is made of a count f: f, 1, 1 + ln f, or f / max f.
RAW, PRESENCE, LOGARITHM, SHARE_OF_MOST = range(4)


@dataclass(frozen=True)
class Weighting:
    name: str
    title: str
    help: str
    frequency: int
    # A factor for each feature, from its document frequency and the number of training documents.
    rarity: Callable[[Array, int], Array] = lambda frequency, _: np.ones(len(frequency))
    unit_length: bool = False


WEIGHTINGS: Registry[Weighting] = Registry(
    "weighting",
    [
        Weighting("count", "Counts", "How often the feature occurs in the document.", RAW),
        Weighting("binary", "Present or absent", "1 if the feature occurs in the document at all.", PRESENCE),
        Weighting(
            "tfidf",
            "TF-IDF",
            "Rare features count for more: (1 + ln f) × smoothed idf, with each document scaled to length 1.",
            LOGARITHM,
            lambda frequency, documents: np.log((1 + documents) / (1 + frequency)) + 1,
            unit_length=True,
        ),
        Weighting(
            "tfidf-textbook",
            "TF-IDF (textbook)",
            "The formula to check by hand: f / max f × log2(N / df).",
            SHARE_OF_MOST,
            lambda frequency, documents: np.log2(documents / frequency),
        ),
    ],
)
