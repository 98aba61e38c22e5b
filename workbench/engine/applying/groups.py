"""Grouping texts by a column. Dates go by month."""

import re
from collections.abc import Collection, Sequence

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.corpus import Corpus

MONTH, BLANK = "month", "(blank)"
MOST_GROUPS = 500
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d\d?)([-/.])(\d\d?)\5(\d{4}|\d\d)(?!\d)")
# Not the calendar module's, which follow the computer's language while the rest of a report is English.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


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
        found = list(filter(None, [date_column(corpus)]))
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


def days(values: Collection[str]) -> tuple[dict[str, str], str]:
    """Each date as 2026-03-04, and a note if the order of 3/4/2026 had to be guessed."""
    dates = {value: found for value in values if (found := _DATE.match(value))}
    pairs = [(int(found[4]), int(found[6])) for found in dates.values() if found[4]]
    month_first = any(second > 12 for _, second in pairs) and all(first <= 12 for first, _ in pairs)
    unclear = any(first != second for first, second in pairs) and max(map(max, pairs)) <= 12

    def day(found: re.Match[str]) -> str:
        year, month, number = found.group(
            *((1, 2, 3) if found[1] else (7, 4, 6) if month_first else (7, 6, 4))
        )
        return f"{year if len(year) == 4 else '20' + year}-{int(month):02}-{int(number):02}"

    note = "Dates such as 3/4/2026 were read with the day first." if unclear else ""
    return {value: day(found) for value, found in dates.items()}, note


def months(values: Collection[str]) -> tuple[dict[str, str], str]:
    """Each date's month as 2026-03, and the note of `days`."""
    found, note = days(values)
    return {value: day[:7] for value, day in found.items()}, note


def date_column(corpus: Corpus) -> str:
    """The first column of dates, or ""."""
    return next((name for name, cells in columns_to_group_by(corpus).items() if has_dates(cells[:1000])), "")


def groups_in(corpus: Corpus, names: Sequence[str]) -> list[tuple[str, ...]]:
    """Each row's values in some columns. A column that the corpus lacks is blank."""
    columns = columns_to_group_by(corpus)
    cells = [list(map(value_of, columns.get(name) or [""] * len(corpus))) for name in names]
    return list(zip(*cells, strict=True)) if names else [()] * len(corpus)


def by_months(
    groups: Collection[tuple[str, ...]],
) -> tuple[dict[tuple[str, ...], tuple[str, ...]], list[bool], str]:
    """Each group with months in place of its dates, which of the columns hold dates, and any note."""
    columns = [set(values) for values in zip(*groups, strict=True)]
    found = [months(values) if has_dates(values) else ({}, "") for values in columns]
    names = {
        group: tuple(month_of.get(value, value) for value, (month_of, _) in zip(group, found, strict=True))
        for group in groups
    }
    return names, [bool(month_of) for month_of, _ in found], max((note for _, note in found), default="")


def check_group_count(groups: Collection[tuple[str, ...]], names: Sequence[str]) -> None:
    if len(groups) > MOST_GROUPS and len(set(by_months(groups)[0].values())) > MOST_GROUPS:
        cause = f"{quoted(names)} has" if len(names) == 1 else f"Together, {quoted(names)} have"
        raise WorkbenchError(
            f"{cause} over {MOST_GROUPS} values, too many to give shares for.", "Choose another column."
        )


def date_in_words(date: str) -> str:
    """ "2026-07" is "July 2026", and "2026-07-04" is "4 July 2026". Anything else stays as it is."""
    found = re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?", date)
    if not found:
        return date
    return f"{int(found[3]) if found[3] else ''} {_MONTHS[int(found[2]) - 1]} {found[1]}".strip()
