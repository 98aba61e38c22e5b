"""The container of model and project files: a zip of one JSON header and numeric .npy arrays."""

import contextlib
import json
import math
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.memory import memory_limit
from workbench.engine.base.progress import Progress
from workbench.engine.base.version import __version__
from workbench.engine.writing.atomic import check_destination, replacing
from workbench.engine.writing.inputs import note_input

HEADER = "workbench.json"
SUFFIXES = {"model": ".wbmodel", "project": ".wbproject"}
MOST_BYTES = 8 * 2**30
MOST_HEADER_BYTES = 64 * 2**20
MOST_MEMBERS = 200_000
_PIECE_BYTES = 2**20
_SIGNATURE = re.compile(
    rb'PK\x03\x04.{26}workbench\.json\{\s*"format": "workbench-(model|project)"', re.DOTALL
)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
    ArithmeticError,
)


class DamagedArchive(WorkbenchError):
    """A file that is no model or project, or not a whole one."""


def kind_of(path: str | os.PathLike[str]) -> str | None:
    """Whether a file is a "model" or a "project": by its first bytes, or failing that by its suffix."""
    with contextlib.suppress(OSError, ValueError):
        if os.path.isdir(path):
            return None
        # A pipe is not looked into, since that would use up its start.
        if os.path.isfile(path):
            with open(path, "rb") as file:
                if found := _SIGNATURE.match(file.read(100)):
                    return found[1].decode("ascii")
    return next((kind for kind, suffix in SUFFIXES.items() if Path(path).suffix.lower() == suffix), None)


def _has_header(path: str | os.PathLike[str]) -> bool:
    """A suffix proves nothing: a corpus may have any name."""
    with contextlib.suppress(OSError, *_DAMAGE):
        if os.path.isfile(path):
            with zipfile.ZipFile(path) as archive:
                return HEADER in archive.namelist()
    return False


def check_archive_destination(path: str | os.PathLike[str], kind: str) -> None:
    """A model or project replaces only one of its own kind."""
    check_destination(path, revising=kind_of(path) == kind and _has_header(path))
    if os.path.isfile(path) and os.path.getsize(path) and kind_of(path) != kind:
        raise WorkbenchError(
            f"Cannot write {path}: that file is not a {kind}, and would be lost. "
            f"End the name in {SUFFIXES[kind]}."
        )


def write_archive(
    path: str | os.PathLike[str],
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Iterable[tuple[str, Array]],
    progress: Progress,
    *,
    compressed: bool = False,
    last_check: Callable[[Path], None] | None = None,
) -> None:
    """The arrays are taken one at a time, so that they need not all be in memory."""
    check_archive_destination(path, kind)
    stamped = {"format": f"workbench-{kind}", "version": version, "written_by": __version__, **header}
    method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    with (
        replacing(path, revising=True, last_check=last_check) as draft,
        zipfile.ZipFile(draft, "w", method, compresslevel=1) as archive,
    ):
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(stamped, indent=1, allow_nan=False))
        for name, array in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                _write_array(member, np.asarray(array, order="C"), progress)
        if _oversized(archive, MOST_BYTES):
            raise WorkbenchError(
                f"Cannot write {path}: the {kind} would be too large to open again "
                f"(the limit is {MOST_BYTES // 2**30} GB). Use fewer documents or features."
            )


def _write_array(member: Any, array: Array, progress: Progress) -> None:
    np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(array))
    content = array.reshape(-1).view(np.uint8)
    for start in range(0, len(content), _PIECE_BYTES):
        progress.check()
        member.write(content[start : start + _PIECE_BYTES].data)


@contextlib.contextmanager
def read_archive(
    path: str | os.PathLike[str], kind: str, version: int, progress: Progress
) -> Iterator[Saved]:
    """Yield the header and arrays. Whatever the body finds amiss in them is reported as damage."""
    damaged = (
        f"Cannot open {path}: it is not a Workbench {kind}, or it is damaged or cut short. Copy it again, "
        f"or save the {kind} again."
    )
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise WorkbenchError(f"Cannot open {path}: {reason}. Check the path.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            header = _read_header(archive, kind, version)
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            arrays = {}
            for number, member in enumerate(members):
                progress.update(f"Opening the {kind}", number / len(members))
                arrays[member.filename.removesuffix(".npy")] = _read_array(archive, member, progress)
        note_input(path)
        yield header, arrays
    except WorkbenchError as error:
        error.args = (f"Cannot open {path}: " + error.args[0],)
        raise
    except (OSError, *_DAMAGE) as error:
        raise DamagedArchive(damaged) from error


def _oversized(archive: zipfile.ZipFile, most_bytes: float) -> bool:
    members = archive.infolist()
    return (
        len(members) > MOST_MEMBERS
        or sum(member.file_size for member in members) > most_bytes
        or archive.getinfo(HEADER).file_size > MOST_HEADER_BYTES
    )


def _read_header(archive: zipfile.ZipFile, kind: str, version: int) -> dict[str, Any]:
    if _oversized(archive, limit := min(MOST_BYTES, memory_limit())):
        raise WorkbenchError(
            f"it is too large for a {kind}. On this computer the limits are {limit / 2**30:.2g} GB unpacked, "
            f"{MOST_HEADER_BYTES // 2**20} MB of JSON and {MOST_MEMBERS:,} arrays."
        )
    if any(
        each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in archive.infolist()
    ):
        raise ValueError("compression")
    with archive.open(HEADER) as stream:
        # Reading the stated size, rather than to the end, bounds what is unpacked.
        header: dict[str, Any] = json.loads(stream.read(archive.getinfo(HEADER).file_size))
    found = {f"workbench-{each}": each for each in SUFFIXES}[header["format"]]
    if found != kind:
        raise WorkbenchError(f"it is a {found}, not a {kind}. Give a {SUFFIXES[kind]} file.")
    if header["version"] > version:
        raise WorkbenchError(
            f"a newer Workbench saved it in format version {header['version']}, and this one reads up to "
            f"{version}. Upgrade Workbench."
        )
    if header["version"] < 1:
        raise ValueError("version")
    return header


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, progress: Progress) -> Array:
    with archive.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
        # The shape is checked before what it claims is allocated.
        size = math.prod(shape) * dtype.itemsize
        if dtype.kind not in "biuf" or size != member.file_size - stream.tell():
            raise ValueError(member.filename)
        content = np.empty(size, np.uint8)
        for start in range(0, size, _PIECE_BYTES):
            progress.check()
            content.data[start : start + _PIECE_BYTES] = stream.read(_PIECE_BYTES)
        return np.asarray(content.view(dtype).reshape(shape, order="F" if by_column else "C"), order="C")


def nested(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {
        name.removeprefix(f"{prefix}/"): array
        for name, array in arrays.items()
        if name.startswith(f"{prefix}/")
    }
