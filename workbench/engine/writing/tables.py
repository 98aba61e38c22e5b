"""Writing rows as CSV, TSV, xlsx, JSON Lines, Markdown or LaTeX, in which the user's text stays text."""

import csv
import datetime
import io
import itertools
import json
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.writing.atomic import replacing
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.markup import MARKUPS, Cells
from workbench.engine.writing.strict_json import strict

XLSX_ROWS, XLSX_COLUMNS, XLSX_CELL = 1_048_576, 16_384, 32_767
# A text's own apostrophe gets one more, since reading takes one off.
_FORMULA = re.compile(r"'*([\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?%?")

_DATE_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


@dataclass(frozen=True)
class WorkbookSheet:
    name: str | None
    header: Sequence[str]
    rows: Cells
    # In characters. A sheet that has them is laid out for reading, with a bold header and wrapped text.
    widths: Sequence[float] = ()


def write_workbook(path: str | os.PathLike[str], sheets: Iterable[WorkbookSheet]) -> None:
    with replacing(path) as draft:
        _write_xlsx(draft, sheets, str(path))


def write_table(path: str | os.PathLike[str], header: Sequence[str], rows: Cells) -> None:
    """Write in the format that the suffix names, one row at a time."""
    suffix = EXPORTS["table"].suffix(path)
    with replacing(path) as draft:
        if suffix == ".xlsx":
            _write_xlsx(draft, [WorkbookSheet(None, header, rows)], str(path))
        elif suffix == ".jsonl":
            with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                for row in rows:
                    file.write(
                        json.dumps(
                            strict(dict(zip(header, row, strict=True))), ensure_ascii=False, default=str
                        )
                        + "\n"
                    )
        else:
            # The byte-order mark is what makes Excel read UTF-8.
            encoding = "utf-8" if suffix in MARKUPS else "utf-8-sig"
            with draft.open("w", encoding=encoding, errors="replace", newline="") as file:
                _write_lines(file, suffix, header, rows)


def table_text(suffix: str, header: Sequence[str], rows: Cells) -> str:
    """What a .csv, .tsv, .md or .tex file would hold, for the clipboard."""
    text = io.StringIO()
    _write_lines(text, suffix, header, rows, "\n")
    return text.getvalue()


def _write_lines(file: TextIO, suffix: str, header: Sequence[str], rows: Cells, end: str = "\r\n") -> None:
    if suffix in MARKUPS:
        file.writelines(MARKUPS[suffix](header, rows))
    else:
        writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",", lineterminator=end)
        writer.writerow(map(_defused, header))
        writer.writerows(map(_defused, row) for row in rows)


def _defused(cell: Any) -> Any:
    """An apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _write_xlsx(draft: Path, sheets: Iterable[WorkbookSheet], name: str) -> None:
    import xlsxwriter

    try:
        # XlsxWriter leaves its scratch files behind when it fails, so they get a folder of their own.
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            xlsxwriter.Workbook(
                draft,
                {"constant_memory": True, "use_zip64": True, "tmpdir": scratch, "remove_timezone": True},
            ) as book,
        ):
            for table in sheets:
                _add_sheet(book, table, name)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _add_sheet(book: Any, table: WorkbookSheet, name: str) -> None:
    sheet = book.add_worksheet(table.name)
    sheet.freeze_panes(1, 0)
    for column, width in enumerate(table.widths):
        sheet.set_column(column, column, width, book.add_format({"text_wrap": True, "valign": "top"}))
    if table.widths:
        sheet.set_row(0, None, book.add_format({"bold": True}))
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
    decimals = cache(lambda count: book.add_format({"num_format": f"{0:.{count}f}"}))
    for line, row in enumerate(itertools.chain([table.header], table.rows)):
        if any(map(_too_long, row)) or line >= XLSX_ROWS or len(row) > XLSX_COLUMNS:
            raise WorkbenchError(
                f"Cannot write {name}: row {line + 1:,} is beyond what a workbook holds "
                f"({XLSX_ROWS:,} rows, {XLSX_COLUMNS:,} columns, {XLSX_CELL:,} characters in a "
                "cell, where an emoji counts as two). Use .csv or .jsonl."
            )
        for column, cell in enumerate(strict(list(row))):
            if isinstance(cell, str) or _beyond_excel(cell):
                _write_text(sheet, line, column, str(cell))
            elif isinstance(cell, Decimal):
                sheet.write(line, column, cell, decimals(len(f"{cell:f}".partition(".")[2])))
            elif cell is not None:
                sheet.write(line, column, cell, formats.get(type(cell)))
                if type(cell) in formats and line == 1:
                    # In a narrower column Excel shows a date as ####.
                    sheet.set_column(column, column, 19)


def _beyond_excel(cell: Any) -> bool:
    """Excel keeps 15 digits, and its calendar is right only from March 1900. Other values go as text."""
    if isinstance(cell, datetime.date):
        return (cell.year, cell.month) < (1900, 3)
    return isinstance(cell, int | Decimal) and len(Decimal(cell).as_tuple().digits) > 15


def _too_long(cell: Any) -> bool:
    """Excel counts UTF-16 units, and XlsxWriter characters."""
    return isinstance(cell, str) and len(cell.encode("utf-16-le", "replace")) > 2 * XLSX_CELL


def _write_text(sheet: Any, line: int, column: int, text: str) -> None:
    text = text.encode("utf-8", "replace").decode("utf-8")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for ready-made XML; in pieces it is escaped.
        sheet.write_rich_string(line, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(line, column, text)
