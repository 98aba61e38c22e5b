"""Walking the rows of a sparse matrix from kernels, in slices short enough to cancel between.

A *table* holds weights under training: float32, one row for each feature and a last row for the bias, with
its columns padded to whole vectors.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.jit.hardware import CACHE_LINE, VECTOR_WIDTH
from workbench.engine.jit.kernels import primitive
from workbench.engine.jit.squares import add_squares

# A matrix as kernels take it: where each row starts, the columns, the values.
Sparse: TypeAlias = tuple[Array, Array, Array]

# Multiplications in one slice: some hundredths of a second.
_SLICE_WORK = 30_000_000
# What visiting a row costs beside its values, counted in values.
_ROW_COST = 40
_BLOCK_CELLS = 60_000


# Inside a kernel, fetch_ahead(columns, at, table) asks for the table's row that a value after `at` needs.
fetch_ahead = primitive("fetch_ahead", "prefetch")
# Inside a kernel, score_row(X, row, table, scores) sets scores to the row times the table, plus the bias.
score_row = primitive("score_row", "simd")
# Inside a kernel, update_row(X, row, table, step, bias) adds the outer product of (the row, bias) and step.
update_row = primitive("update_row", "simd")


def sparse(X: Matrix) -> Sparse:
    return X.indptr, X.indices, X.data


def row_range(X: Matrix, part: slice) -> Matrix:
    """Some neighbouring rows, sharing X's memory where scipy allows."""
    starts = X.indptr[part.start : part.stop + 1]
    span = slice(starts[0], starts[-1])
    return type(X)((X.data[span], X.indices[span], starts - starts[0]), shape=(len(starts) - 1, X.shape[1]))


def take_rows(X: Matrix, rows: Rows, progress: Progress) -> Matrix:
    """X[rows] for distinct rows, with cancel points."""
    starts = np.append(0, np.cumsum(np.diff(X.indptr)[rows])).astype(X.indptr.dtype)
    values, columns = np.empty(starts[-1], X.dtype), np.empty(starts[-1], X.indices.dtype)
    for part in slices(X, 1, progress):
        if len(some := rows[part]):
            taken, span = X[some], slice(starts[part.start], starts[part.start + len(some)])
            values[span], columns[span] = taken.data, taken.indices
    return type(X)((values, columns, starts), shape=(len(rows), X.shape[1]))


def with_values(X: Matrix, values: Array) -> Matrix:
    """The same cells with other values."""
    return type(X)((values.astype(np.float32, copy=False), X.indices, X.indptr), shape=X.shape)


def new_table(features: int, columns: int) -> Array:
    """A table of zeros that starts on a cache line."""
    width = 1 if columns == 1 else -(-columns // VECTOR_WIDTH) * VECTOR_WIDTH
    size = (features + 1) * width
    memory = np.zeros(size + CACHE_LINE, np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % CACHE_LINE
    return memory[skip : skip + size].reshape(features + 1, width)


def slices(X: Matrix, width: int, progress: Progress | None = None, row_work: int = 0) -> Iterator[slice]:
    """Cut the rows into stretches of bounded work, with a cancel point before each."""
    rows = X.shape[0]
    work = (X.nnz + _ROW_COST * rows) * max(width, VECTOR_WIDTH) + row_work * rows
    length = max(1, rows * _SLICE_WORK // max(work, 1))
    for start in range(0, rows, length):
        if progress:
            progress.check()
        yield slice(start, min(start + length, rows))


def blocks(table: Array, progress: Progress | None = None) -> Iterator[slice]:
    """Cut a dense array's rows into stretches that stay in the cache, with a cancel point before each."""
    length = max(1, _BLOCK_CELLS // table.shape[1])
    for start in range(0, len(table), length):
        if progress:
            progress.check()
        yield slice(start, start + length)


def squared_lengths(X: Matrix, progress: Progress) -> Array:
    lengths = np.zeros(X.shape[0])
    for part in slices(X, 1, progress):
        add_squares(X.indptr[part.start : part.stop + 1], X.data, lengths[part])
    return lengths


def class_totals(X: Matrix, y: Array, classes: int, progress: Progress, presence: bool = False) -> Array:
    """Features by classes: the sum of the values, or with `presence` the rows whose value is above zero."""
    totals = np.zeros(X.shape[1] * classes)
    for part in slices(X, 32, progress):
        starts = X.indptr[part.start : part.stop + 1]
        span = slice(starts[0], starts[-1])
        cells = X.indices[span].astype(np.intp) * classes + np.repeat(y[part], np.diff(starts))
        np.add.at(totals, cells, (X.data[span] > 0 if presence else X.data[span]).astype(np.float64))
    return totals.reshape(-1, classes)
