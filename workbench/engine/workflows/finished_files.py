"""The record of each file that has been labelled, by which a job goes on after a crash."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.engine.base.arrays import Saved
from workbench.engine.base.errors import cannot_open
from workbench.engine.base.progress import Progress
from workbench.engine.storage.message_packing import pack_messages, unpack_messages
from workbench.engine.writing.atomic import replacing

_HEADER = "header"


@dataclass(frozen=True)
class FileOutcome:
    """All that is kept of a labelled file, beside its output."""

    texts: int
    warnings: tuple[str, ...]
    assumptions: tuple[str, ...]
    # From `Tally.to_saved`.
    tally: Saved


class FileRecord(NamedTuple):
    # It stands for all that the output depends on.
    key: str
    output_checksum: str
    outcome: FileOutcome


def file_checksum(path: Path, progress: Progress) -> str:
    digest = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while chunk := file.read(2**20):
                progress.check()
                digest.update(chunk)
    except OSError as error:
        raise cannot_open(path, error) from error
    return digest.hexdigest()


def write_record(path: Path, record: FileRecord) -> None:
    """Like a model, a record holds only JSON and numbers."""
    key, output_checksum, outcome = record
    header = {"key": key, "output": output_checksum, "texts": outcome.texts, "tally": outcome.tally[0]}
    header |= pack_messages("warnings", outcome.warnings) | pack_messages("assumptions", outcome.assumptions)
    arrays = {_HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8), **outcome.tally[1]}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def read_record(path: Path) -> FileRecord | None:
    """None unless there is a whole record."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            header = json.loads(saved[_HEADER].tobytes())
            tally = header["tally"], {name: saved[name] for name in saved.files if name != _HEADER}
        notes = unpack_messages("warnings", header), unpack_messages("assumptions", header)
        return FileRecord(header["key"], header["output"], FileOutcome(header["texts"], *notes, tally))
    except (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        return None
