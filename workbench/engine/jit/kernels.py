"""`@kernel`: a cached, GIL-free numba function that imports numba only when first called.

A kernel is compiled again when its own file, a file of this folder, or a number or named tuple that it
imports has changed. So kernels that call each other share a file, or are in this folder. With a numba that
`TESTED_ON` does not list, clear the cache yourself after you edit an imported number or named tuple.
A kernel cannot be interrupted: give it a bounded slice of work and check `Progress` between calls.
Loading numba takes longer than labelling one text, so kernels marked `small_kernel` may run as plain Python.
"""

import contextlib
import functools
import os
import threading
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from workbench.engine.base.paths import user_folder
from workbench.engine.base.version import __version__

# Lets sums vectorise while infinities and NaN keep their meaning.
_FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}
# Shortcuts that use numba's private parts, with the releases on which tests/engine/jit has passed. Any other
# release takes the plain path. docs/speed.md says what each gains.
TESTED_ON = {
    "simd": {(0, 68)},
    "prefetch": {(0, 68)},
    "checked-cache": {(0, minor) for minor in range(61, 69)},
    "light-loading": {(0, 68)},
}
_ENGINE = Path(__file__).parents[1]
_lock = threading.RLock()
# Python takes about a third as long over this many steps as numba takes to load.
_WORTH_COMPILING = 30_000
# The steps that may still be interpreted, and whether the thread that holds the lock is interpreting.
_steps_left, _interpreting = 0, False


def shortcuts() -> list[str]:
    """Those that are safe with the installed numba."""
    import numba

    tested = [name for name, releases in TESTED_ON.items() if numba.version_info.short in releases]
    return [] if numba.config.DISABLE_JIT else tested


@functools.cache
def _source_checksum(path: Path) -> int:
    """Read once, on import: an upgrade may replace the file under a process that still runs the old code."""
    return zlib.crc32(path.read_bytes())


@functools.cache
def _shared_checksums(engine: Path) -> list[int]:
    return [_source_checksum(path) for path in sorted(engine.glob("jit/*.py"))]


_shared_checksums(_ENGINE)


def cache_folder(engine: Path = _ENGINE) -> Path:
    import llvmlite
    import numba

    root = os.environ.get("NUMBA_CACHE_DIR") or user_folder("cache") / "kernels"
    releases = (__version__, numba.__version__, llvmlite.__version__)
    return Path(root, f"{zlib.crc32(repr((releases, _shared_checksums(engine), shortcuts())).encode()):08x}")


def _constants(namespace: dict[str, Any]) -> list[tuple[str, Any]]:
    """What a module may import that numba freezes into its kernels: numbers, and named tuples' fields."""
    found = [(name, value) for name, value in list(namespace.items()) if not name.startswith("__")]
    numbers = [(name, value) for name, value in found if isinstance(value, Number)]
    tuples = [(name, value) for name, value in found if isinstance(value, type) and issubclass(value, tuple)]
    return numbers + [(name, getattr(value, "_fields", ())) for name, value in tuples]


@functools.cache
def numba_module() -> ModuleType:
    global _steps_left
    import numba

    _steps_left = 0
    numba.config.CACHE_DIR = str(cache_folder())
    return numba


@contextlib.contextmanager
def interpreting_small_work() -> Iterator[None]:
    """For a short process: small kernels run as plain Python, until there has been enough work for numba."""
    global _steps_left
    _steps_left = 0 if numba_module.cache_info().currsize else _WORTH_COMPILING
    try:
        yield
    finally:
        _steps_left = 0


def is_interpreting() -> bool:
    return _steps_left > 0


class Deferred:
    """Stands in a module for a numba object until one of that module's kernels is called."""

    def __init__(
        self, build: Callable[[], Any], namespace: dict[str, Any], python: Callable[..., Any] | None = None
    ) -> None:
        self._build = functools.cache(build)
        self._namespace = namespace
        self._ready: Any = None
        self.python = python or (lambda *_: None)
        # Gives the work in a call, from its arguments. Only a small kernel has it.
        self.steps: Callable[..., int] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._ready is None:
            with _lock:
                if _interpreting:
                    return self.python(*arguments)
                if self.steps and (steps := self.steps(*arguments)) < _steps_left:
                    return self._interpret(steps, arguments)
                for name, value in list(self._namespace.items()):
                    if isinstance(value, Deferred):
                        self._namespace[name] = value._build()
                self._ready = self._build()
        return self._ready(*arguments)

    def _interpret(self, steps: int, arguments: tuple[Any, ...]) -> Any:
        global _steps_left, _interpreting
        _steps_left, _interpreting = _steps_left - steps, True
        try:
            # Compiled code lets integers wrap round without a word.
            with np.errstate(all="ignore"):
                return self.python(*arguments)
        finally:
            _interpreting = False


def kernel(function: Callable[..., Any], **flags: Any) -> Callable[..., Any]:
    """Compile `function` on its first call, or load it from the cache. `flags` go to `numba.njit`."""
    source = _source_checksum(Path(function.__code__.co_filename))

    def build() -> Any:
        jit = functools.partial(
            numba_module().njit, function, nogil=True, fastmath=_FAST_SUMS, error_model="numpy", **flags
        )
        # numba raises RuntimeError when no folder can be written. The kernel is then compiled each time.
        with contextlib.suppress(RuntimeError):
            if "checked-cache" not in shortcuts():
                return jit(cache=True)
            from workbench.engine.jit.cache import KernelCache, LightKernelCache

            cache = LightKernelCache if "light-loading" in shortcuts() else KernelCache
            stamp = repr((cache_folder().name, source, _constants(function.__globals__)))
            compiled = jit()
            compiled._cache = cache(function, stamp)
            return compiled
        return jit()

    return Deferred(build, function.__globals__, function)


def small_kernel(steps: Callable[..., int]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A kernel that gives the same result as plain Python. `steps` is given the arguments that it names.

    It may call inline kernels, and primitives that are only hints.
    """

    def declare(function: Callable[..., Any]) -> Callable[..., Any]:
        names, code = function.__code__.co_varnames, steps.__code__
        places = [names.index(name) for name in code.co_varnames[: code.co_argcount]]
        deferred: Any = kernel(function)
        deferred.steps = lambda *arguments: steps(*(arguments[place] for place in places))
        return deferred

    return declare


def inline_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A small step of other kernels in the same file, compiled into each of them."""
    return kernel(function, inline="always")


def primitive(name: str, shortcut: str) -> Callable[..., Any]:
    """A step of kernels: the function of this name in `simd` while the shortcut is on, or else in `plain`."""

    def build() -> Any:
        numba_module()
        return getattr(import_module(f"{__package__}.{'simd' if shortcut in shortcuts() else 'plain'}"), name)

    return Deferred(build, {})


# Inside a kernel, prefetch(array, offset) asks for the cache line of array.flat[offset]. It never faults.
prefetch = primitive("prefetch", "prefetch")
