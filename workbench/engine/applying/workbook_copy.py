"""The user's own workbook, written again with our columns beside theirs."""

import contextlib
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path
from typing import Any

from workbench.engine.base.progress import Progress, checked
from workbench.engine.reading.workbooks import SheetRows
from workbench.engine.writing.atomic import replacing

# The parts of an xlsx file that openpyxl drops or rewrites, by the start of their names.
_FRAGILE = {
    "xl/charts/": "charts",
    "xl/media/": "pictures",
    "xl/drawings/drawing": "shapes",
    "xl/slicers/": "slicers",
    "xl/ctrlProps/": "form controls",
    "xl/threadedComments/": "replies to comments",
    "xl/embeddings/": "embedded files",
    "xl/queryTables/": "links to data",
    "xl/model/": "its data model",
}
# Any sign or currency, the digits, and any per cent sign or unit: 00000, 000-0000, $#,##0.00 or 0.0%.
_NUMBER_FORMAT = re.compile(r"([^#0?@]*)([#,]*0(?:[0 -]*0)?)(?:\.(0+))?([^#0?@/Ee]*)")


def copy_warning(path: str) -> str:
    """What a copy of a workbook may lack, or "" if it will be whole."""
    names, extended = list[str](), False
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as book:
        names = book.namelist()
        # The window asks this, so a large sheet is not unpacked.
        small = (each for each in book.infolist() if each.file_size < 5_000_000)
        sheets = (each for each in small if re.fullmatch(r"xl/worksheets/[^/]+\.xml", each.filename))
        extended = any(b"<extLst" in book.read(sheet) for sheet in sheets)
    lost = [noun for start, noun in _FRAGILE.items() if any(name.startswith(start) for name in names)]
    if "shapes" in lost and {"charts", "pictures"}.intersection(lost):
        lost.remove("shapes")
    lost += ["sparklines and newer kinds of formatting"] * extended
    if not lost:
        return ""
    parts = f"these parts of {Path(path).name}: {', '.join(lost)}"
    return f"The copy may lose or change {parts}. Your own file is not changed."


def _load(path: str, **options: bool) -> Any:
    import openpyxl

    # `copy_warning` says in plain words what openpyxl would warn of.
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(path, **options)


def _header(sheet: Any, place: SheetRows) -> tuple[int, dict[str, int]]:
    """The header's row, and each name's column."""
    wanted = {name.strip() for name in place.header}
    rows = sheet.iter_rows(1, place.first - 1, values_only=True)
    named = [{str(value).strip(): at for at, value in enumerate(row, 1) if value is not None} for row in rows]
    line = max(range(len(named)), key=lambda at: (len(wanted.intersection(named[at])), at))
    return line + 1, named[line]


def write_copy(
    place: SheetRows,
    path: str | os.PathLike[str],
    own: Mapping[str, Sequence[Any]],
    added: Mapping[str, Iterable[Any]],
    progress: Progress,
) -> None:
    """A document that the sheet lacks gets a new row at its end."""
    progress.update("Opening your workbook")
    sheet = (book := _load(place.path, rich_text=True))[place.sheet]
    top, column_of = _header(sheet, place)
    filled = [
        cell for row in checked(sheet.iter_rows(top), progress) for cell in row if cell.value is not None
    ]
    last, bottom = max(cell.column for cell in filled), max(cell.row for cell in filled)
    for at, name in enumerate(added, last + 1):
        _put(sheet, top, at, name)._style = copy(sheet.cell(top, max(column_of.values()))._style)
    for number, (line, *cells) in enumerate(zip(place.rows, *added.values(), strict=True)):
        if not number % 1000:
            progress.update("Adding the labels", number / len(place.rows))
        if line is None:
            line = bottom = bottom + 1
            for name in own.keys() & column_of.keys():
                _put(sheet, line, column_of[name], own[name][number])
        for at, value in enumerate(cells, last + 1):
            _put(sheet, line, at, value)
    _widen_filters(sheet, top, last, list(added))
    progress.update("Writing your workbook")
    with replacing(path) as draft:
        book.save(draft)


def _put(sheet: Any, line: int, column: int, value: Any) -> Any:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell

    if isinstance(cell := sheet.cell(line, column), MergedCell):
        sheet.unmerge_cells(next(str(each) for each in sheet.merged_cells if cell.coordinate in each))
        cell = sheet.cell(line, column)
    if isinstance(value, str) and value:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", value.encode("utf-8", "replace").decode("utf-8"))
        # Or a label that starts with = would be a formula.
        cell.data_type = "s"
    elif value != "":
        cell.value = value
    return cell


def _widen_filters(sheet: Any, top: int, last: int, names: list[str]) -> None:
    """Sorting by a filter moves only its own columns, and would leave our labels beside other texts."""
    from openpyxl.utils import get_column_letter, range_boundaries
    from openpyxl.worksheet.table import Table, TableColumn

    tables = list(sheet.tables.values())
    for holder in (sheet.auto_filter, *tables, *(table.autoFilter for table in tables)):
        if holder is None or not holder.ref:
            continue
        left, first, right, bottom = range_boundaries(holder.ref)
        if first != top or right > last:
            continue
        holder.ref = f"{get_column_letter(left)}{first}:{get_column_letter(last + len(names))}{bottom}"
        for at in range(right + 1, last + len(names) + 1) if isinstance(holder, Table) else ():
            name = _put(sheet, top, at, str(sheet.cell(top, at).value or f"Column{at}")).value
            holder.tableColumns.append(
                TableColumn(id=1 + max(each.id for each in holder.tableColumns), name=name)
            )


def as_displayed(
    place: SheetRows, columns: Mapping[str, Sequence[str]], progress: Progress
) -> dict[str, list[str]]:
    """The columns, with each number that has a format written as the spreadsheet shows it: 00501, not 501."""
    shown = {name: list(cells) for name, cells in columns.items()}
    number_of = {line: number for number, line in enumerate(place.rows)}
    with contextlib.closing(_load(place.path, read_only=True, data_only=True)) as book:
        sheet = book[place.sheet]
        sheet.reset_dimensions()
        wanted = {name: at - 1 for name, at in _header(sheet, place)[1].items() if name in shown}
        for line, row in checked(enumerate(sheet.iter_rows(), 1), progress):
            for name, at in wanted.items() if line in number_of else ():
                if at < len(row) and type(row[at].value) in (int, float):
                    text = _formatted(row[at].value, row[at].number_format)
                    if text and text != shown[name][number_of[line]]:
                        shown[name][number_of[line]] = text
    return shown


def _formatted(value: float, code: str) -> str:
    """ "Empty for a format that is not one of the plain kinds, such as a fraction's."""
    code = re.sub(r'\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|["\\]', r"\1", code.partition(";")[0])
    if not (found := _NUMBER_FORMAT.fullmatch(code)):
        return ""
    before, mask, decimals, after = found.groups("")
    scaled = abs(Decimal(repr(value))) * (100 if "%" in after else 1)
    with localcontext(rounding=ROUND_HALF_UP):
        whole, point, rest = f"{scaled:{',' * (',' in mask)}.{len(decimals)}f}".partition(".")
    if "," not in mask:
        digits = list(whole.zfill(mask.count("0")))
        placed = [digits.pop() if mark == "0" else mark for mark in reversed(mask.lstrip("#"))]
        whole = "".join([*digits, *reversed(placed)])
    return f"{'-' * (value < 0)}{before}{whole}{point}{rest}{after}".strip()
