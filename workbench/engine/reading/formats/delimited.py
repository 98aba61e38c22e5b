"""CSV and TSV, in any common delimiter and quote mark."""

import codecs
import re
from collections.abc import Iterator

from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.table import RawTable, Record
from workbench.engine.reading.tables.dialects import DECLARED, guess_dialect, is_delimited, parse
from workbench.engine.reading.tables.header import make_table
from workbench.engine.reading.tables.profile import is_number

_SUFFIXES = (".csv", ".tsv")
_GUARDED = re.compile(r"'+([\t\r]|\s*[-=+@])")


def open_records(source: SourceFile) -> tuple[Iterator[Record], str]:
    """The rows of a file, read as they are needed, and its delimiter."""
    dialect = guess_dialect(source)

    def report(line: int) -> None:
        sentence = (
            f"{source.name}: a quote mark is unclosed or out of place, and was kept as part of the text, "
            "in <count>"
        )
        source.session.tally(sentence, "row", f"line {line}")

    def records() -> Iterator[Record]:
        for line, cells in parse(source.lines(), dialect, report):
            if line == 1 and DECLARED.fullmatch(dialect.delimiter.join(cells)):
                continue
            yield line, cells

    return records(), dialect.delimiter


def without_guards(records: list[Record], source: SourceFile) -> list[Record]:
    """Take off the apostrophes that an export puts before cells that look like formulas."""
    if not source.head.startswith(codecs.BOM_UTF8):
        return records
    risky = [cell for _, cells in records for cell in cells if cell[:1] in ("'", "=", "+", "-", "@")]
    if not any(map(_GUARDED.match, risky)) or any(cell[0] != "'" and not is_number(cell) for cell in risky):
        return records
    source.session.assume(
        "Removed the apostrophe before = + - or @ at the start of cells. It only stops a spreadsheet "
        "from running them as formulas."
    )
    return [(line, [cell[1:] if _GUARDED.match(cell) else cell for cell in cells]) for line, cells in records]


def _read(source: SourceFile) -> RawTable:
    records, delimiter = open_records(source)
    return make_table(source.name, without_guards(list(records), source), source.session, delimiter)


def _recognises(source: SourceFile) -> bool:
    options = source.session.options
    return source.suffix in _SUFFIXES or bool(options.delimiter) or is_delimited(source)


CSV = Reader("csv", "CSV or similar table", _recognises, _read)
TSV = Reader("tsv", "Tab-separated text", lambda source: False, _read)
