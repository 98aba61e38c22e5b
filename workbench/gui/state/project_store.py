"""Saving and opening the window's project, and seeing that unsaved work is never lost."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import load_project, save_project, snapshot
from workbench.gui.state.app_state import AppState
from workbench.gui.state.autosaves import Autosave, autosave_folder
from workbench.gui.state.settings import remember_file

AUTOSAVE_MS = 1000
WHERE = "It is kept under File > Recover unsaved work."
# Autosaves of a large project wait this many times as long as the last one took.
_REST = 10


def _work_in(project: Project) -> tuple[object, ...]:
    """What the user would be sorry to lose. A corpus's first run comes by itself, and so does not count."""
    notes = [(each.number, each.note) for each in project.records if each.note]
    pinned = project.pinned and project.pinned.number
    return project.experiment, max(len(project.records), 1), notes, len(project.openings), pinned


@dataclass(eq=False)
class _Kept:
    """One project, and where it is safe."""

    project: Project
    path: Path | None = None
    # Its work as it stands in its file or its sources, and in its autosave. None when it is in neither.
    saved: object = None
    autosaved: object = None
    autosave: Autosave | None = None
    saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def unsaved(self) -> bool:
        return _work_in(self.project) != self.saved

    def discard_autosave(self) -> None:
        if self.autosave:
            self.autosave.discard()
        self.autosave = self.autosaved = None


class ProjectStore(QObject):
    # `unsaved` or `path`.
    changed = Signal()
    # A line about work that another corpus has displaced, and a function that brings the work back.
    set_aside = Signal(str, object)

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self._kept: _Kept | None = None
        self._opening: tuple[_Kept, list[str]] | None = None
        # Displaced projects that are not yet safe in their autosaves, and the keys of jobs that must finish.
        self._displaced: list[_Kept] = []
        self._writes: set[object] = set()
        self._soon = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._soon.timeout.connect(self._autosave)
        state.project_changed.connect(self._adopt)
        state.modified.connect(self._notice_change)

    @property
    def path(self) -> Path | None:
        return self._kept.path if self._kept else None

    @property
    def unsaved(self) -> bool:
        return self._kept is not None and self._kept.unsaved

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
            project, warnings = load_project(path, progress)
            work = _work_in(project)
            kept = (
                _Kept(project, autosaved=work, autosave=autosave) if autosave else _Kept(project, file, work)
            )
            progress.check()
            self._opening = (kept, warnings)
            return project

        self._state.open_project(read, lambda error: self._refused(error, autosave))

    def _refused(self, error: WorkbenchError, autosave: Autosave | None) -> None:
        if autosave:
            autosave.release()
        self._state.complain(error)

    def _adopt(self) -> None:
        project, earlier, opening = self._state.project, self._kept, self._opening
        assert project is not None
        self._opening = None
        if earlier and earlier.project is project:
            return
        if opening and opening[0].project is project:
            self._kept, warnings = opening
        else:
            saved = _work_in(project) if project.sources or project.built_in else None
            self._kept, warnings = _Kept(project, saved=saved), []
        if self._kept in self._displaced:
            self._displaced.remove(self._kept)
        if self._kept.path:
            # After the window has noted the corpus's own file, so that the project comes first.
            QTimer.singleShot(0, self, lambda path=self._kept.path: remember_file(str(path)))
        self._state.notify(*warnings, level="warning", topic="project")
        self._state.notify(topic="recovery")
        self._soon.setInterval(AUTOSAVE_MS)
        if earlier and earlier.unsaved:
            self._displace(earlier)
        elif earlier:
            earlier.discard_autosave()

    def _displace(self, kept: _Kept) -> None:
        name = kept.project.corpus.name
        self._displaced.append(kept)

        def safe() -> None:
            assert kept.autosave is not None
            self._displaced.remove(kept)
            kept.autosave.release()
            path = str(kept.autosave.path)
            self.set_aside.emit(
                f"Your work on {name} was not saved. {WHERE}",
                lambda: self.open(path),
            )

        def failed(error: WorkbenchError) -> None:
            self.set_aside.emit(
                f"Your unsaved work on {name} is only in memory. Restore it and save it. {error}",
                lambda: self._bring_back(kept),
            )

        if kept.autosaved == _work_in(kept.project) and not self._state.jobs.running(kept):
            safe()
        else:
            self._writes.add(kept)
            self._write_autosave(kept, safe, failed)

    def _bring_back(self, kept: _Kept) -> None:
        self._opening = (kept, [])
        self._state.open_project(lambda _: kept.project)

    def bring_back_displaced(self) -> bool:
        """Show a displaced project whose autosave failed, if there is one."""
        if self._displaced:
            self._bring_back(self._displaced[-1])
        return bool(self._displaced)

    def _notice_change(self) -> None:
        if self._kept and not self.unsaved:
            self._kept.discard_autosave()
        elif not self._soon.isActive():
            self._soon.start()
        self.changed.emit()

    def _autosave(self) -> None:
        kept, started = self._kept, time.perf_counter()
        if kept is None or not kept.unsaved:
            return
        if self._state.jobs.running(kept):
            self._soon.start()
            return

        def done() -> None:
            self._state.notify(topic="autosave")
            self._soon.setInterval(max(AUTOSAVE_MS, round(1000 * _REST * (time.perf_counter() - started))))

        def failed(error: WorkbenchError) -> None:
            line = f"Autosave failed, so save the project yourself. {error}"
            self._state.notify(line, level="warning", topic="autosave")

        self._write_autosave(kept, done, failed)

    def _write_autosave(
        self, kept: _Kept, done: Callable[[], object], failed: Callable[[WorkbenchError], object]
    ) -> None:
        autosave = kept.autosave = kept.autosave or Autosave.new(kept.project)
        copy = snapshot(kept.project)

        def landed(_: None) -> None:
            if kept.autosave is autosave:
                kept.autosaved = _work_in(copy)
                done()

        self._state.jobs.start(
            kept, "", lambda progress: autosave.write(copy, progress), landed, failed, silent=True
        )

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """In the background. `then` is called only if it succeeds."""
        if (kept := self._kept) is None:
            return
        copy = snapshot(kept.project)

        def work(progress: Progress) -> None:
            # An earlier, cancelled save must not land after this one.
            with kept.saving:
                save_project(copy, path, progress)

        def done(_: None) -> None:
            kept.path, kept.saved = path, _work_in(copy)
            remember_file(os.path.abspath(path))
            self._state.notify(topic="error")
            self._state.notify(f"Saved {path}.")
            self._notice_change()
            then()

        self._writes.add(("save", path))
        self._state.jobs.start(("save", path), "Saving the project", work, done)

    def let_go(self) -> None:
        """The window is closing, and what is unsaved is not wanted."""
        self._soon.stop()
        if self._kept:
            self._kept.discard_autosave()
