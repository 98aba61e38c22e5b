"""Grouping texts by a column. Dates go by month."""

import re
from collections.abc import Collection, Sequence

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.corpus import Corpus

MONTH, BLANK = "month", "(blank)"
MOST_GROUPS = 500
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.]\d\d?(?!\d)|(\d\d?)([-/.])(\d\d?)\4(\d{4}|\d\d)(?!\d)")


def columns_to_group_by(corpus: Corpus) -> dict[str, Sequence[str]]:
    every = {**corpus.fields, **corpus.columns}
    return {name: cells for name, cells in every.items() if corpus.roles.get(name) not in ("text", "id")}


def has_dates(cells: Collection[str]) -> bool:
    filled = [cell for cell in cells if cell.strip() and cell != BLANK]
    return sum(bool(_DATE.match(cell.strip())) for cell in filled) > 0.9 * len(filled)


def column_named(corpus: Corpus, name: str) -> str:
    """ "month" stands for the first column of dates, unless one has that name."""
    columns = columns_to_group_by(corpus)
    found = [each for each in columns if each == name] or [
        each for each in columns if each.lower() == name.lower()
    ]
    if not found and name.lower() == MONTH:
        found = [each for each, cells in columns.items() if has_dates(cells[:1000])]
    if not found:
        raise WorkbenchError(
            f'{corpus.name} has no column "{name}".',
            "{Give shares_by} one of {names}." if columns else "Leave out {shares_by}.",
            names=quoted(columns),
        )
    return found[0]


def value_of(cell: str) -> str:
    """A date loses its time of day."""
    date = _DATE.match(cell := cell.strip())
    return date[0] if date else cell or BLANK


def months(values: Collection[str]) -> tuple[dict[str, str], str]:
    """Each date's month as 2026-03, and a note if 3/4/2026 had to be guessed."""
    dates = {value: found for value in values if (found := _DATE.match(value))}
    pairs = [(int(found[3]), int(found[5])) for found in dates.values() if found[3]]
    month_first = any(second > 12 for _, second in pairs) and all(first <= 12 for first, _ in pairs)
    unclear = any(first != second for first, second in pairs) and max(map(max, pairs)) <= 12

    def month(found: re.Match[str]) -> str:
        year, number = (found[1], found[2]) if found[1] else (found[6], found[3 if month_first else 5])
        return f"{year if len(year) == 4 else '20' + year}-{int(number):02}"

    note = "Dates such as 3/4/2026 were read with the day first." if unclear else ""
    return {value: month(found) for value, found in dates.items()}, note
