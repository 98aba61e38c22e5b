"""Saving and opening the window's project, and seeing that unsaved work is never lost."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.storage import journal
from workbench.engine.storage.project_file import load_project, save_project, snapshot
from workbench.engine.workflows.starting import checks_at_stake, labels_at_stake, recover_project
from workbench.engine.writing.conflicts import Conflict
from workbench.gui.state.app_state import AppState
from workbench.gui.state.autosaves import Autosave, autosave_folder
from workbench.gui.state.settings import remember_file

AUTOSAVE_MS = 1000
RECOVERY_HINT = "It is kept under File > Recover unsaved work."
# Autosaves of a large project wait this many times as long as the last one took.
_BACKOFF = 10


def _work_in(project: Project) -> tuple[object, ...]:
    """What the user would be sorry to lose. A corpus's first run comes by itself, and so does not count."""
    notes = [(each.number, each.note) for each in project.records if each.note]
    pinned = project.pinned and project.pinned.number
    answers = {
        each.lesson: (each.answers, each.drawn) for each in project.worksheets if each.answers or each.drawn
    }
    runs = max(len(project.records), 1)
    return (
        project.experiment,
        runs,
        notes,
        len(project.openings),
        pinned,
        answers,
        project.hand_weights,
        project.student,
        project.batches,
    )


@dataclass(eq=False)
class _Stored:
    """One project, and where it is safe."""

    project: Project
    path: Path | None = None
    # Its work as it stands in its file or its sources, and in its autosave. None when it is in neither.
    saved: object = None
    autosaved: object = None
    autosave: Autosave | None = None
    # The last of the project's steps that its autosave and journal hold between them.
    journalled: int | None = None
    saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def unsaved(self) -> bool:
        return _work_in(self.project) != self.saved

    def claimed_autosave(self) -> Autosave:
        if self.autosave is None:
            self.autosave = Autosave.new(self.project)
            with contextlib.suppress(OSError):
                journal.append(self.autosave.journal, journal.opening(self.project, self.path))
        return self.autosave

    def discard_autosave(self) -> None:
        if self.autosave:
            self.autosave.discard()
        self.autosave = self.autosaved = self.journalled = None


