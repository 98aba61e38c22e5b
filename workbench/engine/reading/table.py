"""Rows of cells, before it is known what each column is for."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from workbench.engine.corpus.corpus import Numbers

# A row's line in its file, and its cells.
Record = tuple[int, list[str]]


class ListCell(str):
    """A cell that holds a list, as a JSON array does."""

    items: tuple[str, ...]

    def __new__(cls, items: tuple[str, ...]) -> "ListCell":
        cell = super().__new__(cls, ", ".join(items))
        cell.items = items
        return cell

    def __getnewargs__(self) -> tuple[Any]:
        return (self.items,)


_FROM_TEXT: dict[str, Callable[[str], object]] = {
    "int": int,
    "float": float,
    "bool": lambda text: text == "True",
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "time": datetime.time.fromisoformat,
    "timedelta": lambda text: datetime.timedelta(seconds=float(text)),
}


class TypedCell(str):
    """A cell that its file held as a number, a date or a truth value, to be written back as one."""

    __slots__ = ("value",)
    value: object

    def __new__(cls, text: str, value: object = None) -> "TypedCell":
        cell = super().__new__(cls, text)
        cell.value = value
        return cell

    def saved(self) -> str:
        """Its type and value as text, for `from_saved`."""
        value = self.value
        if isinstance(value, datetime.timedelta):
            return f"timedelta {value.total_seconds()!r}"
        return f"{type(value).__name__} {value}" if type(value).__name__ in _FROM_TEXT else ""

    @classmethod
    def from_saved(cls, text: str, saved: str) -> str:
        kind, _, value = saved.partition(" ")
        return cls(text, _FROM_TEXT[kind](value)) if saved else text


@dataclass
class RawTable:
    source_name: str
    names: list[str]
    # A row may have fewer cells than there are names, or more.
    records: list[Record]
    has_header: bool = True
    header_cells: list[str] = field(default_factory=list)
    # The roles that the file itself declares, and once they are guessed, all of them.
    roles: dict[str, str] = field(default_factory=dict)
    # Columns declared to hold categories, even if they look like numbers.
    categorical: set[str] = field(default_factory=set)
    # Numeric columns too many to hold as cells, with a row for each record.
    numbers: Numbers | None = None
    # What divided the cells, which tells that a row with too many has a text with that character in it.
    delimiter: str | None = None
    place_noun: str = "line"

    def place(self, line: int) -> str:
        return f"{self.place_noun} {line}"


def is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def filled_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def is_qualtrics(record: Record) -> bool:
    """Whether this is the last of the three header rows that Qualtrics exports."""
    return bool(record[1]) and record[1][0].startswith('{"ImportId"')
