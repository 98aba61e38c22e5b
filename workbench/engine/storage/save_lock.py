"""Programs that save one project at the same moment take turns, so that each sees the other's save."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from workbench.engine.writing.atomic import DRAFT_PREFIX
from workbench.engine.writing.inputs import FilePath

# A lock is held only while a finished file is renamed. One that stays this long was left by a crash.
STALE_SECONDS = 5.0
_PAUSE_SECONDS = 0.02


@contextlib.contextmanager
def save_lock(path: FilePath) -> Iterator[None]:
    """The lock is an empty file beside the project, so another computer that shares the folder sees it."""
    target = Path(os.path.realpath(path))
    name = hashlib.sha256(os.fsencode(target.name.casefold())).hexdigest()[:12]
    lock, give_up = target.with_name(f"{DRAFT_PREFIX}{name}.saving"), time.monotonic() + STALE_SECONDS
    while time.monotonic() < give_up:
        # Windows gives PermissionError while the other program's lock is being deleted.
        with contextlib.suppress(FileExistsError, PermissionError):
            lock.touch(exist_ok=False)
            break
        time.sleep(_PAUSE_SECONDS)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            lock.unlink()