class ProjectStore(QObject):
    # `unsaved` or `path`.
    changed = Signal()
    # A line about work that another corpus has displaced, and a function that brings the work back.
    set_aside = Signal(str, object)
    # A path that holds other work, and a function that saves after all: there, or at another path.
    conflicted = Signal(object, object)

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self._current: _Stored | None = None
        self._opening: tuple[_Stored, list[str]] | None = None
        # Displaced projects that are not yet safe in their autosaves, and the keys of jobs that must finish.
        self._displaced: list[_Stored] = []
        self._writes: set[object] = set()
        self._soon = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._soon.timeout.connect(self._autosave)
        state.project_changed.connect(self._adopt)
        state.modified.connect(self._notice_change)
        state.stepped.connect(self._journal)

    @property
    def path(self) -> Path | None:
        return self._current.path if self._current else None

    @property
    def unsaved(self) -> bool:
        return self._current is not None and self._current.unsaved

    @property
    def unsaved_labels(self) -> int:
        if (stored := self._current) is None or not stored.unsaved:
            return 0
        earlier = stored.saved[0].corpus if isinstance(stored.saved, tuple) else None
        batches = stored.saved[-1] if isinstance(stored.saved, tuple) else ()
        return labels_at_stake(stored.project.corpus, earlier) + checks_at_stake(
            stored.project.batches, batches
        )

    @property
    def writing(self) -> bool:
        """Whether a write is under way that closing the window must not cut short."""
        self._writes = set(filter(self._state.jobs.running, self._writes))
        return bool(self._writes)

    def open(self, path: str) -> None:
        self._opening = None
        file = Path(os.path.abspath(path))
        autosave = Autosave(file) if file.parent == autosave_folder().absolute() else None
        if autosave and not autosave.claim():
            self._state.complain(f"The work on {autosave.title} is open in a window already.")
            return

        def read(progress: Progress) -> Project:
            if autosave:
                project, warnings = recover_project(file, autosave.journal, progress)
                stored = _Stored(project, autosave=autosave)
            else:
                project, warnings = load_project(path, progress)
                stored = _Stored(project, file, _work_in(project))
            progress.check()
            self._opening = (stored, warnings)
            return project

        self._state.open_project(read, lambda error: self._refused(error, autosave))

    def _refused(self, error: WorkbenchError, autosave: Autosave | None) -> None:
        if autosave:
            autosave.release()
        self._state.complain(error)

    def _adopt(self) -> None:
        project, earlier, opening = self._state.project, self._current, self._opening
        assert project is not None
        self._opening = None
        if earlier and earlier.project is project:
            return
        if opening and opening[0].project is project:
            self._current, warnings = opening
        else:
            saved = _work_in(project) if project.sources or project.built_in else None
            self._current, warnings = _Stored(project, saved=saved), []
        if self._current in self._displaced:
            self._displaced.remove(self._current)
        if self._current.path:
            # After the window has noted the corpus's own file, so that the project comes first.
            QTimer.singleShot(0, self, lambda path=self._current.path: remember_file(str(path)))
        self._state.notify(*warnings, level="warning", topic="project")
        self._state.notify(topic="recovery")
        self._soon.setInterval(AUTOSAVE_MS)
        if earlier and earlier.unsaved:
            self._displace(earlier)
        elif earlier:
            earlier.discard_autosave()

    def _displace(self, stored: _Stored) -> None:
        name = stored.project.corpus.name
        self._displaced.append(stored)

        def safe() -> None:
            assert stored.autosave is not None
            self._displaced.remove(stored)
            stored.autosave.release()
            path = str(stored.autosave.path)
            self.set_aside.emit(
                f"Workbench has a copy of your unsaved work on {name}. {RECOVERY_HINT}",
                lambda: self.open(path),
            )

        def failed(error: WorkbenchError) -> None:
            self.set_aside.emit(
                f"Your unsaved work on {name} is only in memory. Restore it and save it. {error}",
                lambda: self._bring_back(stored),
            )

        if stored.autosaved == _work_in(stored.project) and not self._state.jobs.running(stored):
            safe()
        else:
            self._writes.add(stored)
            self._write_autosave(stored, safe, failed)

    def _bring_back(self, stored: _Stored) -> None:
        self._opening = (stored, [])
        self._state.open_project(lambda _: stored.project)

    def bring_back_displaced(self) -> bool:
        """Show a displaced project whose autosave failed, if there is one."""
        if self._displaced:
            self._bring_back(self._displaced[-1])
        return bool(self._displaced)

    def _notice_change(self) -> None:
        if self._current and not self.unsaved:
            self._current.discard_autosave()
        elif not self._soon.isActive():
            self._soon.start()
        self.changed.emit()

    def _journal(self, entry: journal.JournalEntry) -> None:
        """A large project is written seldom, so each label goes to its journal at once."""
        if (stored := self._current) is None or not stored.unsaved:
            return
        # If the disk is full, the next autosave says so.
        with contextlib.suppress(OSError):
            journal.append(stored.claimed_autosave().journal, entry)
        if stored.journalled != entry["step"] - 1:
            self._state.jobs.cancel(stored)
            self._autosave()
        stored.journalled = entry["step"]

    def _autosave(self) -> None:
        stored, started = self._current, time.perf_counter()
        if stored is None or not stored.unsaved:
            return
        if self._state.jobs.running(stored):
            self._soon.start()
            return

        def done() -> None:
            self._state.notify(topic="autosave")
            self._soon.setInterval(max(AUTOSAVE_MS, round(1000 * _BACKOFF * (time.perf_counter() - started))))

        def failed(error: WorkbenchError) -> None:
            line = f"Autosave failed, so save the project yourself. {error}"
            self._state.notify(line, level="warning", topic="autosave")

        self._write_autosave(stored, done, failed)

    def _write_autosave(
        self, stored: _Stored, done: Callable[[], object], failed: Callable[[WorkbenchError], object]
    ) -> None:
        autosave = stored.claimed_autosave()
        copy = snapshot(stored.project)
        stored.journalled = copy.steps

        def landed(_: None) -> None:
            if stored.autosave is autosave:
                stored.autosaved = _work_in(copy)
                done()

        self._state.jobs.start(
            stored, "", lambda progress: autosave.write(copy, progress), landed, failed, silent=True
        )

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """In the background. `then` is called only if it succeeds."""
        if self._current:
            self._save(self._current, path, then)

    def _save(self, stored: _Stored, path: Path, then: Callable[[], object]) -> None:
        copy = snapshot(stored.project)

        def work(progress: Progress) -> None:
            # An earlier, cancelled save must not land after this one.
            with stored.saving:
                save_project(copy, path, progress)

        def done(_: None) -> None:
            stored.path, stored.saved = path, _work_in(copy)
            remember_file(os.path.abspath(path))
            self._state.notify(topic="error")
            self._state.notify(f"Saved {path}.")
            self._notice_change()
            then()

        def failed(error: WorkbenchError) -> None:
            if isinstance(error, Conflict):
                self.conflicted.emit(path, partial(save_after_all, error.stamp))
            else:
                self._state.complain(error)

        def save_after_all(stamp: str, chosen: Path) -> None:
            if chosen == path:
                # Only what was asked about: a file that has changed once more is asked about again.
                stored.project.stamps.add(stamp)
            self._save(stored, chosen, then)

        self._writes.add(("save", path))
        self._state.jobs.start(("save", path), "Saving the project", work, done, failed)

    def close(self) -> None:
        """The window is closing without a save. Labels are never thrown away: they stay recoverable."""
        self._soon.stop()
        if self._current and self._current.autosave and self.unsaved_labels:
            self._current.autosave.release()
        elif self._current:
            self._current.discard_autosave()

    def keep_labels(self) -> None:
        """Start a last autosave, so that edits which the journal lacks can be recovered with the labels."""
        if (stored := self._current) and self.unsaved_labels and stored.autosaved != _work_in(stored.project):
            self._writes.add(stored)
            self._write_autosave(stored, lambda: None, lambda _: None)
