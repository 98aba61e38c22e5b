"""The two loops in which training spends its time: a sparse row times a table, and the reverse.

LLVM vectorises a loop over twenty classes poorly, so the vector step is spelt out. This module imports numba
and is reached only through `rows`. numba's cache does not notice edits here: clear it after one.
"""

from typing import Any

from llvmlite import ir
from numba import njit, types, uint64
from numba.extending import intrinsic

from workbench.engine.arrays import Array
from workbench.engine.learners.rows import LANES, Sparse

_step = njit(nogil=True, fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@intrinsic
def _add_lanes(_: Any, target: Any, to: Any, factor: Any, source: Any, start: Any) -> Any:
    """target.flat[to : to + LANES] += factor * source.flat[start : start + LANES], in float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def address(array: int, offset: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            return builder.bitcast(builder.gep(data, [arguments[offset]]), vector.as_pointer())

        factors = vector(ir.Undefined)
        for lane in range(LANES):
            factors = builder.insert_element(factors, arguments[2], ir.IntType(32)(lane))
        into = address(0, 1)
        product = builder.fmul(factors, builder.load(address(3, 4), align=4), flags=["contract"])
        builder.store(builder.fadd(builder.load(into, align=4), product, flags=["contract"]), into, align=4)
        return context.get_dummy_value()

    return types.void(target, types.intp, types.float32, source, types.intp), generate


@_step
def score_row(X: Sparse, row: int, table: Array, scores: Array) -> None:
    starts, columns, values = X
    last, width = table.shape[0] - 1, table.shape[1]
    if width == 1:
        total = table[last, 0]
        for at in range(uint64(starts[row]), uint64(starts[row + 1])):
            total += values[at] * table[uint64(columns[at]), 0]
        scores[0] = total
        return
    for lane in range(width):
        scores[lane] = table[last, lane]
    for at in range(uint64(starts[row]), uint64(starts[row + 1])):
        value, offset = values[at], columns[at] * width
        for lane in range(0, width, LANES):
            _add_lanes(scores, lane, value, table, offset + lane)


@_step
def update_row(X: Sparse, row: int, table: Array, step: Array, bias: float) -> None:
    starts, columns, values = X
    last, width = table.shape[0] - 1, table.shape[1]
    for lane in range(width):
        table[last, lane] += bias * step[lane]
    if width == 1:
        size = step[0]
        for at in range(uint64(starts[row]), uint64(starts[row + 1])):
            table[uint64(columns[at]), 0] += values[at] * size
        return
    for at in range(uint64(starts[row]), uint64(starts[row + 1])):
        value, offset = values[at], columns[at] * width
        for lane in range(0, width, LANES):
            _add_lanes(table, offset + lane, value, step, lane)
