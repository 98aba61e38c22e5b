"""The models of costly learners, which are kept for as long as a run may want them.

A project's models are files in the user's cache folder. They take no memory while another run is in view,
and they are still there when the project is opened again on this machine.
"""

import contextlib
import re
import uuid
from collections.abc import Mapping
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.model.classifier import Classifier, ModelContents
from workbench.engine.model.file import read_contents, save_model

# Beyond this, the files that have gone longest unused are deleted.
BUDGET_BYTES = 3_000_000_000
# The names of the collections that this process has made or opened, whose files it never deletes.
_in_use: set[str] = set()


def kept_folder() -> Path:
    return user_folder("cache") / "models"


class KeptModels:
    """Those of one revision of a corpus. A model's `key` is a digest of all that it was trained with."""

    def __init__(self, name: str = "") -> None:
        if name and not re.fullmatch("[0-9a-f]{32}", name):
            raise ValueError("the name of the kept models")
        self.name = name or uuid.uuid4().hex
        self._in_memory: dict[str, Mapping[str, Classifier]] = {}
        if name:
            _in_use.add(name)

    def _path(self, key: str) -> Path:
        return kept_folder() / f"{self.name}-{key}.wbmodel"

    def __contains__(self, key: str) -> bool:
        return key in self._in_memory or self._path(key).is_file()

    def keep(self, key: str, model: ModelContents, progress: Progress, *, on_disk: bool) -> None:
        self._in_memory[key] = model.tasks
        # With a full disk it stays in memory.
        with contextlib.suppress(OSError, WorkbenchError):
            if on_disk:
                _in_use.add(self.name)
                kept_folder().mkdir(exist_ok=True)
                _make_room(model.size)
                save_model(model, self._path(key), progress)
                del self._in_memory[key]

    def recall(self, key: str, progress: Progress) -> Mapping[str, Classifier] | None:
        if key in self._in_memory or key not in self:
            return self._in_memory.get(key)
        try:
            tasks = read_contents(path := self._path(key), progress).tasks
        except WorkbenchError as error:
            # A damaged file is forgotten, so that the model can be trained again.
            if error.__cause__ is None:
                raise
            path.unlink(missing_ok=True)
            return None
        with contextlib.suppress(OSError):
            path.touch()
        return tasks


def _make_room(wanted: int) -> None:
    total = wanted
    for path in sorted(kept_folder().glob("*.wbmodel"), key=lambda each: -each.stat().st_mtime):
        total += path.stat().st_size
        if total > BUDGET_BYTES and path.name.partition("-")[0] not in _in_use:
            path.unlink()
