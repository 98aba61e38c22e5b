"""What the shortcuts of all operating systems share."""

import contextlib
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import bundled
from workbench.engine.writing.archive import SUFFIXES
from workbench.engine.writing.exports import LESSON_SUFFIX

APP_ID = "org.workbench.Workbench"
SUMMARY = "Experiments in text classification and word-sense disambiguation"
FILE_KINDS = {"project": SUFFIXES["project"], "model": SUFFIXES["model"], "lesson": LESSON_SUFFIX}
# What follows Python's own path. -P keeps the working folder, which may be a downloaded corpus, off the
# import path.
ARGUMENTS = ("-P", "-m", "workbench")
ICON = bundled("resources") / "icons" / "workbench.svg"


class Shortcut(ABC):
    """A shortcut to this copy of Workbench, for this user only. Its methods may run on a worker."""

    # Where the user will find it, as in "Workbench is now in the Start menu".
    place: str
    path: Path

    def exists(self) -> bool:
        return self.path.exists() and self._is_ours()

    def add(self) -> None:
        """Replaces a shortcut to another copy of Workbench."""
        with self._explaining("add Workbench to"):
            if self.path.exists() and not self._is_ours():
                raise WorkbenchError(f"{self.path} belongs to another program. Rename it, and try again.")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._add()

    def remove(self) -> None:
        with self._explaining("remove Workbench from"):
            if self.exists():
                self._remove()

    @contextlib.contextmanager
    def _explaining(self, doing: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise WorkbenchError(f"Cannot {doing} {self.place}. {where}{error.strerror or error}.") from error

    def _is_ours(self) -> bool:
        """Other programs are called Workbench too."""
        return True

    @abstractmethod
    def _add(self) -> None: ...

    @abstractmethod
    def _remove(self) -> None: ...


def icon_file(format: str, pixels: int) -> bytes:
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    file = QBuffer()
    QImageWriter(file, format.encode()).write(image)
    return bytes(file.data().data())


def announce(*command: str | Path) -> None:
    """Run a program that tells the desktop what has changed. A desktop without it has no need to be told."""
    with contextlib.suppress(FileNotFoundError):
        subprocess.run(command, capture_output=True)
