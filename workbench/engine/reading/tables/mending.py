"""Rows that do not fit their table's columns."""

import re
from collections import Counter

from workbench.engine.base.progress import checked
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable, Record, filled_width, is_blank

_TOTAL = re.compile(r"\W*((grand |sub)?totals?|sum|summe|gesamt|average|mean|count)\W*", re.IGNORECASE)
_RULE = re.compile(r"[-=:+ ]*---[-=:+ ]*")
_ERRORS = frozenset(["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#ERROR!"])


def fitted_records(table: RawTable, session: Session) -> list[Record]:
    """The rows with one cell for each column. Whatever is changed or left out is reported."""
    mender = _Mender(table, session)
    return [
        (line, row)
        for line, cells in checked(mender.without_notes(), session.progress)
        if (row := mender.fit(cells, line)) is not None
    ]


class _Mender:
    def __init__(self, table: RawTable, session: Session) -> None:
        self.table, self.session, self.width = table, session, len(table.names)
        roles = list(table.roles.values())
        self.text = roles.index("text") if "text" in roles else None
        self.label = roles.index("label") if "label" in roles else None
        self.labels = Counter(
            self._cell(cells, self.label)
            for _, cells in checked(table.records, session.progress)
            if len(cells) <= self.width or filled_width(cells) <= self.width
        )
        self.known = {spelling_key(cell) for cell in self.labels} if len(self.labels) < 10_000 else set()

    @staticmethod
    def _cell(cells: list[str], column: int | None) -> str:
        return cells[column].strip() if column is not None and column < len(cells) else ""

    def _report(self, sentence: str, line: int) -> None:
        self.session.tally(f"{self.table.source_name}: {sentence}", "row", self.table.place(line))

    def _skip(self, reason: str, line: int) -> None:
        self.session.skip_row(self.table.source_name, self.table.place(line), reason)

    def without_notes(self) -> list[Record]:
        records = self.table.records
        start, end = 0, len(records)
        if end > 2 and (_RULE.fullmatch("".join(records[0][1])) or self._is_note(records[0][1], units=True)):
            start = 1
        while end - start > 2 and self._is_note(records[end - 1][1]):
            end -= 1
        for line, _ in records[:start] + records[end:]:
            self._skip("a total or a note, not a document", line)
        return records[start:end]

    def _is_note(self, cells: list[str], units: bool = False) -> bool:
        text, answer = self._cell(cells, self.text), self._cell(cells, self.label)
        if not self.session.labelled or self.label is None or (answer and self.labels[answer] > 1):
            return False
        filled = [cell.strip() for cell in cells if cell.strip()]
        if filled and _TOTAL.fullmatch(filled[0]):
            return text == filled[0] or not any(map(str.isalpha, text))
        if units and filled and all(re.fullmatch(r"[(\[][^\"',]{0,30}[)\]]", cell) for cell in filled):
            return True
        sparse = len(filled) == 1 and (not answer or len(answer.split()) > 2)
        return not text and (sparse or (units and self.text is not None and self.table.has_header))

    def fit(self, cells: list[str], line: int) -> list[str] | None:
        if len(cells) < self.width:
            if self.table.delimiter and cells:
                if self.session.labelled and self.text is not None and len(cells) <= self.text:
                    self._skip("too few cells to hold a text", line)
                    return None
                self._report("<count> had too few cells, so the rest are empty", line)
            cells = cells + [""] * (self.width - len(cells))
        elif len(cells) > self.width and (cells := self._narrowed(cells, line)) == []:
            return None
        for column in (self.text, self.label):
            if column is not None and cells[column] in _ERRORS:
                self._report("a spreadsheet's error, such as #N/A, counts as an empty cell in <count>", line)
                cells = [*cells[:column], "", *cells[column + 1 :]]
        if self.text is not None and "\n" in cells[self.text] and self._holds_rows(cells[self.text]):
            self._report("a stray quote mark may have merged other rows into <count>", line)
        return cells

    def _holds_rows(self, text: str) -> bool:
        delimiter, lines = self.table.delimiter, text.split("\n")
        if not delimiter or self.label is None or self.text is None:
            return False
        column, inner = (
            (self.label, lines[1:]) if self.label < self.text else (self.label - self.width, lines[:-1])
        )
        rows = [line.split(delimiter) for line in inner]
        return all(len(row) >= self.width for row in rows) and any(
            row[column].strip() in self.labels for row in rows
        )

    def _narrowed(self, cells: list[str], line: int) -> list[str]:
        """Usually a text holds the delimiter and has no quotes round it. Empty when that cannot be mended."""
        width, text, label, delimiter = self.width, self.text, self.label, self.table.delimiter
        filled = filled_width(cells)
        if filled <= width:
            return cells[:width]
        # A stray cell some way off is no part of the text.
        spills = text == width - 1 and not is_blank(cells[width : width + 2])
        after_text = text is not None and label is not None and label > text
        shifted = bool(delimiter) and after_text and spelling_key(self._cell(cells, label)) not in self.known
        if text is None or not (spills or shifted):
            self._report("left out cells beyond the last column in <count>", line)
            return cells[:width]
        end = text + filled - width + 1
        mended = [*cells[:text], (delimiter or ",").join(cells[text:end]), *cells[end:filled]]
        strange = self.known and spelling_key(self._cell(mended, label)) not in self.known
        if shifted and strange and self.session.labelled and width > 2:
            self._skip("too many cells; put the text in quotes", line)
            return []
        self._report("joined the text of <count> that had been split across several cells", line)
        return mended
