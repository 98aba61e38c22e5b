"""`@kernel`: a cached, GIL-free numba function that imports numba only when first called.

numba's cache misses edits to code from another file, so kernels that call each other share a file, and the
few files that are compiled into others' kernels name the cache's folder.
A kernel cannot be interrupted: give it a bounded slice of work and check `Progress` between calls.
"""

import functools
import os
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.engine.base.paths import user_folder

# Lets sums vectorise while infinities and NaN keep their meaning.
_FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}
# `_load_lightly` reaches inside numba, so it is used only with releases that it has been tested on.
_LOADS_LIGHTLY = {(0, 68)}
_SHARED_SOURCES = ("jit/kernels.py", "jit/simd.py", "jit/sparse_rows.py", "features/weighting.py")
_lock = threading.RLock()


def cache_folder(engine: Path = Path(__file__).parents[1]) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or user_folder("cache") / "kernels"
    shared = b"".join((engine / name).read_bytes() for name in _SHARED_SOURCES)
    return Path(root, f"{zlib.crc32(shared):08x}")


@functools.cache
def numba_module() -> ModuleType:
    import numba

    numba.config.CACHE_DIR = str(cache_folder())
    return numba


class Deferred:
    """Stands in a module for a numba object until one of that module's kernels is called."""

    def __init__(self, build: Callable[[], Any], namespace: dict[str, Any]) -> None:
        self._build = functools.cache(build)
        self._namespace = namespace
        self._ready: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._ready is None:
            with _lock:
                for name, value in list(self._namespace.items()):
                    if isinstance(value, Deferred):
                        self._namespace[name] = value._build()
                self._ready = self._build()
        return self._ready(*arguments)


def _load_lightly(cache: Any) -> None:
    """numba loads its whole, slow compiler before reading its cache. A kernel needs only the runtime."""
    from numba.core.runtime import rtsys

    def load_overload(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache.load_overload = load_overload


def _defer(function: Callable[..., Any], **flags: Any) -> Callable[..., Any]:
    def build() -> Any:
        numba = numba_module()
        compiled = numba.njit(
            nogil=True, cache=True, fastmath=_FAST_SUMS, error_model="numpy", no_cfunc_wrapper=True, **flags
        )(function)
        if numba.version_info.short in _LOADS_LIGHTLY and not numba.config.DISABLE_JIT:
            _load_lightly(compiled._cache)
        return compiled

    return Deferred(build, function.__globals__)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """It makes no arrays. Without reference counts for them, it compiles sooner."""
    return _defer(function, _nrt=False)


def allocating_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that makes scratch arrays of its own."""
    return _defer(function)


def inline_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A small step of other kernels in the same file, compiled into each of them."""
    return _defer(function, inline="always")


def _build_prefetch() -> Any:
    numba_module()
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils
    from numba.extending import intrinsic

    @intrinsic
    def hint(_: Any, array: Any, offset: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
            address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
            word = ir.IntType(32)
            kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
            call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(call, [address, word(0), word(3), word(1)])
            return context.get_dummy_value()

        return types.void(array, types.intp), generate

    return hint


# Inside a kernel, prefetch(array, offset) asks for the cache line of array.flat[offset]. It never faults.
prefetch: Callable[..., Any] = Deferred(_build_prefetch, {})
