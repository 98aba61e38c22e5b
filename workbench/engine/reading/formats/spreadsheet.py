"""Workbooks: xlsx, xls and ods."""

import datetime
import io
from dataclasses import replace
from typing import Any

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import checked
from workbench.engine.reading.column_names import UNRANKED, part_named, text_rank
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.sheet_extent import Merge, scan_sheets
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import EmptyWorkbook, SourceFile, Unreadable
from workbench.engine.reading.table import RawTable, Record, TypedCell, is_blank
from workbench.engine.reading.tables.header import make_table
from workbench.engine.reading.tables.roles import NoLabels, assign_roles


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else TypedCell(_shown(value), value)


def _shown(value: Any) -> str:
    """A cell as a spreadsheet shows it."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def _records(book: Any, name: str, ods_merges: list[Merge], session: Session) -> list[Record]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = [(column, first, last) for (first, column), (last, _) in sheet.merged_cell_ranges]
    except MergedCellsNotSupported:
        sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), ods_merges
    if sheet.start is None:
        return []
    top, left = sheet.start
    # A stray cell far below the table leaves a great many empty rows, which share one list.
    empty = [""] * sheet.width
    rows = [
        empty if row == empty else list(map(_cell, row))
        for row in checked(sheet.iter_rows(), session.progress)
    ]
    # The rows start at the sheet's first, and the columns at the first that is filled.
    rows = [[] for _ in range(top + sheet.height - len(rows))] + rows
    for column, first, last in merges:
        # A label merged down several rows belongs to each of them.
        if top <= first < len(rows) and 0 <= column - left < len(rows[first]):
            for row in rows[first + 1 : last + 1]:
                if not is_blank(row):
                    row[column - left] = rows[first][column - left]
    return list(enumerate(rows, 1))


def _load(source: SourceFile) -> dict[str, list[Record]]:
    """The sheet that the user chose, or else all those that are visible and not empty."""
    import python_calamine as calamine

    session, content = source.session, source.content()
    try:
        ods_merges = scan_sheets(source, content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        session.settle(sheets=tuple(names))
        shown = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        wanted = shown if session.options.sheet is None else [_sheet_named(source, names)]
        loaded = {name: _records(book, name, ods_merges.get(name, []), session) for name in wanted}
    except (WorkbenchError, Cancelled, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        locked = isinstance(error, calamine.PasswordError)
        reason = "it needs a password" if locked else "it is damaged, or is not a workbook"
        raise Unreadable(source.name, reason, "Save it again as a plain .xlsx or CSV file.") from error
    return {name: records for name, records in loaded.items() if not all(is_blank(row) for _, row in records)}


def _sheet_named(source: SourceFile, names: list[str]) -> str:
    wanted = str(source.session.options.sheet)
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise Ambiguous(
        f'{source.name} has no sheet "{wanted}".', "Give {sheet} one of {names}.", names=quoted(names)
    )


def _sheet_score(name: str, records: list[Record], session: Session) -> int:
    """2 for a sheet that names its text column, 1 for one that could be a corpus, and 0 for notes."""
    trial = session.aside()
    try:
        table = make_table(name, records, trial)
    except WorkbenchError:
        return 0
    try:
        assign_roles(table, trial)
    except NoLabels:
        return 0
    except WorkbenchError:
        pass
    named = any(role == "text" and text_rank(column) < UNRANKED for column, role in table.roles.items())
    return 0 if len(table.records) < 2 else 1 + named


def _as_parts(source: SourceFile, sheets: dict[str, list[Record]]) -> RawTable | None:
    """Sheets named train and test, with the same columns, as one table."""
    parts = {name: part_named(name) for name in sheets}
    if None in parts.values() or "train" not in parts.values() or len(set(parts.values())) < 2:
        return None
    tables = [make_table(source.name, records, source.session, noun="row") for records in sheets.values()]
    if any(table.names != tables[0].names for table in tables) or "sheet" in tables[0].names:
        return None
    records = [
        (line, [name, *cells])
        for name, table in zip(sheets, tables, strict=True)
        for line, cells in table.records
    ]
    return replace(tables[0], names=["sheet", *tables[0].names], records=records, roles={"sheet": "part"})


def _read(source: SourceFile) -> RawTable:
    session, sheets = source.session, _load(source)
    if not sheets:
        raise EmptyWorkbook(
            source.name, "it is empty", "Choose a workbook, or {a sheet}, that holds documents."
        )
    scores = {
        name: _sheet_score(name, records, session) if len(sheets) > 1 else 0
        for name, records in sheets.items()
    }
    best = [name for name in sheets if scores[name] == max(scores.values())]
    rows = max(len(sheets[name]) for name in best)
    likely = [name for name in sheets if name in best or (scores[name] and len(sheets[name]) > 3 * rows)]
    if len(likely) > 1 and (table := _as_parts(source, {name: sheets[name] for name in likely})):
        return table
    chosen = likely[0]
    session.settle(sheet=chosen)
    table = make_table(source.name, sheets[chosen], session, noun="row")
    if len(likely) > 1:
        session.table = session.table or table
        raise Ambiguous(f"{source.name} has several sheets: {quoted(likely)}.", "{Choose one with sheet}.")
    if others := [name for name in sheets if name != chosen]:
        session.warn(
            Message(
                f'read the sheet "{chosen}" and left out {quoted(others)}.',
                "To read another sheet, {choose it with sheet}.",
                place=source.name,
            )
        )
    return table


def _recognises(source: SourceFile) -> bool:
    return source.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


SPREADSHEET = Reader("spreadsheet", "Workbook (xlsx, xls or ods)", _recognises, _read)
