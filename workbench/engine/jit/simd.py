"""The two loops in which training spends its time: a sparse row times a table, and the reverse.

LLVM vectorises a loop over twenty classes poorly and keeps its sums in memory. Spelt out as LLVM code, the
sums stay in registers, and the loops run faster and cost next to nothing to compile. This module imports
numba, so kernels get it by `primitive`. `plain` does the same in ordinary numba.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from workbench.engine.jit.hardware import CACHE_LINE, VECTOR_WIDTH

# A table's columns are taken in bands. Each size of band has its own loop; the last band may be any of them.
_BANDS = (1, VECTOR_WIDTH, 2 * VECTOR_WIDTH, 3 * VECTOR_WIDTH, 4 * VECTOR_WIDTH)
# Values between asking for a row of the table and using it.
_AHEAD = 24
_INDEX, _WORD = ir.IntType(64), ir.IntType(32)


def _prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _WORD, _WORD, _WORD])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [builder.bitcast(address, cgutils.voidptr_t), _WORD(0), _WORD(3), _WORD(1)])


class _Writer:
    """Writes LLVM code about a matrix's columns and a table."""

    def __init__(self, context: Any, builder: Any, columns: tuple[Any, Any], table: tuple[Any, Any]) -> None:
        self.context, self.builder = context, builder
        self.columns, self.table = self.array(*columns), self.array(*table)
        self.height, self.width = cgutils.unpack_tuple(builder, self.table.shape)

    def array(self, kind: Any, value: Any) -> Any:
        return self.context.make_array(kind)(self.context, self.builder, value)

    def index(self, array: Any, at: Any) -> Any:
        return self.builder.zext(self.builder.load(self.builder.gep(array.data, [at])), _INDEX)

    def least(self, first: Any, second: Any) -> Any:
        return self.builder.select(self.builder.icmp_signed("<", first, second), first, second)

    def cell(self, row: Any, column: Any) -> Any:
        return self.builder.gep(
            self.table.data, [self.builder.add(self.builder.mul(row, self.width), column)]
        )

    def coming_row(self, at: Any) -> Any:
        last = self.builder.sub(self.columns.nitems, _INDEX(1))
        return self.index(self.columns, self.least(self.builder.add(at, _INDEX(_AHEAD)), last))

    def load(self, address: Any, size: int) -> Any:
        return self.builder.load(
            self.builder.bitcast(address, ir.VectorType(ir.FloatType(), size).as_pointer()), align=4
        )

    def store(self, vector: Any, address: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(address, vector.type.as_pointer()), align=4)

    def plus_multiple(self, total: Any, factor: Any, vector: Any) -> Any:
        builder, size = self.builder, vector.type.count
        lone = builder.insert_element(vector.type(ir.Undefined), factor, _WORD(0))
        factors = builder.shuffle_vector(lone, lone, ir.VectorType(_WORD, size)(None))
        return builder.fadd(total, builder.fmul(factors, vector, flags=["contract"]), flags=["contract"])


def _walk_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The arguments of `score_row`, or with a fifth those of `update_row`."""
    kinds, updating = signature.args, len(arguments) == 5
    parts = list(zip(kinds[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True))
    code = _Writer(context, builder, parts[1], (kinds[2], arguments[2]))
    starts, values, by_column = (
        code.array(*parts[0]),
        code.array(*parts[2]),
        code.array(kinds[3], arguments[3]),
    )
    span = code.index(starts, arguments[1]), code.index(starts, builder.add(arguments[1], _INDEX(1)))
    bias_row = builder.sub(code.height, _INDEX(1))

    def band(first: Any, size: int) -> None:
        own, bias = builder.gep(by_column.data, [first]), code.cell(bias_row, first)
        vector = code.load(own if updating else bias, size)
        sums = cgutils.alloca_once_value(builder, vector)
        if updating:
            code.store(code.plus_multiple(code.load(bias, size), arguments[4], vector), bias)
        with cgutils.for_range_slice(builder, *span, _INDEX(1)) as (at, _):
            value = builder.load(builder.gep(values.data, [at]))
            weights = code.cell(code.index(code.columns, at), first)
            if updating:
                code.store(code.plus_multiple(code.load(weights, size), value, vector), weights)
            else:
                coming = code.cell(code.coming_row(at), first)
                for offset in sorted({*range(0, size, CACHE_LINE), size - 1}):
                    _prefetch(builder, builder.gep(coming, [_INDEX(offset)]))
                builder.store(code.plus_multiple(builder.load(sums), value, code.load(weights, size)), sums)
        if not updating:
            code.store(builder.load(sums), own)

    widest = _INDEX(_BANDS[-1])
    with cgutils.for_range_slice(builder, _INDEX(0), code.width, widest) as (first, _):
        left = code.least(builder.sub(code.width, first), widest)
        for size in _BANDS:
            with builder.if_then(builder.icmp_signed("==", left, _INDEX(size))):
                band(first, size)
    return context.get_dummy_value()


def _all_float32(*arrays: Any) -> bool:
    return all(array.dtype == types.float32 and array.layout == "C" for array in arrays)


@intrinsic
def score_row(_: Any, X: Any, row: Any, table: Any, scores: Any) -> Any:
    if _all_float32(X[2], table, scores):
        return types.void(X, types.int64, table, scores), _walk_row
    return None


@intrinsic
def update_row(_: Any, X: Any, row: Any, table: Any, step: Any, bias: Any) -> Any:
    if _all_float32(X[2], table, step):
        return types.void(X, types.int64, table, step, types.float32), _walk_row
    return None


@intrinsic
def fetch_ahead(_: Any, columns: Any, at: Any, table: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Writer(context, builder, (columns, arguments[0]), (table, arguments[2]))
        row = code.coming_row(arguments[1])
        last = builder.sub(code.width, _INDEX(1))
        # The processor's own prefetcher takes over on a longer row.
        for column in (_INDEX(0), builder.ashr(last, _INDEX(1)), last):
            _prefetch(builder, code.cell(row, column))
        return context.get_dummy_value()

    return types.void(columns, types.int64, table), generate


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        _prefetch(builder, builder.gep(data, [arguments[1]]))
        return context.get_dummy_value()

    return types.void(array, types.intp), generate
