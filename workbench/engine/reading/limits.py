"""The most that is read. Each limit is well above real use, and docs/formats.md lists them."""

from workbench.engine.base.errors import WorkbenchError

MEGABYTE = 2**20
FILE_BYTES = 1024 * MEGABYTE
UNPACKED_BYTES = 2048 * MEGABYTE
# Text packs to about a third, and a table of repeated rows to a hundredth.
PACKING_RATIO = 500
ALWAYS_UNPACKED_BYTES = 64 * MEGABYTE
# Real rows differ, so even when packed they take more than a byte each.
ALWAYS_UNPACKED_ROWS = 300_000
FILES = 500_000
NESTED_ARCHIVES = 3
NESTED_FOLDERS = 32
NESTED_TAGS = 5_000
DOCUMENT_CHARACTERS = 10_000_000
SHEET_CELLS = 50_000_000
# Of a sheet in which fewer than one cell in a hundred is filled.
SPARSE_SHEET_CELLS = 5_000_000
COLUMNS = 20_000
# Filled cells that an ods file makes by saying that one is repeated.
REPEATED_CELLS = 2_000_000
NUMERIC_COLUMNS = 5_000_000
# For each target word, if there are several.
CLASSES = 5_000
JSON_KEYS = 5_000


def check_file_size(name: str, size: int) -> None:
    if size > FILE_BYTES:
        raise WorkbenchError(
            f"{name} is over the limit of {FILE_BYTES // MEGABYTE:,} MB for one file. Open a part of it."
        )


def check_file_count(name: str, count: int) -> None:
    if count > FILES:
        raise WorkbenchError(f"{name} holds more than the limit of {FILES:,} files. Open a part of it.")


def too_long(place: str) -> WorkbenchError:
    return WorkbenchError(
        f"{place}: a document is longer than the limit of {DOCUMENT_CHARACTERS:,} characters. "
        "Split it into shorter ones."
    )


def check_unpacked_size(name: str, unpacked: int, packed: int) -> None:
    allowed = min(UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, packed * PACKING_RATIO))
    if unpacked > allowed:
        raise WorkbenchError(
            f"{name} unpacks to more than the limit of {allowed // MEGABYTE:,} MB for its "
            "size. If you trust it, unpack it yourself and open a part of it."
        )


def check_unpacked_rows(name: str, rows: int, packed: int) -> None:
    if rows > (allowed := max(ALWAYS_UNPACKED_ROWS, packed)):
        raise WorkbenchError(
            f"{name} unpacks to more than the limit of {allowed:,} rows for its size, so nearly all "
            "of them must be copies. Save the rows that you need as a plain CSV file."
        )


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        raise WorkbenchError(
            f"{name} has {count:,} columns, over the limit of {COLUMNS:,}. "
            "Keep fewer, or save its numbers in the SVMlight format."
        )
