"""Finding the hand-ins in a folder or a zip file, as course sites give them."""

import hashlib
import io
import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from workbench.engine.base.errors import WorkbenchError, cannot_open
from workbench.engine.base.progress import Progress
from workbench.engine.features.templates.files import checksum
from workbench.engine.reading import limits
from workbench.engine.reading.containers.archives import ARCHIVE_DAMAGE, HOUSEKEEPING, zip_name
from workbench.engine.writing.archive import SUFFIXES
from workbench.engine.writing.atomic import write_bytes

MOST_FILE_BYTES = 200 * limits.MEGABYTE
MOST_CODE_BYTES = limits.MEGABYTE
# How course sites name a student's folder or file. The group is the student.
_SITE_NAMES = tuple(
    map(
        re.compile,
        (
            r"(.+?)_\d+_assignsubmission_.*",  # Moodle
            r"\d+-\d+ - (.+?) ?- .*",  # Brightspace
            r".+_([^_]+)_attempt_\d{4}(?:-\d\d){5}.*",  # Blackboard
            r"([^_]+)_(?:(?i:late)_)?\d{3,}_\d{3,}_.+",  # Canvas
        ),
    )
)
PathParts = tuple[str, ...]


@dataclass(frozen=True)
class HandedFile:
    # Its place in what the teacher opened, and the student whom that place suggests.
    name: str
    owner: str
    # Of its content.
    digest: str = ""
    # A copy that a worker can open, or else why there is none.
    path: Path | None = None
    problem: str = ""


@dataclass
class HandedFiles:
    projects: list[HandedFile] = field(default_factory=list)
    # The Python files that came with them, by checksum.
    code: dict[str, bytes] = field(default_factory=dict)
    # Those for whom the course site has files, but no project.
    without_project: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Found:
    steps: PathParts
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.steps[-1])[1].lower()

    def content(self, most: int) -> bytes:
        if self.size > most:
            raise WorkbenchError(f"The file is over the limit of {most // limits.MEGABYTE} MB.")
        try:
            with self.open() as stream:
                # Reading the stated size, rather than to the end, bounds what is unpacked.
                return stream.read(self.size + 1)
        except (*ARCHIVE_DAMAGE, RuntimeError) as error:
            raise _unreadable(error) from error


def _unreadable(error: Exception) -> WorkbenchError:
    if isinstance(error, OSError) and error.strerror:
        return WorkbenchError(f"The file cannot be read: {error.strerror.lower()}.")
    return WorkbenchError(f"The file {'needs a password' if 'password' in str(error) else 'is damaged'}.")


def site_name(steps: PathParts) -> str:
    found = (match for step in steps for pattern in _SITE_NAMES if (match := pattern.fullmatch(step)))
    if (match := next(found, None)) is None:
        return ""
    # When Moodle hides the names, only the number tells students apart.
    return " ".join(match[0].split("_")[:2]) if match[1] == "Participant" else match[1].strip()


def _on_disk(path: Path, steps: PathParts) -> _Found:
    return _Found(steps, path.stat().st_size, lambda: path.open("rb"))


def _in_folder(folder: Path, progress: Progress) -> Iterator[_Found]:
    for place, inner, names in os.walk(folder):
        progress.update(f"Looking in {folder.name}")
        inner[:] = sorted(name for name in inner if not HOUSEKEEPING.fullmatch(name))
        for path in (Path(place, name) for name in sorted(names) if not HOUSEKEEPING.fullmatch(name)):
            if path.is_file():
                yield _on_disk(path, path.relative_to(folder).parts)


def _in_zip(source: IO[bytes] | Path, above: PathParts) -> list[_Found]:
    """A member's name is only ever shown, so it cannot lead anywhere."""
    try:
        archive = zipfile.ZipFile(source)
    except (*ARCHIVE_DAMAGE, RuntimeError, ValueError) as error:
        raise _unreadable(error) from error
    named = ((tuple(filter(None, re.split(r"[/\\]", zip_name(each)))), each) for each in archive.infolist())
    return [
        _Found((*above, *steps), member.file_size, partial(archive.open, member))
        for steps, member in sorted(named, key=lambda item: item[0])
        if steps and not member.is_dir()
        if not any(HOUSEKEEPING.fullmatch(step) for step in steps if step.strip("."))
    ]


def _given(path: Path, progress: Progress) -> list[_Found]:
    try:
        if path.is_dir():
            return list(_in_folder(path, progress))
        found = _on_disk(path, (path.name,))
        return _in_zip(path, ()) if found.suffix == ".zip" else [found]
    except OSError as error:
        raise cannot_open(path, error) from error
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot open {path}. {error} Download it again.") from error


def _owners(places: Sequence[PathParts]) -> list[str]:
    """The name that the course site gives; or else that of the student's own folder, or of the file."""
    sizes = Counter(steps[:depth] for steps in places for depth in range(1, len(steps)))

    def owner(steps: PathParts) -> str:
        own = (steps[depth - 1] for depth in range(1, len(steps)) if sizes[steps[:depth]] == 1)
        return site_name(steps) or re.sub(r"(?i)\.(zip|wbproject)$", "", next(own, steps[-1]))

    return list(map(owner, places))


def collect(paths: Sequence[str], scratch: Path, progress: Progress) -> HandedFiles:
    """Copy each project into `scratch`. A student's own zip file is looked into too."""
    files, code, seen = list[tuple[PathParts, str, Path | None, str]](), dict[str, bytes](), set[str]()

    def take(found: _Found, depth: int) -> None:
        progress.update("Collecting the hand-ins")
        seen.add(site_name(found.steps))
        try:
            if found.suffix == SUFFIXES["project"]:
                content = found.content(MOST_FILE_BYTES)
                write_bytes(copy := scratch / f"{len(files)}{SUFFIXES['project']}", content)
                files.append((found.steps, hashlib.sha256(content).hexdigest(), copy, ""))
            elif found.suffix == ".zip" and depth < limits.NESTED_ARCHIVES - 1:
                inner = _in_zip(io.BytesIO(found.content(MOST_FILE_BYTES)), found.steps)
                _check_size(inner, found)
                for each in inner:
                    take(each, depth + 1)
            elif found.suffix == ".py":
                content = found.content(MOST_CODE_BYTES).replace(b"\r\n", b"\n")
                code[checksum(content)] = content
        except WorkbenchError as error:
            if found.suffix != ".py":
                files.append((found.steps, "", None, str(error)))

    for path in paths:
        for found in _given(Path(path).expanduser(), progress):
            take(found, 0)
    if not files:
        raise WorkbenchError(
            f"There is no {SUFFIXES['project']} file in {', '.join(paths)}. "
            "Give the folder or the zip file that holds the students' projects."
        )
    owners = _owners([steps for steps, *_ in files])
    projects = [
        HandedFile("/".join(steps), owner, digest, copy, problem)
        for (steps, digest, copy, problem), owner in zip(files, owners, strict=True)
    ]
    return HandedFiles(projects, code, sorted(seen - {"", *owners}))


def _check_size(inner: list[_Found], packed: _Found) -> None:
    """Projects are packed already, so an honest zip file of them is about as large as they are."""
    wanted = [each for each in inner if each.suffix in (".zip", ".py", SUFFIXES["project"])]
    if sum(max(each.size, 2000) for each in wanted) > 10 * packed.size + limits.MEGABYTE:
        raise WorkbenchError("The zip file unpacks to far more than its own size, so it was not opened.")
