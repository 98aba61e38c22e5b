"""The user's own template files: each is run when chosen, and again whenever it is saved."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.document import TemplateFailed
from workbench.engine.features.templates.files import load_templates
from workbench.engine.model.requirements import awaited_files, with_supplied_files
from workbench.gui.state.app_state import AppState
from workbench.plots.canvas.text import excerpt

# An editor may save in several steps.
_SETTLE_MS = 200


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size


class TemplateFiles(QObject):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        # What to try again once a file has been supplied, such as opening a model.
        self.waiting: Callable[[], object] | None = None
        self._stamps: dict[str, tuple[int, int] | None] = {}
        # Files that were chosen, but have not yet run without a fault.
        self._unused: set[str] = set()
        self._watcher = QFileSystemWatcher(self)
        self._settled = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settled.timeout.connect(self._reload)
        for signal in (self._watcher.fileChanged, self._watcher.directoryChanged):
            signal.connect(lambda *_: self._settled.start())
        state.jobs.failed.connect(self._show_document)
        state.project_changed.connect(self._stop_waiting)

    def _stop_waiting(self) -> None:
        self.waiting = None

    def use(self, path: str) -> None:
        path = os.path.abspath(path)
        self._unused.add(path)
        self._load(path)

    def _reload(self) -> None:
        for path, stamp in list(self._stamps.items()):
            if _stamp(path) not in (stamp, None):
                self._load(path)

    def _load(self, path: str) -> None:
        self._stamps[path] = _stamp(path)
        # Many editors replace the file, which ends its watch. Its folder tells of that.
        watched = {*self._watcher.files(), *self._watcher.directories()}
        for each in {path, os.path.dirname(path)} - watched:
            if os.path.exists(each):
                self._watcher.addPath(each)
        self._state.jobs.start(
            ("template", path),
            "Running the template file",
            partial(load_templates, path),
            partial(self._adopt, path),
        )

    def _adopt(self, path: str, kinds: list[type[Template]]) -> None:
        state, chosen = self._state, path in self._unused
        self._unused.discard(path)
        waiting, self.waiting = self.waiting, None
        state.notify(topic="error")
        records = state.project.records if state.project else []
        if awaited := [each for each in records if awaited_files(each.run.recipe)]:
            for record in awaited:
                record.run = replace(record.run, recipe=with_supplied_files(record.run.recipe))
            state.notify(topic="project")
        state.templates_changed.emit()
        if state.recipe is not None:
            recipe = state.recipe.with_file_templates(kinds, add=chosen and waiting is None)
            if state.record and state.record.run.recipe == recipe:
                state.restore(state.record)
            else:
                state.set_recipe(recipe)
                state.select(state.record, chosen=False)
        if waiting:
            waiting()
        elif chosen:
            state.notify(f"Edit {path} in any editor. Workbench trains again each time you save it.")

    def _show_document(self, error: WorkbenchError) -> None:
        state, corpus = self._state, self._state.corpus
        if not isinstance(error, TemplateFailed) or corpus is None or error.document not in corpus.ids:
            return
        row = corpus.ids.index(error.document)
        if row in state.visible_rows():
            state.select_document(row)
            about = f"The document reads: “{excerpt(corpus.texts[row], corpus.target(row))}”"
        else:
            about = "That document is in the test set, so it is not shown."
        state.notify(str(error), about, level="error", topic="error")
