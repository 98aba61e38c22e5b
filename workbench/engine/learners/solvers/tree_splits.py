"""Finding and making a tree's splits. The values are sorted once, and each node owns a stretch of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import inline_kernel, kernel
from workbench.engine.jit.sparse_rows import Sparse, row_range, slices, sparse

# The column, the row and the value of each cell that is not zero, ordered by column and then by value.
SortedCells: TypeAlias = tuple[Array, Array, Array]
# The threshold that asks whether a feature is there at all: above zero, and below every positive float32.
PRESENT = 1e-50
_SORT_CELLS = 150_000
_SCAN_CELLS = 1_000_000


@dataclass(frozen=True)
class NodeSplit:
    """Rows whose value is above the threshold go one way, and the rest the other."""

    # The fall in impurity, summed over the node's weighted rows.
    gain: float
    feature: int
    threshold: float


@kernel
def _file_by_column(X: Sparse, first: int, last: int, positions: Array, cells: SortedCells) -> None:
    starts, columns, values = X
    for row in range(first, last):
        for at in range(starts[row], starts[row + 1]):
            if values[at] != 0:
                position = positions[columns[at]]
                cells[0][position], cells[1][position], cells[2][position] = columns[at], row, values[at]
                positions[columns[at]] += 1


def _whole_columns(cells: SortedCells, length: int, progress: Progress) -> Iterator[SortedCells]:
    columns, start = cells[0], 0
    while start < len(columns):
        progress.check()
        stop = int(np.searchsorted(columns, columns[min(start + length, len(columns) - 1)], "right"))
        yield stretch(cells, start, stop)
        start = stop


def stretch(cells: SortedCells, start: int, stop: int | None) -> SortedCells:
    return cells[0][start:stop], cells[1][start:stop], cells[2][start:stop]


def sorted_cells(X: Matrix, progress: Progress) -> SortedCells:
    sizes = np.zeros(X.shape[1], np.int64)
    for part in slices(X, 32, progress):
        some = row_range(X, part)
        sizes += np.bincount(some.indices[some.data != 0], minlength=len(sizes))
    count, positions = sizes.sum(), np.cumsum(sizes) - sizes
    cells = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.float32)
    # Filing scatters over all this new memory at once, and claiming it would take too long to cancel.
    for start in range(0, count, _SCAN_CELLS):
        progress.check()
        for array in stretch(cells, start, start + _SCAN_CELLS):
            array[:] = 0
    for part in slices(X, 32, progress):
        _file_by_column(sparse(X), part.start, part.stop, positions, cells)
    for columns, rows, values in _whole_columns(cells, _SORT_CELLS, progress):
        if values.min() < values.max():
            # A float's bits, with a negative one's flipped, sort as the float does. lexsort is slower.
            bits = values.view(np.int32)
            order = np.argsort((columns.astype(np.int64) << 32) + (bits ^ ((bits >> 31) & 0x7FFFFFFF)))
            rows[:], values[:] = rows[order], values[order]
    return cells


@inline_kernel
def _term(count: float, entropy: bool) -> float:
    if entropy:
        return count * math.log(count) if count > 1e-9 else 0.0
    return count * count


@inline_kernel
def _purity(terms: float, total: float, entropy: bool) -> float:
    """Minus the impurity times the total, give or take what no split changes."""
    return terms - _term(total, True) if entropy else terms / total


@kernel
def _scan(
    cells: SortedCells, y: Array, weights: Array, counts: Array, size: int, least: int, entropy: bool
) -> tuple[float, int, float, float]:
    """The best gain, its feature, and the values on either side of its threshold."""
    columns, rows, values = cells
    taken = np.zeros(len(counts))
    total = terms = 0.0
    for count in counts:
        total += count
        terms += _term(count, entropy)
    best, feature, inner, outer = -np.inf, -1, 0.0, 0.0
    start = 0
    while start < len(columns):
        stop = start + 1
        while stop < len(columns) and columns[stop] == columns[start]:
            stop += 1
        # Take rows from each end of the column towards zero, where all the rows without a cell lie.
        for way in (-1, 1):
            first = at = stop - 1 if way < 0 else start
            weight, taken_terms, left_terms = 0.0, 0.0, terms
            while start <= at < stop and values[at] * way < 0:
                label, more = y[rows[at]], weights[rows[at]]
                has, left = taken[label], counts[label] - taken[label]
                taken_terms += _term(has + more, entropy) - _term(has, entropy)
                left_terms += _term(left - more, entropy) - _term(left, entropy)
                taken[label] += more
                weight += more
                value = values[at]
                at += way
                inside = start <= at < stop and (values[at] * way < 0 or stop - start == size)
                following = values[at] if inside else 0.0
                if following != value and least <= (at - first) * way <= size - least:
                    purity = _purity(taken_terms, weight, entropy) + _purity(
                        left_terms, total - weight, entropy
                    )
                    if purity > best:
                        best, feature, inner, outer = purity, columns[start], following, value
            for undo in range(first, at, way):
                taken[y[rows[undo]]] = 0
        start = stop
    return best - _purity(terms, total, entropy), feature, inner, outer


def best_split(
    cells: SortedCells,
    y: Array,
    weights: Array,
    counts: Array,
    size: int,
    least: int,
    entropy: bool,
    numeric: bool,
    progress: Progress,
) -> NodeSplit | None:
    parts = _whole_columns(cells, _SCAN_CELLS, progress)
    found = [_scan(part, y, weights, counts, size, least, entropy) for part in parts]
    gain, feature, inner, outer = max(found, key=lambda split: split[0], default=(0.0, -1, 0.0, 0.0))
    if feature < 0:
        return None
    presence = inner == 0 and outer > 0 and not numeric
    return NodeSplit(gain, feature, PRESENT if presence else (inner + outer) / 2)


@kernel
def _sift(cells: SortedCells, first: int, last: int, leaving: Array, kept: int, spare: SortedCells) -> int:
    for at in range(first, last):
        column, row, value = cells[0][at], cells[1][at], cells[2][at]
        if leaving[row]:
            spare[0][at - kept], spare[1][at - kept], spare[2][at - kept] = column, row, value
        else:
            cells[0][kept], cells[1][kept], cells[2][kept] = column, row, value
            kept += 1
    return kept


def divide(
    cells: SortedCells, leaving: Array, spare: SortedCells, progress: Progress
) -> tuple[SortedCells, SortedCells]:
    """Move the cells of the rows that are `leaving` to the end, keeping both parts in order."""
    count, kept = len(cells[0]), 0
    for first in range(0, count, _SCAN_CELLS):
        progress.check()
        kept = _sift(cells, first, min(first + _SCAN_CELLS, count), leaving, kept, spare)
    for array, moved in zip(cells, spare, strict=True):
        array[kept:] = moved[: count - kept]
    return stretch(cells, 0, kept), stretch(cells, kept, None)
