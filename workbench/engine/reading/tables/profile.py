"""What a column's cells look like."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.reading.table import ListCell, Record
from workbench.engine.reading.tables.nested_cells import is_nested

_SAMPLED = 2000
MISSING = frozenset(
    ["", "?", "-", "na", "n/a", "nan", "null", "none", "#n/a", "#div/0!", "#value!", "inf", "-inf"]
)
_NUMBER = re.compile(r"[-+−(]?[$€£]?\s?[-−]?(\d[\d.,'\s]{0,30}|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£]?[)-]?")
_MOMENT = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T,]+\d\d?:.{2,24})?|\d\d?:\d\d(:\d\d)?")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_POINT = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?")
_COMMA = re.compile(r"[-+]?(\d{1,3}(\.\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(unicodedata.normalize("NFKC", cell[:60]).strip()))


def is_moment(cell: str) -> bool:
    """Whether it is a date or a time."""
    return bool(_MOMENT.fullmatch(cell.strip()))


def word_count(cell: str) -> float:
    start = cell[:2000]
    return len(start.split()) + (0 if start.isascii() else len(_UNSPACED.findall(start)) / 2)


def _bare(cell: str) -> str:
    number = re.sub(r"[\s'$€£%]", "", unicodedata.normalize("NFKC", cell)).replace("−", "-")
    return "-" + number.strip("()-") if number.startswith("(") or number.endswith("-") else number


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The mark that fits all these numbers: "." or ",", "either" as for 1,234, or None."""
    marked = [_bare(cell) for cell in cells if ("," in cell or "." in cell) and is_number(cell)]
    point, comma = all(map(_POINT.fullmatch, marked)), all(map(_COMMA.fullmatch, marked))
    return "either" if point and comma else "." if point else "," if comma else None


def to_number(cell: str, mark: str) -> float | None:
    """NaN for a missing value, and None for a cell that is not a number."""
    try:
        value = float(cell if mark == "." and "_" not in cell else "")
    except ValueError:
        if cell.strip().lower() in MISSING:
            return math.nan
        if not is_number(cell):
            return None
        try:
            value = float(_bare(cell).replace("," if mark == "." else ".", "").replace(",", "."))
        except ValueError:
            return None
    return value if math.isfinite(value) else math.nan


class Profile:
    """Of a spread of the column's cells that are not empty."""

    def __init__(self, records: Sequence[Record], column: int) -> None:
        rows = [cells for _, cells in records[:: max(1, len(records) // _SAMPLED)]]
        self.cells = [cells[column] for cells in rows if column < len(cells) and cells[column].strip()]
        if len(self.cells) < 20 and len(rows) < len(records):
            # Perhaps only a few rows have been labelled so far.
            self.cells = [
                cells[column] for _, cells in records if column < len(cells) and cells[column].strip()
            ]
        self.rows = max(len(rows), 1)

    @cached_property
    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for cell, count in Counter(self.cells).items():
            counts[spelling_key(cell) if len(cell) < 60 else cell] += count
        return counts

    @cached_property
    def novelty(self) -> float:
        """The share of cells whose value occurs once: the chance that another row brings a new one."""
        return sum(count == 1 for count in self.counts.values()) / max(len(self.cells), 1)

    @cached_property
    def words(self) -> float:
        cells = self.cells[:: max(1, len(self.cells) // 200)]
        return sum(map(word_count, cells)) / max(len(cells), 1)

    @cached_property
    def numeric(self) -> bool:
        present = [cell for cell in self.cells[:300] if cell.strip().lower() not in MISSING]
        return bool(present) and sum(map(is_number, present)) >= 0.8 * len(present) and not self.moments

    @cached_property
    def moments(self) -> bool:
        """Whether it holds dates or times."""
        return bool(self.cells) and all(map(is_moment, self.cells[:50]))

    @cached_property
    def lists(self) -> bool:
        return any(isinstance(cell, ListCell) for cell in self.cells)

    @cached_property
    def nested(self) -> bool:
        """Whether it holds JSON."""
        return 2 * sum(map(is_nested, self.cells[:50])) > len(self.cells[:50])

    @property
    def wordy(self) -> bool:
        return bool(self.cells) and not (self.numeric or self.moments or self.nested)

    @property
    def repeats(self) -> bool:
        """Whether it could hold classes."""
        few = len(self.counts) <= 0.75 * len(self.cells) and self.novelty < 0.5
        return few and self.words < 12 and not self.moments and not self.measures

    @property
    def pieces_repeat(self) -> bool:
        """Whether each cell could join a few classes, so that the cells themselves seldom repeat."""
        pieces = [piece for cell in self.cells for piece in re.findall(r"[^\s,;|/#]+", cell[:500])]
        return self.wordy and self.words <= 6 and len(set(pieces)) <= 0.6 * len(pieces)

    @property
    def measures(self) -> bool:
        return (
            self.numeric and len(self.counts) > 10 and any(re.search(r"[.,]\d", key) for key in self.counts)
        )

    @property
    def names_rows(self) -> bool:
        """Whether every row has a code of its own."""
        return len(self.counts) == self.rows >= 10 and self.words == 1 and not self.measures

    @property
    def counts_rows(self) -> bool:
        """Whether it holds rising whole numbers, as a row index does."""
        if len(self.cells) < 3 or not all(cell.strip().isdecimal() and len(cell) < 20 for cell in self.cells):
            return False
        numbers = [int(cell) for cell in self.cells]
        if numbers[0] <= 1 and len(self.counts) == len(numbers) and numbers == sorted(numbers):
            return True
        # The count may start again for each class.
        steps = sum(later == earlier + 1 for earlier, later in pairwise(numbers))
        return len(self.counts) > 20 and steps >= 0.9 * len(numbers)
