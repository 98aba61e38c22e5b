"""The one writer. It replaces no input, and a crash or a full disk leaves the earlier file whole."""

import contextlib
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.writing.inputs import FilePath, forget_input, is_input

DRAFT_PREFIX = ".workbench-"
_PAUSES_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


def check_destination(path: FilePath, *, revising: bool = False) -> None:
    """Refuse a file that cannot be written, or that has been read.

    `revising` is for a file that Workbench made and makes again: a model, a project or a cached download.
    """
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise WorkbenchError(
            f"Cannot write {path}: its folder does not exist. Create the folder, or choose another."
        )
    if os.path.exists(path):
        if not os.path.isfile(path):
            raise WorkbenchError(f"Cannot write {path}: it is not an ordinary file. Choose another name.")
        if not revising and is_input(path):
            raise WorkbenchError(
                f"Cannot write {path}: it is also an input file, which would be lost. Choose another name."
            )
        if not os.access(path, os.W_OK):
            raise WorkbenchError(f"Cannot write {path}: it is read-only. Choose another name.")
        try:
            # Only this shows that a program on Windows has locked the file. It changes nothing.
            open(path, "r+b").close()
        except OSError as error:
            raise _refusal(path, error) from error
    if not os.access(folder, os.W_OK):
        raise WorkbenchError(f"Cannot write {path}: its folder is read-only. Choose another.")


def _refusal(path: FilePath, error: OSError) -> WorkbenchError:
    if isinstance(error, PermissionError) and os.path.exists(path):
        return WorkbenchError(
            f"Cannot write {path}: it is open in another program, such as Excel, or is protected. "
            "Close it there, or choose another name."
        )
    reason = (error.strerror or str(error)).lower()
    return WorkbenchError(f"Cannot write {path}: {reason}. Choose another folder, or free some space.")


@contextlib.contextmanager
def writing_refused(path: FilePath) -> Iterator[None]:
    """Gives a message about `path` for whatever the system refuses in the block."""
    try:
        yield
    except OSError as error:
        raise _refusal(path, error) from error


def _replace(draft: Path, target: Path) -> None:
    """On Windows, a virus scanner or OneDrive may hold a file for a moment, which stops the renaming."""
    for pause in _PAUSES_SECONDS:
        with contextlib.suppress(PermissionError):
            os.replace(draft, target)
            return
        time.sleep(pause)
    os.replace(draft, target)


def write_bytes(path: FilePath, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_text(path: FilePath, pieces: Iterable[str]) -> None:
    """As UTF-8, with the same line ends on every system."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(pieces)


@contextlib.contextmanager
def replacing(
    path: FilePath, *, revising: bool = False, last_check: Callable[[Path], None] | None = None
) -> Iterator[Path]:
    """Yield a new file beside `path`, with the same suffix, that takes its place once written.

    `last_check` is given the finished file, at the last moment at which it can still refuse.
    """
    check_destination(path, revising=revising)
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
        # Rows may be read as they are written, so more inputs may be known by now.
        check_destination(path, revising=revising)
        if last_check:
            last_check(draft)
        _replace(draft, target)
        if not revising:
            # An input that had this name was deleted, and the name is now that of an output.
            forget_input(path)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
