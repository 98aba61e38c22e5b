"""Where bundled data and the user's own folders are."""

import os
import tempfile
from pathlib import Path
from typing import Literal

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[2]


def bundled(name: Literal["docs", "resources", "sample_corpora", "uv.lock"]) -> Path:
    """A top-level folder or file, which a wheel holds inside the package and a checkout beside it."""
    in_wheel = _PACKAGE / "_data" / name
    return in_wheel if in_wheel.exists() else _PACKAGE.parent / name


def user_folder(kind: Literal["cache", "config", "data", "log"]) -> Path:
    """A writable folder of the user's. WORKBENCH_CACHE_DIR, WORKBENCH_LOG_DIR and so on move it."""
    chosen = os.environ.get(f"WORKBENCH_{kind.upper()}_DIR")
    folder = Path(
        chosen or getattr(platformdirs.PlatformDirs("workbench", appauthor=False), f"user_{kind}_dir")
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return _temporary(kind)
    return folder if os.access(folder, os.W_OK) else _temporary(kind)


_fallbacks: dict[str, tempfile.TemporaryDirectory[str]] = {}


def _temporary(kind: str) -> Path:
    # Private to this process: compiled kernels must never be loaded from a folder that others can write.
    if kind not in _fallbacks:
        _fallbacks[kind] = tempfile.TemporaryDirectory(
            prefix=f"workbench-{kind}-", ignore_cleanup_errors=True
        )
    return Path(_fallbacks[kind].name)
