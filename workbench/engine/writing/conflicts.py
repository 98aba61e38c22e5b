"""Telling a project file that may be replaced from one that holds work saved by somebody else."""

import hashlib
import itertools
import os
import zipfile
from collections.abc import Set as AbstractSet
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.writing.inputs import FilePath


class Conflict(WorkbenchError):
    """The destination is another project, or this one as it was saved elsewhere."""

    def __init__(self, path: FilePath, stamp: str) -> None:
        super().__init__(
            f"Cannot write {path}: it holds other work, which would be lost. Choose another name."
        )
        self.path, self.stamp = Path(path), stamp


def stamp_of(path: FilePath) -> str | None:
    """What an archive holds, by its members' checksums. None if there is nothing to lose.

    Times would not do: a syncing folder changes them, and some disks keep them only to two seconds.
    """
    if not os.path.isfile(path) or not os.path.getsize(path):
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            facts: object = sorted((each.filename, each.file_size, each.CRC) for each in archive.infolist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        facts = os.path.getsize(path), os.path.getmtime(path)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def check_unchanged(path: FilePath, known: AbstractSet[str | None]) -> None:
    if (stamp := stamp_of(path)) and stamp not in known:
        raise Conflict(path, stamp)


def free_name(path: Path, word: str) -> Path:
    """As in "mail-earlier.wbproject", then "mail-earlier-2.wbproject"."""
    endings = itertools.chain([word], (f"{word}-{number}" for number in itertools.count(2)))
    names = (path.with_stem(f"{path.stem}-{ending}") for ending in endings)
    return next(name for name in names if not os.path.lexists(name))


def move_aside(path: FilePath) -> Path:
    real = Path(os.path.realpath(path))
    return real.rename(free_name(real, "earlier"))
