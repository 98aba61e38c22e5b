"""Parquet and Arrow, as Hugging Face and pandas write them."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.reading import limits
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.json_records import Numbered, table_of
from workbench.engine.reading.source import NoRows, SourceFile, Unreadable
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


def _check_limits(source: SourceFile, size: int, rows: int, columns: int) -> None:
    limits.check_unpacked_size(source.name, size, source.size)
    limits.check_unpacked_rows(source.name, rows, source.size)
    if rows * columns > limits.SHEET_CELLS:
        raise WorkbenchError(
            f"{source.name} is over the limit of {limits.SHEET_CELLS:,} cells. Save a part of it as a new "
            "file, and open that."
        )


def _batches(source: SourceFile, stream: IO[bytes]) -> Any:
    from arro3.io import read_ipc, read_ipc_stream, read_parquet

    if source.head.startswith(b"PAR1"):
        return read_parquet(stream, batch_size=_BATCH_ROWS)
    return (read_ipc if source.head.startswith(b"ARROW1") else read_ipc_stream)(stream)


def has_nested_columns(source: SourceFile) -> bool:
    """The keys within such a column show only in the rows where it is filled."""
    from arro3.core import DataType

    with _damage_explained(source), source.open() as stream:
        return any(map(DataType.is_struct, _batches(source, stream).schema.types))


def _rows(source: SourceFile, stream: IO[bytes], *, kept: bool) -> Iterator[Numbered]:
    """Rows that are not `kept` take no memory, so there is no limit on their number."""
    batches, done, size = _batches(source, stream), 0, 0
    names = _class_names(batches.schema.metadata)
    if names:
        source.session.assume(f"The file names the classes of {quoted(names)}, and -1 means no label.")
    for batch in batches:
        source.session.progress.update(f"Reading {source.path[-1]}")
        size += batch.nbytes
        if kept:
            _check_limits(source, size, done + batch.num_rows, batch.num_columns)
        columns = batch.column_names
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            done += 1
            row = dict(zip(columns, cells, strict=True))
            yield done, row | {name: _named(row[name], names[name]) for name in names if name in row}
    if not (done or kept):
        raise NoRows(source.name, "it has no rows", "Choose a file that holds documents.")


def streamed_rows(source: SourceFile) -> Iterator[Numbered]:
    """Each row, read as it is needed."""
    with _damage_explained(source), source.open() as stream:
        yield from _rows(source, stream, kept=False)


def _read(source: SourceFile) -> RawTable:
    with _damage_explained(source):
        return table_of(_rows(source, io.BytesIO(source.content()), kept=True), source, "row")


@contextmanager
def _damage_explained(source: SourceFile) -> Iterator[None]:
    try:
        yield
    except (WorkbenchError, Cancelled, KeyboardInterrupt, MemoryError, GeneratorExit):
        raise
    except BaseException as error:  # A panic in Rust is not an Exception.
        reason = "it is damaged, or has a column of an unusual type"
        raise Unreadable(source.name, reason, "Download it again, or save it as CSV.") from error


def _recognises(source: SourceFile) -> bool:
    marked = source.head.startswith((b"PAR1", b"ARROW1")) and b"\0" in source.head
    return marked or source.suffix in (".parquet", ".arrow")


PARQUET = Reader("parquet", "Parquet or Arrow", _recognises, _read)
