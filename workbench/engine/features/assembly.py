"""Weighting the blocks' rows and laying them side by side in one matrix."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, CsrArrays, Rows
from workbench.engine.base.chunks import running_total, slices_of
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.parallel import map_ahead
from workbench.engine.base.progress import Progress
from workbench.engine.features.blocks import Block
from workbench.engine.features.parts import ENTRIES_AT_ONCE, Part
from workbench.engine.features.weighting import LOGARITHM, PRESENCE, RAW, SHARE_OF_MOST, Weighting
from workbench.engine.jit.kernels import small_kernel

# A fitted part, the block that feeds it, and the part's column for each of the block's features, or -1.
Feed = tuple[Part, Block, Array]

# Before a row is scaled to length 1, each template's share is divided by this power of its own length.
# At 0 the templates with most features drown the rest; at 1 a lone feature weighs as much as a whole text.
EVENNESS = 0.5
_LOGARITHMS = 1 + np.log(np.maximum(np.arange(256), 1))


def assemble(
    feeds: Sequence[Feed], rows: Rows, weighting: Weighting, progress: Progress, totals: Array | None = None
) -> CsrArrays:
    """The matrix of some rows. Each column's absolute values are added to `totals`."""
    offsets = running_total([part.size for part, _, _ in feeds]).tolist()
    room = np.zeros(len(rows), dtype=np.int64)
    for part, block, _ in feeds:
        room += part.size if len(part.centre) else np.minimum(block.sizes(rows), part.size)
    if room.sum() >= 2**31:
        raise WorkbenchError("These features would not fit in one matrix. Switch off the largest template.")
    indices, data = np.empty(room.sum(), dtype=np.int32), np.empty(room.sum(), dtype=np.float32)
    indptr = np.zeros(len(rows) + 1, dtype=np.int32)
    totals = np.zeros(0) if totals is None else totals
    places = running_total(room)

    def weigh(some: slice) -> tuple[slice, tuple[Array, ...]]:
        starts = places[some]
        ends, squares = starts.copy(), np.zeros(len(starts))
        for (part, block, columns), offset in zip(feeds, offsets, strict=False):
            if part.nature == "counts":
                balance = (part.emphasis, EVENNESS) if weighting.unit_length else (1.0, 0.0)
                _weigh(
                    block.bounds, block.ids, block.values, rows[some], columns, part.scale, offset,
                    weighting.frequency, *balance, _LOGARITHMS, ends, squares, indices, data,
                )  # fmt: skip
        counts_end = ends.copy()
        for (part, block, columns), offset in zip(feeds, offsets, strict=False):
            if part.nature != "counts":
                table = part.standardised(block, columns, rows[some])
                _weigh(
                    table.indptr.astype(np.int64), table.indices, table.data, np.arange(len(starts)),
                    np.arange(part.size, dtype=np.int32), np.ones(part.size, dtype=np.float32), offset,
                    RAW, part.emphasis, 0.0, _LOGARITHMS, ends, np.zeros(len(starts)), indices, data,
                )  # fmt: skip
        lengths = (
            np.sqrt(np.where(squares > 0, squares, 1)) if weighting.unit_length else np.ones(len(starts))
        )
        return some, (starts, counts_end, ends, lengths)

    for some, weighed in map_ahead(weigh, slices_of(room + 1, ENTRIES_AT_ONCE // 4)):
        progress.update("Weighting features", some.start / len(rows))
        _close_up(*weighed, indptr[some.start : some.stop + 1], indices, data, totals)
    indices.resize(indptr[-1], refcheck=False)
    data.resize(indptr[-1], refcheck=False)
    return CsrArrays(data, indices, indptr, (len(rows), offsets[-1]))


@small_kernel(lambda ids: len(ids))
def _weigh(
    bounds: Array, ids: Array, values: Array, rows: Array, columns: Array, scale: Array, offset: int,
    frequency: int, emphasis: float, evenness: float, logarithms: Array,
    ends: Array, squares: Array, indices: Array, data: Array,
) -> None:  # fmt: skip
    """Append a block's weighted entries to each row, times emphasis / (their length ** evenness)."""
    for index in range(len(rows)):
        first = end = ends[index]
        total = most = 0.0
        for at in range(bounds[rows[index]], bounds[rows[index] + 1]):
            column = columns[ids[at]]
            if column < 0:
                continue
            value: float = np.float64(values[at])
            most = value if value > most else most
            if frequency == LOGARITHM:
                value = logarithms[np.int64(value)] if value < len(logarithms) else 1 + np.log(value)
            elif frequency == PRESENCE:
                value = np.float64(1)
            value *= scale[column]
            if value != 0:
                indices[end], data[end] = column + offset, value
                total += value * value
                end += 1
        if end > first:
            # Two roots are several times as quick as a power.
            divisor = np.sqrt(np.sqrt(total)) if evenness == 0.5 else total ** (evenness / 2)
            factor = 1 / most if frequency == SHARE_OF_MOST else emphasis / divisor
            if factor != 1:
                for at in range(first, end):
                    data[at] *= factor
            squares[index] += total * factor * factor
        ends[index] = end


@small_kernel(lambda indices: len(indices))
def _close_up(
    starts: Array, counts_end: Array, ends: Array, lengths: Array,
    indptr: Array, indices: Array, data: Array, totals: Array,
) -> None:  # fmt: skip
    """Divide each row's counted features by its length, and close the gaps that unknown features left."""
    end = np.int64(indptr[0])
    for index in range(len(starts)):
        factor = 1 / lengths[index]
        for at in range(starts[index], ends[index]):
            column, value = indices[at], data[at] * (factor if at < counts_end[index] else 1.0)
            indices[end], data[end] = column, value
            if len(totals):
                totals[column] += abs(value)
            end += 1
        indptr[index + 1] = end
