"""The points that the user has drawn. Each drawing is a file in the data folder, so it needs no project."""

import contextlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.teaching.lesson_file import parse_drawn, write_drawn
from workbench.engine.teaching.playground.points import Points
from workbench.engine.writing.atomic import write_text, writing_refused

# A drawing is deleted only when it is this old and there are this many newer ones.
_KEPT_FOR, _KEPT_AT_LEAST = timedelta(days=30), 20
_STAMP = "%Y%m%d%H%M%S%f"


def _folder() -> Path:
    return user_folder("data") / "playground"


@dataclass(frozen=True)
class KeptDrawing:
    # When it was begun, a hyphen, and letters that no other window uses.
    name: str

    @classmethod
    def new(cls) -> Self:
        return cls(f"{datetime.now():{_STAMP}}-{secrets.token_hex(4)}")

    @property
    def begun(self) -> datetime:
        return datetime.strptime(self.name.partition("-")[0], _STAMP)

    @property
    def title(self) -> str:
        return f"Your points, {self.begun.day} {self.begun:%b %H:%M}"

    @property
    def _path(self) -> Path:
        return _folder() / f"{self.name}.json"

    def save(self, points: Points) -> None:
        with writing_refused(self._path):
            _folder().mkdir(exist_ok=True)
        write_text(self._path, [write_drawn(points)])

    def load(self) -> Points:
        try:
            return parse_drawn(self._path.read_text(encoding="utf-8", errors="replace"))
        except (OSError, WorkbenchError) as error:
            raise WorkbenchError(f"Cannot open {self._path}: it is missing or damaged.") from error

    def delete(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()


def kept_drawings() -> list[KeptDrawing]:
    """Newest first."""
    found = list[KeptDrawing]()
    for drawing in (KeptDrawing(path.stem) for path in sorted(_folder().glob("*.json"), reverse=True)):
        # Any other file has no time in its name.
        with contextlib.suppress(ValueError):
            if datetime.now() - drawing.begun > _KEPT_FOR and len(found) >= _KEPT_AT_LEAST:
                drawing.delete()
            else:
                found.append(drawing)
    return found
