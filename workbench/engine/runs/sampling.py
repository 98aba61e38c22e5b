"""Stratified samples, which hold each class in the same proportion as the whole."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.runs.run import Run


def stratified_order(y: Array, seed: int | Sequence[int]) -> Array:
    """A shuffle whose every prefix has the classes in proportion, once it has one of each."""
    random = np.random.default_rng(seed)
    keys = np.empty(len(y))
    for label in np.unique(y):
        members = random.permutation(np.flatnonzero(y == label))
        keys[members] = (np.arange(len(members)) + random.random()) / len(members)
        keys[members[0]] -= 1
    return np.argsort(keys, kind="stable")


def stratified_sample(run: Run, rows: Rows, most: int) -> Rows:
    """At most so many of the rows, but never without one of each class."""
    y = run.corpus.y[rows]
    return np.sort(rows[stratified_order(y, run.recipe.seed)[: max(most, len(np.unique(y)))]])
