"""Max-pooling over convolutions, its gradient, and Adam's step.

Filters lie width by width. Those of one width have `maps` columns for their window's first word, then as many
for its second, and so on. A window may run off a text's end, where there are only zeros.
"""

import math

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.jit.kernels import kernel


@kernel
def pool(
    products: Array, bounds: Array, widths: Array, bias: Array, sums: Array, pooled: Array, won: Array
) -> None:
    """From each word times each column: by text and filter, the best window's ReLU and its first word."""
    maps = len(sums)
    for text in range(len(bounds) - 1):
        column = 0
        for group in range(len(widths)):
            best, where = (
                pooled[text, group * maps : (group + 1) * maps],
                won[text, group * maps : (group + 1) * maps],
            )
            for f in range(maps):
                best[f], where[f] = 0, -1
            for word in range(bounds[text], bounds[text + 1]):
                for f in range(maps):
                    sums[f] = bias[group * maps + f]
                for offset in range(min(widths[group], bounds[text + 1] - word)):
                    own = products[word + offset, column + offset * maps : column + (offset + 1) * maps]
                    for f in range(maps):
                        sums[f] += own[f]
                for f in range(maps):
                    where[f] = word if sums[f] > best[f] else where[f]
                    best[f] = sums[f] if sums[f] > best[f] else best[f]
            column += widths[group] * maps


@kernel
def back(
    gradients: Array, won: Array, bounds: Array, widths: Array, vectors: Array, filters: Array,
    vector_gradients: Array, filter_gradients: Array,
) -> None:  # fmt: skip
    """Only the window that won passes a slope on. `filters` is columns by dimensions."""
    maps = gradients.shape[1] // len(widths)
    for text in range(len(gradients)):
        first = 0
        for group in range(len(widths)):
            for f in range(maps):
                slope, start = gradients[text, group * maps + f], won[text, group * maps + f]
                if slope == 0 or start < 0:
                    continue
                for offset in range(min(widths[group], bounds[text + 1] - start)):
                    word, column = start + offset, first + offset * maps + f
                    for d in range(vectors.shape[1]):
                        filter_gradients[column, d] += slope * vectors[word, d]
                    for d in range(vectors.shape[1]):
                        vector_gradients[word, d] += slope * filters[column, d]
            first += widths[group] * maps


@kernel
def add_rows(amounts: Array, rows: Array, totals: Array) -> None:
    for at in range(len(rows)):
        for d in range(totals.shape[1]):
            totals[rows[at], d] += amounts[at, d]


@kernel
def adam(weights: Array, rows: Array, gradients: Array, means: Array, squares: Array, rate: float) -> None:
    """Steps some rows, and clears their gradients. A word that a batch lacks is left as it is."""
    size = np.float32(rate)
    for row in rows:
        for d in range(weights.shape[1]):
            slope = gradients[row, d]
            mean = np.float32(0.9) * means[row, d] + np.float32(0.1) * slope
            # Kept above the numbers that are too small to be quick.
            mean = mean if abs(mean) > np.float32(1e-20) else np.float32(0)
            square = (
                np.float32(0.999) * squares[row, d] + np.float32(0.001) * slope * slope + np.float32(1e-20)
            )
            weights[row, d] -= size * mean / (math.sqrt(square) + np.float32(1e-8))
            means[row, d], squares[row, d], gradients[row, d] = mean, square, 0
