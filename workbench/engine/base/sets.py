"""Sets of integers, such as rows, as sorted arrays.

Since release 2.3, numpy's own functions for these use a hash table. For 200,000 different numbers that takes
a quarter of a second, during which the window cannot answer. Sorting takes a few milliseconds.
"""

import numpy as np
from numpy.typing import ArrayLike

from workbench.engine.base.arrays import Array


def distinct(values: ArrayLike) -> Array:
    ordered = np.sort(values, axis=None)
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def union(some: ArrayLike, others: ArrayLike) -> Array:
    return distinct(np.concatenate([some, others], axis=None))


def intersection(some: ArrayLike, others: ArrayLike) -> Array:
    return np.intersect1d(distinct(some), distinct(others), assume_unique=True)


def difference(some: ArrayLike, others: ArrayLike) -> Array:
    return np.setdiff1d(distinct(some), distinct(others), assume_unique=True)
