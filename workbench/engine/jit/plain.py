"""What `simd` does, in ordinary numba: slower, and right on any release. Kernels get it by `primitive`."""

from typing import Any

import numba
import numpy as np

from workbench.engine.base.arrays import Array

# Sums are taken in the order written, as in `simd`.
_compiled = numba.njit(fastmath={"contract"}, error_model="numpy")


@_compiled
def score_row(X: Any, row: int, table: Array, scores: Array) -> None:
    starts, columns, values = X
    for label in range(table.shape[1]):
        scores[label] = table[-1, label]
    for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        value, column = values[at], np.uint64(columns[at])
        for label in range(table.shape[1]):
            scores[label] += value * table[column, label]


@_compiled
def update_row(X: Any, row: int, table: Array, step: Array, bias: float) -> None:
    starts, columns, values = X
    for label in range(table.shape[1]):
        table[-1, label] += np.float32(bias) * step[label]
    for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        value, column = values[at], np.uint64(columns[at])
        for label in range(table.shape[1]):
            table[column, label] += value * step[label]


@_compiled
def fetch_ahead(columns: Array, at: int, table: Array) -> None:
    """A prefetch is only a hint, and numba has no word for it."""


@_compiled
def prefetch(array: Array, offset: int) -> None:
    """As `fetch_ahead`."""
