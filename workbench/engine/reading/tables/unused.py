"""Doubts about a table in which a column that looks like labels or spans is left unused."""

from collections.abc import Iterator

from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.reading.column_names import label_rank, names_coder, words_of
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable
from workbench.engine.reading.tables.indicators import INDICATED, tick_columns
from workbench.engine.reading.tables.nested_cells import items_in
from workbench.engine.reading.tables.profile import Profile
from workbench.engine.reading.tables.span_cells import span_columns

_MOST_COLUMNS = 200
# Such a column holds classes, but not more of a text's own.
_OTHER_OPINIONS = {
    "predicted",
    "prediction",
    "pred",
    "model",
    "gold",
    "earlier",
    "old",
    "original",
    "imported",
}


def doubt_unused_columns(table: RawTable, session: Session) -> None:
    options, roles = session.options, table.roles
    chosen = options.label_column or "label" in options.roles.values()
    if chosen or not session.labelled or session.like is not None or "text" not in roles.values():
        return
    profiles = {name: Profile(table.records, at) for at, name in enumerate(table.names[:_MOST_COLUMNS])}
    unused = [name for name in profiles if roles[name] == "field" and name not in options.roles]
    label = next((name for name in profiles if roles[name] == "label"), None)
    if label is not None and (cause := next(_causes(table, profiles, label, unused), None)):
        session.doubt(f"In {table.source_name}, {cause}.", "{Name the labels with label_column}.")


def _causes(table: RawTable, profiles: dict[str, Profile], label: str, unused: list[str]) -> Iterator[str]:
    own = profiles[label]
    for name in span_columns(table, unused):
        yield f'"{name}" holds labelled spans, which the model would not learn'
    offsets = [name for name in unused if {"start", "end", "begin"} & set(words_of(name))]
    if len(offsets) == 2 and _are_offsets(table, *offsets):
        yield f'{quoted(offsets)} seem to mark a span, but "{label}" would label the whole text'
    if label != INDICATED and label_rank(label) >= 4:
        ticks = tick_columns(profiles, [label, *unused])
        if label in ticks and len(ticks) > 2:
            yield (
                f'"{label}" is one of {len(ticks)} columns of ticks, and the model would not learn the others'
            )
    for name in unused:
        other = profiles[name]
        if not other.cells or names_coder(name) or _OTHER_OPINIONS.intersection(words_of(name)):
            continue
        if not own.cells and label_rank(name) < 4 and other.repeats:
            yield f'"{label}" is empty, and "{name}" may hold the labels'
        elif _holds_further_labels(table, label, name, own, other):
            yield f'"{name}" seems to hold further labels, which the model would not learn'
    if _labels_the_items_of_the_text(table, label):
        yield f'"{label}" has a label for each item of the text, but they would label the whole of it'


def _rows(table: RawTable, *names: str) -> list[list[str]]:
    """A sample of the rows in which all these columns are filled."""
    columns = list(map(table.names.index, names))
    rows = ([cells[at] for at in columns] for _, cells in table.records[:5000] if len(cells) > max(columns))
    return [row for row in rows if all(map(str.strip, row))]


def _text_column(table: RawTable) -> str:
    return next(name for name, role in table.roles.items() if role == "text")


def _are_offsets(table: RawTable, start: str, end: str) -> bool:
    rows = _rows(table, start, end, _text_column(table))
    numbers = all(cell.isdecimal() and len(cell) < 9 for row in rows for cell in row[:2])
    return bool(rows) and numbers and all(int(first) < int(last) <= len(text) for first, last, text in rows)


def _holds_further_labels(table: RawTable, label: str, name: str, own: Profile, other: Profile) -> bool:
    """Its values are classes, yet seldom the row's own, as they would be if a second coder gave them."""
    if other.numeric and not set(words_of(name)) & set(words_of(label)):
        return False
    classes = sum(count for value, count in other.counts.items() if value in own.counts)
    pairs = _rows(table, label, name)
    same = sum(spelling_key(one) == spelling_key(another) for one, another in pairs)
    return len(own.counts) > 2 and 2 * classes > len(other.cells) and same <= 0.1 * len(pairs)


def _labels_the_items_of_the_text(table: RawTable, label: str) -> bool:
    """As when each turn of a dialogue has its act."""
    rows = _rows(table, label, _text_column(table))[:100]
    lengths = [(len(items_in(labels) or ()), len(items_in(text) or ())) for labels, text in rows]
    return any(count > 1 for count, _ in lengths) and all(one == other for one, other in lengths)
