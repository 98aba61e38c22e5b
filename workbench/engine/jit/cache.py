"""numba's cache of compiled code, made so that a damaged, stale or unwritable entry is only a miss."""

import contextlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


class _CheckedFiles(IndexDataCacheFile):
    """Code is stored with its key. numba writes the index first, so after a full disk, a kill or a race the
    index may point to the code of an earlier release or of another signature."""

    def save(self, key: Any, code: Any) -> None:
        super().save(key, ((self._source_stamp, key), code))

    def load(self, key: Any) -> Any:
        with contextlib.suppress(Exception):
            saved_for, code = super().load(key)
            if saved_for == (self._source_stamp, key):
                return code
        return None

    def _load_index(self) -> dict[Any, str]:
        with contextlib.suppress(Exception):
            return super()._load_index()
        return {}

    def _dump(self, entry: Any) -> bytes:
        data = super()._dump(entry)
        return data + _checksum(data)

    def _load_data(self, name: str) -> Any:
        # A hole in machine code would load without complaint, and crash when run.
        data = Path(self._data_path(name)).read_bytes()
        return super()._load_data(name) if _checksum(data[:-4]) == data[-4:] else None


class KernelCache(FunctionCache):
    """`stamp` changes with whatever the function's code is compiled from."""

    def __init__(self, function: Callable[..., Any], stamp: str) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


class LightKernelCache(KernelCache):
    """numba loads its whole, slow compiler before reading its cache. A kernel needs only the runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
