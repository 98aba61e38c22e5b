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
        Weighting(
            "count", "Counts", "A feature's value is the number of times that it occurs in the document.", RAW
        ),
        Weighting(
            "binary",
            "Present or absent",
            "A feature's value is 1 if it occurs in the document at all, and otherwise 0.",
            PRESENCE,
        ),
        Weighting(
            "tfidf",
            "TF-IDF",
            "A feature counts for more if few documents have it, and long and short documents count "
            "equally. The formula is (1 + ln f) × smoothed idf, with each document scaled to length 1.",
            LOGARITHM,
            lambda frequency, documents: np.log((1 + documents) / (1 + frequency)) + 1,
            unit_length=True,
        ),
        Weighting(
            "tfidf-textbook",
            "TF-IDF (textbook)",
            "A simpler TF-IDF, which you can check by hand: f / max f × log2(N / df). Here f is the "
            "feature's count, and df of the N training documents have it.",
            SHARE_OF_MOST,
            lambda frequency, documents: np.log2(documents / frequency),
        ),
    ],
)
