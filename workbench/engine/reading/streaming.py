"""Reading a table that is larger than memory, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading import limits
from workbench.engine.reading.containers.archives import is_packed, unpacked_as_read
from workbench.engine.reading.files import reader_for
from workbench.engine.reading.formats.delimited import open_records, without_guards
from workbench.engine.reading.formats.json_records import Numbered, keys_of, line_values, table_of
from workbench.engine.reading.formats.lines import corpus_of_lines, plain_lines
from workbench.engine.reading.formats.parquet import has_nested_columns, streamed_rows
from workbench.engine.reading.source import SourceFile, Unreadable
from workbench.engine.reading.table import RawTable
from workbench.engine.reading.tables.building import build, table_to_corpus
from workbench.engine.reading.tables.header import make_table, rows_below

Row = TypeVar("Row")
_BATCH_CHARACTERS = 20_000_000
_ROWS_FOR_A_LATE_KEY = 200
# The formats whose rows have keys.
_RECORDS = {"jsonl": line_values, "parquet": streamed_rows}
LINES_READ_WHOLE_BYTES = limits.MEGABYTE


def streamable(source: SourceFile, packed: bool) -> SourceFile | None:
    """What `batches` can read of a file, if anything. With `packed`, also Parquet and compressed files."""
    inner = source if not is_packed(source) else unpacked_as_read(source) if packed else None
    if inner is None:
        return None
    try:
        name = reader_for(inner).name
    except Unreadable:
        if inner is source:
            raise
        # It may be one document, such as a web page.
        return None
    if name == "parquet":
        # Parquet is read from its end, which a compressed stream cannot do quickly.
        return inner if packed and inner is source else None
    if name == "lines":
        # Under another name, the whole file may be one document.
        is_list = inner.suffix == ".txt" and (inner is not source or source.size > LINES_READ_WHOLE_BYTES)
        return inner if is_list and inner.session.options.format in (None, name) else None
    return inner if name in ("csv", "tsv", "jsonl") else None


def batches(source: SourceFile, size: int) -> Iterator[Corpus]:
    """A sample settles the columns and their roles, and every batch follows it."""
    session, name = source.session, reader_for(source).name
    if name == "lines":
        yield from _line_batches(source, size)
        return
    tables = _json_tables(source, size) if name in _RECORDS else _delimited_tables(source, size)
    first = next(tables)
    may_widen = name == "jsonl" or (name == "parquet" and has_nested_columns(source))
    if may_widen and (wider := _with_late_keys(source, size)):
        tables, first = chain([first], tables), wider
        sample, done = table_to_corpus(first, aside := session.aside()), []
        session.assumptions += aside.assumptions
    else:
        done = [sample := table_to_corpus(first, session)]
    session.like = sample
    for part in chain(done, _later(tables, first, source, sum(map(len, done)))):
        yield replace(part, name=source.path[-1], format="tsv" if first.delimiter == "\t" else name)


def _with_late_keys(source: SourceFile, size: int) -> RawTable | None:
    """The first batch and the rows in which other keys first appear, if any do."""
    source = replace(source, session=source.session.aside())
    groups = _json_groups(source, size)
    sample = next(groups)
    early, known = len(sample), set[str]().union(*(keys_of(value) for _, value in sample))
    for group in groups:
        fresh = [(line, value, keys) for line, value in group if (keys := keys_of(value) - known)]
        met = Counter[str]()
        for line, value, keys in fresh:
            met.update(keys)
            if min(met[key] for key in keys) <= _ROWS_FOR_A_LATE_KEY:
                sample.append((line, value))
        known.update(met)
        if len(known) > limits.JSON_KEYS:
            break
    return _table(sample, source) if len(sample) > early else None


def _later(tables: Iterator[RawTable], first: RawTable, source: SourceFile, done: int) -> Iterator[Corpus]:
    for table in tables:
        if table.names != first.names:
            # "Label" in one row is "label" in another.
            place = {name.casefold(): at for at, name in enumerate(table.names)}
            place |= {name: at for at, name in enumerate(table.names)}
            columns = [place.get(name, place.get(name.casefold(), len(table.names))) for name in first.names]
            table.records = [
                (line, [cells[column] if column < len(cells) else "" for column in columns])
                for line, cells in table.records
            ]
        corpus = build(replace(first, records=table.records), source.session, done + 1)
        done += len(corpus)
        if len(corpus):
            yield corpus


def _groups(rows: Iterable[Row], size: int, length: Callable[[Row], int]) -> Iterator[list[Row]]:
    group, characters, any_yet = [], 0, False
    for row in rows:
        group.append(row)
        characters += length(row)
        if len(group) >= size or characters > _BATCH_CHARACTERS:
            yield group
            group, characters, any_yet = [], 0, True
    if group or not any_yet:
        yield group


def _json_groups(source: SourceFile, size: int) -> Iterator[list[Numbered]]:
    return _groups(_RECORDS[reader_for(source).name](source), size, lambda value: len(str(value[1])))


def _json_tables(source: SourceFile, size: int) -> Iterator[RawTable]:
    return (_table(values, source) for values in _json_groups(source, size))


def _table(values: list[Numbered], source: SourceFile) -> RawTable:
    return table_of(values, source, "row" if reader_for(source).name == "parquet" else "line")


def _line_batches(source: SourceFile, size: int) -> Iterator[Corpus]:
    """The first batch settles whether [[word]] marks a target."""
    for lines in _groups(plain_lines(source), size, lambda line: len(line[1])):
        corpus = replace(corpus_of_lines(source, lines), format="lines")
        source.session.like = source.session.like or corpus
        yield corpus


def _delimited_tables(source: SourceFile, size: int) -> Iterator[RawTable]:
    records, delimiter = open_records(source)
    groups = _groups(records, size, lambda record: sum(map(len, record[1])))
    first = make_table(source.name, without_guards(next(groups), source), source.session, delimiter)
    yield first
    for group in groups:
        yield replace(first, records=rows_below(first, without_guards(group, source), source.session))
