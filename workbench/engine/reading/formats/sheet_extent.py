"""Measuring a workbook before it is loaded. A sheet becomes a full grid, however few cells are written."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.reading import limits
from workbench.engine.reading.source import SourceFile

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
# A row and a column, each from 1.
_Place = tuple[int, int]
# Cells merged downwards: their column, first row and last row, each from 0.
Merge = tuple[int, int, int]


def scan_sheets(source: SourceFile, content: bytes) -> dict[str, list[Merge]]:
    """Refuse a sheet that is too large. Return an ods file's merged cells by sheet, which calamine cannot."""
    ods = _Ods(source)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            for name in book.namelist():
                if name == "content.xml" or ("worksheets/" in name and name.endswith(".xml")):
                    with book.open(name) as member:
                        (ods if name == "content.xml" else _Extent(source)).check(member)
    return ods.merges


def _cell_name(cell: _Place) -> str:
    letters, column = "", cell[1]
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(65 + last) + letters
    return f"{letters}{cell[0]}"


class _Extent:
    """Of one sheet of an xlsx file."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.lowest: _Place = (0, 0)
        self.rightmost: _Place = (0, 0)
        self.filled = 0

    def chunks(self, member: IO[bytes]) -> Iterator[bytes]:
        while chunk := member.read(2**18):
            self.source.session.progress.update(f"Reading {self.source.path[-1]}")
            yield chunk

    def include(self, cell: _Place) -> None:
        self.lowest = max(self.lowest, cell)
        self.rightmost = max(self.rightmost, cell, key=lambda each: each[1])
        height, width = self.lowest[0], self.rightmost[1]
        most = min(limits.SHEET_CELLS, max(limits.SPARSE_SHEET_CELLS, 100 * self.filled))
        if height * width > most:
            farthest = " and ".join(dict.fromkeys(map(_cell_name, (self.lowest, self.rightmost))))
            raise WorkbenchError(
                f"{self.source.name} has a sheet of {height:,} rows by {width:,} columns, over the limit of "
                f"{most:,} cells. "
                f"It reaches to {farthest}: delete any stray cell there, or use CSV."
            )

    def check(self, member: IO[bytes]) -> None:
        tail = b""
        for chunk in self.chunks(member):
            cells, tail = _FILLED_CELL.findall(tail + chunk), chunk[-200:]
            self.filled += len(cells)
            for letters, row in dict(cells).items():
                self.include((int(row), sum((code - 64) * 26**at for at, code in enumerate(letters[::-1]))))


class _Ods(_Extent):
    """Of each sheet of an ods file, whose rows and cells may each stand for many."""

    def __init__(self, source: SourceFile) -> None:
        super().__init__(source)
        self._row = self._column = self._rows = self._copies = self._repeated = self._characters = 0
        self._sheet = ""
        self.merges: dict[str, list[Merge]] = {}

    def check(self, member: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._open, self._text
        for chunk in self.chunks(member):
            parser.Parse(chunk)

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._row, self.lowest, self.rightmost = 0, (0, 0), (0, 0)
            self._sheet = attributes.get("table:name", "")
        elif tag == "table:table-row":
            self._rows, self._column = max(int(attributes.get("table:number-rows-repeated", 1)), 1), 0
            self._row += self._rows
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            columns = max(int(attributes.get("table:number-columns-repeated", 1)), 1)
            self._column += columns
            self._copies = columns * self._rows
            if any(name.startswith("office:") for name in attributes):
                self.filled += self._copies
                self.include((self._row, self._column))
                self._repeated += self._copies - 1
                self._text(attributes.get("office:string-value", ""))
                if (below := int(attributes.get("table:number-rows-spanned", 1)) - 1) > 0:
                    self.merges.setdefault(self._sheet, []).extend(
                        (column, self._row - 1, self._row - 1 + below)
                        for column in range(self._column - columns, self._column)
                    )
        elif tag == "text:s":
            self._count(int(attributes.get("text:c", 1)))

    def _text(self, text: str) -> None:
        self._count(len(text))

    def _count(self, characters: int) -> None:
        self._characters += max(characters, 0) * self._copies
        if self._repeated > limits.REPEATED_CELLS or self._characters > limits.FILE_BYTES // 4:
            raise WorkbenchError(
                f"{self.source.name} repeats cells past the limit of {limits.REPEATED_CELLS:,} cells or "
                f"{limits.FILE_BYTES // 4:,} characters, at {_cell_name((self._row, self._column))}. Use CSV."
            )
