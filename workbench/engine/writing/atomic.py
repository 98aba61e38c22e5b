"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError

DRAFT_PREFIX = ".workbench-"


def check_destination(path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Refuse, before any slow work, a file that cannot be written or that is one of the `inputs`."""
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise WorkbenchError(f"Cannot write {path}: its folder does not exist. Make it, or choose another.")
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise WorkbenchError(f"Cannot write {path}: it is not an ordinary file. Choose another name.")
    if not os.access(path, os.W_OK):
        raise WorkbenchError(f"Cannot write {path}: it is read-only. Choose another name.")
    if any(os.path.exists(each) and os.path.samefile(each, path) for each in inputs):
        raise WorkbenchError(
            f"Cannot write {path}: it is also an input, and would be lost. Choose another name."
        )


def write_text(path: str | os.PathLike[str], pieces: Iterable[str]) -> None:
    """As UTF-8, with the same line ends on every system."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(pieces)


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a new file beside `path`, with the same suffix, that takes its place once written."""
    check_destination(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(6)}{target.suffix}")
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        # There may be no earlier file, and some disks have no permissions.
        with contextlib.suppress(OSError):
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
