"""Labels that are spread over several columns: a tick for each class, or a first code and further ones."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from workbench.engine.corpus.labels.classes import NONE, spelling_key
from workbench.engine.reading.column_names import UNRANKED, label_rank, names_coder, word_set, words_of
from workbench.engine.reading.table import ListCell, RawTable
from workbench.engine.reading.tables.profile import Profile

# The column that is made from them.
INDICATED = "indicated label"
_YES = word_set(
    "1 true yes y x checked selected ticked on ✓ ✔ ☑ ☒ ✅ ja oui sí si sì sim tak да 是 はい wahr vrai"
)
_NO = word_set(
    "0 false no n unchecked unselected unticked off - ☐ nein nee non não nie нет 否 いいえ falsch faux"
) | {"", "not selected", "not checked", "not ticked"}
_ORDINAL = re.compile(
    r"\b(\d+(st|nd|rd|th)?|[a-e]|first|second|third|fourth|primary|secondary|tertiary|main|other|additional"
    r"|further|extra)\b"
)
# For each row, its labels; or None if it has not been labelled.
Spread = list[tuple[str, ...] | None]


def _cells(table: RawTable, name: str) -> list[str]:
    at = table.names.index(name)
    return [row[at].strip() if at < len(row) else "" for _, row in table.records]


def tick_columns(profiles: Mapping[str, Profile], names: Sequence[str]) -> list[str]:
    """Those of `names` that are ticked or not, if several are. `profiles` has every column, in order."""
    values = {name: set(profiles[name].counts) - {""} for name in names if len(profiles[name].counts) <= 3}
    usual = [name for name, own in values.items() if own and own <= _YES | _NO]
    # A form may write a word of its own for a tick, or the name of the option, and nothing for no tick.
    lone = {
        name
        for name, own in values.items()
        if len(own - _NO) == 1 and (own & _NO or len(profiles[name].cells) < profiles[name].rows)
    }
    beside = [list(run) for ticks, run in groupby(profiles, key=lone.__contains__) if ticks]
    worded = [name for run in beside if len(run) > 1 for name in run]
    # Or it has a pair of words that are not known here. Two such columns may well be two coders.
    paired: dict[frozenset[str], list[str]] = defaultdict(list)
    for name, own in values.items():
        paired[frozenset(own)] += [name] if len(own) == 2 and not profiles[name].numeric else []
    best = max([usual, worded, *(each for each in paired.values() if len(each) > 2)], key=len)
    return best if len(best) > 1 else []


def ticked(table: RawTable, names: Sequence[str]) -> Spread | None:
    """The labels that these columns tick. None if they agree so often that they must be coders."""
    columns = {name: _cells(table, name) for name in names}
    key_of = {cell: spelling_key(cell) for cells in columns.values() for cell in set(cells)}
    counts = Counter(key_of[cell] for cells in columns.values() for cell in cells if key_of[cell] not in _NO)
    unknown_pair = len(counts) == 2 and all(
        {key_of[cell] for cell in cells} >= counts.keys() for cells in columns.values()
    ) and not counts.keys() <= _YES  # fmt: skip
    # Most texts have few of the labels, so the rarer word is the tick.
    ticks = {min(counts, key=counts.__getitem__)} if unknown_pair else set(counts)
    titles = _titles(columns)
    marks = [[key_of[cell] in ticks for cell in row] for row in zip(*columns.values(), strict=True)]
    if unknown_pair and 3 * sum(map(all, marks)) > sum(map(any, marks)):
        return None
    return [
        tuple(title for title, mark in zip(titles, own, strict=True) if mark)
        or ((NONE,) if any(row) else None)
        for own, row in zip(marks, zip(*columns.values(), strict=True), strict=True)
    ]


def _titles(columns: Mapping[str, list[str]]) -> list[str]:
    """The word in each column if all have their own. Otherwise what differs between the columns' names."""
    filled = (Counter(cell for cell in own if spelling_key(cell) not in _NO) for own in columns.values())
    words = [max(counts, key=counts.__getitem__, default="") for counts in filled]
    if len(set(words)) == len(words) and all(spelling_key(word) not in _YES | {""} for word in words):
        return words
    prefix = os.path.commonprefix(list(columns))  # noqa: RUF071 (they are names, not paths)
    start = max(map(prefix.rfind, "_ .:=[(/")) + 1
    # As in "Topic [food]" and "Topic (choice=food)".
    closed = start > 0 and all(name[-1] in ")]" for name in columns) and any(mark in prefix for mark in "([")
    return [name[start : len(name) - closed] or name for name in columns]


def stem_of(name: str) -> str:
    """The same for "Code 1", "code_2" and "Other codes"."""
    spaced = " ".join(re.findall(r"[^\W\d_]+|\d+(?:st|nd|rd|th)?", name.lower()))
    return " ".join(_ORDINAL.sub("", spaced).split()).removesuffix("s")


def code_columns(table: RawTable, profiles: Mapping[str, Profile], names: Sequence[str]) -> list[str]:
    """Those of `names` that are like "Code 1" and "Code 2": from one set of classes, and seldom the same."""
    families = defaultdict(list)
    for name in names:
        if profiles[name].words <= 6 and not (names_coder(name) or profiles[name].moments):
            families[stem_of(name)].append(name)
    for stem, family in sorted(families.items(), key=lambda each: label_rank(each[0])):
        first, *others = (profiles[name] for name in family)
        if not any(each.cells for each in others) or len(first.counts) < 2 or first.measures:
            continue
        named = label_rank(stem) < UNRANKED or "theme" in words_of(stem)
        sparser = all(len(each.cells) < 0.9 * len(first.cells) for each in others) and not first.numeric
        further = sum((each.counts for each in others), Counter[str]())
        shared = (
            2 * sum(count for value, count in further.items() if value in first.counts) >= further.total()
        )
        if (named or sparser) and shared and first.counts.keys() - _YES - _NO:
            pairs = [
                pair for pair in zip(*(_cells(table, name) for name in family[:2]), strict=True) if all(pair)
            ]
            if sum(one == other for one, other in pairs) <= 0.1 * len(pairs):
                return family
    return []


def coded(table: RawTable, names: Sequence[str]) -> Spread:
    rows = zip(*(_cells(table, name) for name in names), strict=True)
    # A further code that does not apply is often written as one of these.
    kept = (
        [row[0], *(cell for cell in row[1:] if cell.lower() not in ("-", "na", "n/a", "none"))]
        for row in rows
    )
    return [tuple(dict.fromkeys(filter(None, row))) or None for row in kept]


def add_indicated_label(table: RawTable, labels: Spread) -> None:
    """A last column that gathers each row's labels."""
    width = len(table.names)
    cells = [ListCell(own) if own else "" for own in labels]
    table.names = [*table.names, INDICATED]
    table.records = [
        (line, [*row[:width], *[""] * (width - len(row)), cell])
        for (line, row), cell in zip(table.records, cells, strict=True)
    ]
