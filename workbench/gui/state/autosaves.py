"""The files in which unsaved work is kept. Each belongs to one window at a time, which holds its lock."""

import contextlib
import secrets
import threading
import time
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.storage import journal
from workbench.engine.storage.project_file import PROJECT_SUFFIX, save_project
from workbench.engine.workflows.reproduction import file_stem
from workbench.engine.writing.atomic import DRAFT_PREFIX

# An autosave is deleted only when it is this old and there are this many newer ones.
KEPT_DAYS, KEPT_AT_LEAST = 30, 10
_DAY = 24 * 3600


def autosave_folder() -> Path:
    folder = user_folder("data") / "autosaves"
    # If it cannot be made, the first write says so.
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


class Autosave:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock_path = path.with_suffix(".lock")
        self.journal = path.with_suffix(".labels")
        self._lock = QLockFile(str(self._lock_path))
        # A lock is stale only when its process has gone, however old it is.
        self._lock.setStaleLockTime(0)
        self._writing = threading.Lock()
        self._discarded = False

    @classmethod
    def new(cls, project: Project) -> "Autosave":
        name = f"{file_stem(project.corpus.name)}-{secrets.token_hex(4)}{PROJECT_SUFFIX}"
        made = cls(autosave_folder() / name)
        made.claim()
        return made

    @property
    def modified(self) -> float:
        return max(_modified(self.path), _modified(self.journal))

    @property
    def title(self) -> str:
        when = datetime.fromtimestamp(self.modified)
        return f"{self.path.stem.rpartition('-')[0]}, {when.day} {when:%b %H:%M}"

    @property
    def was_locked(self) -> bool:
        return self._lock_path.exists()

    def claim(self) -> bool:
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def write(self, project: Project, progress: Progress) -> None:
        """On a worker."""
        with self._writing:
            save_project(project, self.path, progress, compressed=False)
        if self._discarded:
            self._delete()

    def discard(self) -> None:
        """Safe during a write, which then deletes what it wrote."""
        self._discarded = True
        self._delete()
        self.release()

    def _delete(self) -> None:
        for path in (self.path, self.journal):
            with contextlib.suppress(OSError):
                path.unlink()


def left_behind() -> list[tuple[Autosave, bool]]:
    """The autosaves that no window holds, newest first, each with whether it is newly left by a crash."""
    folder, found = autosave_folder(), list[tuple[Autosave, bool]]()
    # A kill may come before the first autosave is whole, and leave only the journal.
    journals = (
        path for path in folder.glob("*.labels") if any("step" in each for each in journal.entries(path))
    )
    paths = {*folder.glob(f"*{PROJECT_SUFFIX}"), *(path.with_suffix(PROJECT_SUFFIX) for path in journals)}
    for autosave in sorted(map(Autosave, paths), key=lambda each: each.modified, reverse=True):
        path, crashed, days = autosave.path, autosave.was_locked, (time.time() - autosave.modified) / _DAY
        if path.name.startswith(DRAFT_PREFIX):
            if days > 1:
                autosave.discard()
        elif autosave.claim():
            if days > KEPT_DAYS and len(found) >= KEPT_AT_LEAST:
                autosave.discard()
            else:
                autosave.release()
                found.append((autosave, crashed))
    return found
