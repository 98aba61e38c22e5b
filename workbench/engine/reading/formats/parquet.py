"""Parquet and Arrow, as Hugging Face and pandas write them."""

import io
import json
from collections.abc import Iterator
from typing import Any

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.reading import limits
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.json_records import Numbered, table_of
from workbench.engine.reading.source import SourceFile, Unreadable
from workbench.engine.reading.table import RawTable

_BATCH_ROWS = 256


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """By column, the names that the datasets library keeps for its class numbers."""
    found = {}
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features") or {}
    for column, feature in features.items():
        # A list of classes is described in either of these ways.
        feature = feature[0] if isinstance(feature, list) and feature else feature
        feature = feature.get("feature", feature) if isinstance(feature, dict) else None
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and feature.get("names"):
            found[column] = feature["names"]
    return found


def _named(value: Any, names: list[str]) -> Any:
    """That library writes -1 for no label."""
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    if isinstance(value, int) and value < len(names):
        return names[value] if value >= 0 else None
    return value


def _rows(source: SourceFile) -> Iterator[Numbered]:
    from arro3.io import read_ipc, read_ipc_stream, read_parquet

    stream, done, size = io.BytesIO(source.content()), 0, 0
    if source.head.startswith(b"PAR1"):
        batches = read_parquet(stream, batch_size=_BATCH_ROWS)
    else:
        batches = (read_ipc if source.head.startswith(b"ARROW1") else read_ipc_stream)(stream)
    names = _class_names(batches.schema.metadata)
    if names:
        source.session.assume(f"The file names the classes of {quoted(names)}, and -1 means no label.")
    for batch in batches:
        source.session.progress.update(f"Reading {source.path[-1]}")
        size += batch.nbytes
        limits.check_unpacked_size(source.name, size, source.size)
        limits.check_unpacked_rows(source.name, done + batch.num_rows, source.size)
        if (done + batch.num_rows) * batch.num_columns > limits.SHEET_CELLS:
            raise WorkbenchError(
                f"{source.name} is over the limit of {limits.SHEET_CELLS:,} cells. Open a part."
            )
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            done += 1
            row = dict(zip(batch.column_names, cells, strict=True))
            yield done, row | {name: _named(row[name], names[name]) for name in names if name in row}


def _read(source: SourceFile) -> RawTable:
    try:
        return table_of(_rows(source), source, "row")
    except (WorkbenchError, Cancelled, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # A panic in Rust is not an Exception.
        reason = "it is damaged, or has a column of an unusual type"
        raise Unreadable(source.name, reason, "Fetch it again, or save it as CSV.") from error


def _recognises(source: SourceFile) -> bool:
    marked = source.head.startswith((b"PAR1", b"ARROW1")) and b"\0" in source.head
    return marked or source.suffix in (".parquet", ".arrow")


PARQUET = Reader("parquet", "Parquet or Arrow", _recognises, _read)
