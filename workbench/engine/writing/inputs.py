"""The files that this process has read, which the writer will not replace.

Whatever opens a user's file notes it here, so no export has to be told what its inputs were.
"""

import contextlib
import os
import stat
from pathlib import Path

FilePath = str | os.PathLike[str]

# By absolute path, each file as it was when read.
_files: dict[str, os.stat_result] = {}
# Folders that were read at another time, so that it is not known which of their files were.
_folders: set[str] = set()


def note_input(path: FilePath) -> None:
    """Protect a file that is read, or is about to be. Any other path is passed over."""
    with contextlib.suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(path)).st_mode):
            _files[os.path.abspath(path)] = status


def note_source(path: FilePath) -> None:
    """Protect a file, or every file of a folder, that a project was once read from."""
    if os.path.isdir(path):
        _folders.add(os.path.realpath(path))
    note_input(path)


def forget_input(path: FilePath) -> None:
    _files.pop(os.path.abspath(path), None)


def forget_inputs() -> None:
    _files.clear()
    _folders.clear()


def is_input(path: FilePath) -> bool:
    """Whether an existing file was read: under any name or link, even if since renamed or edited."""
    now = os.stat(path)
    names = {os.path.basename(each).casefold() for each in (os.fspath(path), os.path.realpath(path))}
    # Copied, since another thread may be reading.
    for known, then in _files.copy().items():
        same = os.path.samestat(then, now)
        # The number of a deleted file is used again, so it proves nothing alone.
        if same and (then.st_size, then.st_mtime_ns) == (now.st_size, now.st_mtime_ns):
            return True
        if (same or os.path.basename(known).casefold() in names) and _same_file(known, path):
            return True
    return any(is_within(path, folder) for folder in _folders.copy())


def is_within(path: FilePath, folder: FilePath) -> bool:
    """Whether a path, which need not exist, lies in a folder or leads into it."""
    parents = {*Path(os.path.abspath(path)).parents, *Path(os.path.realpath(path)).parents}
    return any(_same_file(parent, folder) for parent in parents)


def _same_file(one: FilePath, other: FilePath) -> bool:
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)
