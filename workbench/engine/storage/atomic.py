"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from workbench.engine.errors import WorkbenchError


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a new file beside `path`, with the same suffix, that takes its place once written."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".workbench-{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise WorkbenchError(f"Cannot write {path}: it is not an ordinary file. Choose another name.")
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise WorkbenchError(
            f"Cannot write {path}: {reason}. Choose another folder, or free some space."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
