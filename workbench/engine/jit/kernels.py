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
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.engine.base.paths import user_folder

# Lets sums vectorise while infinities and NaN keep their meaning.
_FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}
# Shortcuts that reach inside numba, with the releases on which tests/engine/jit has passed. Any other release
# takes the plain path. benchmarks/kernels.py measures what each gains.
TESTED_ON = {"simd": {(0, 68)}, "prefetch": {(0, 68)}, "light-loading": {(0, 68)}}
# Compiled into other files' kernels.
_SHARED_SOURCES = ("jit/*.py", "features/weighting.py")
_lock = threading.RLock()


def shortcuts() -> list[str]:
    """Those that are safe with the installed numba."""
    import numba

    tested = [name for name, releases in TESTED_ON.items() if numba.version_info.short in releases]
    return [] if numba.config.DISABLE_JIT else tested


def cache_folder(engine: Path = Path(__file__).parents[1]) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or user_folder("cache") / "kernels"
    shared = b"".join(path.read_bytes() for each in _SHARED_SOURCES for path in sorted(engine.glob(each)))
    return Path(root, f"{zlib.crc32(shared + ' '.join(shortcuts()).encode()):08x}")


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
        if "light-loading" in shortcuts():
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


def primitive(name: str, shortcut: str) -> Callable[..., Any]:
    """A step of kernels: the function of this name in `simd` while the shortcut is on, or else in `plain`."""

    def build() -> Any:
        numba_module()
        return getattr(import_module(f"{__package__}.{'simd' if shortcut in shortcuts() else 'plain'}"), name)

    return Deferred(build, {})


# Inside a kernel, prefetch(array, offset) asks for the cache line of array.flat[offset]. It never faults.
prefetch = primitive("prefetch", "prefetch")
