"""The container of model and project files: a zip of one JSON header and numeric .npy arrays."""

import contextlib
import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from workbench.engine.arrays import Array, Saved
from workbench.engine.errors import WorkbenchError
from workbench.engine.progress import Progress
from workbench.engine.storage.atomic import replacing
from workbench.engine.version import __version__

HEADER = "workbench.json"
MOST_BYTES = 8 * 2**30
MOST_HEADER_BYTES = 256 * 2**20
MOST_MEMBERS = 200_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
)


def write_archive(
    path: str | os.PathLike[str], kind: str, version: int, saved: Saved, progress: Progress
) -> None:
    header, arrays = saved
    stamped = {"format": f"workbench-{kind}", "version": version, "written_by": __version__, **header}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(stamped, indent=1, allow_nan=False))
        for number, (name, array) in enumerate(arrays.items()):
            progress.update(f"Saving the {kind}", number / len(arrays))
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), version=(1, 0), allow_pickle=False)


@contextlib.contextmanager
def read_archive(
    path: str | os.PathLike[str], kind: str, version: int, progress: Progress
) -> Iterator[Saved]:
    """Yield the header and arrays. Whatever the body finds amiss in them is reported as damage to the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = _read_header(archive, kind, version)
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            arrays = {}
            for number, member in enumerate(members):
                progress.update(f"Opening the {kind}", number / len(members))
                arrays[member.filename.removesuffix(".npy")] = _read_array(archive, member)
        yield header, arrays
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot open {path}: {error}") from error
    except OSError as error:
        raise WorkbenchError(
            f"Cannot open {path}: {(error.strerror or str(error)).lower()}. Check the path."
        ) from error
    except _DAMAGE as error:
        raise WorkbenchError(
            f"Cannot open {path}: it is not a Workbench {kind}, or it is damaged or cut short. "
            f"Copy it again, or save the {kind} anew."
        ) from error


def _read_header(archive: zipfile.ZipFile, kind: str, version: int) -> dict[str, Any]:
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if (
        len(members) > MOST_MEMBERS
        or unpacked > MOST_BYTES
        or archive.getinfo(HEADER).file_size > MOST_HEADER_BYTES
    ):
        raise WorkbenchError(
            f"it is too large for a {kind} (the limit is {MOST_BYTES // 2**30} GB unpacked)."
        )
    header: dict[str, Any] = json.loads(archive.read(HEADER))
    if header["format"] != f"workbench-{kind}":
        raise WorkbenchError(f"it is a {header['format'].removeprefix('workbench-'):.20}, not a {kind}.")
    if header["version"] > version:
        raise WorkbenchError(
            f"a newer Workbench saved it in format version {header['version']}, and this one reads up to "
            f"{version}. Upgrade Workbench."
        )
    return header


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array:
    with archive.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        # The shape is checked before numpy allocates what it claims.
        if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize > member.file_size:
            raise ValueError(member.filename)
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)


def nested(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {
        name.removeprefix(f"{prefix}/"): array
        for name, array in arrays.items()
        if name.startswith(f"{prefix}/")
    }
