"""Reading a table that is larger than memory, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.files import reader_for
from workbench.engine.reading.formats.delimited import open_records, without_guards
from workbench.engine.reading.formats.json_records import line_values, table_of
from workbench.engine.reading.source import Source
from workbench.engine.reading.table import Table
from workbench.engine.reading.tables.building import build, table_to_corpus
from workbench.engine.reading.tables.header import make_table, rows_below

Row = TypeVar("Row")
_BATCH_CHARACTERS = 20_000_000


def can_stream(source: Source) -> bool:
    return reader_for(source).name in ("csv", "tsv", "jsonl")


def batches(source: Source, size: int) -> Iterator[Corpus]:
    """The first batch settles the columns, and the others follow it."""
    session, name = source.session, reader_for(source).name
    tables = _json_tables(source, size) if name == "jsonl" else _delimited_tables(source, size)
    first = next(tables)
    corpus = table_to_corpus(first, session)
    session.like = corpus
    for part in chain([corpus], _later(tables, first, source, len(corpus))):
        yield replace(part, name=source.path[-1], format="tsv" if first.delimiter == "\t" else name)


def _later(tables: Iterator[Table], first: Table, source: Source, done: int) -> Iterator[Corpus]:
    for table in tables:
        if table.names != first.names:
            columns = [
                table.names.index(name) if name in table.names else len(table.names) for name in first.names
            ]
            table.records = [
                (line, [cells[column] if column < len(cells) else "" for column in columns])
                for line, cells in table.records
            ]
            for name in [name for name in table.names if name not in first.names]:
                source.session.warn(f'{source.name}: left out "{name}", which the first rows do not have.')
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


def _json_tables(source: Source, size: int) -> Iterator[Table]:
    for values in _groups(line_values(source), size, lambda value: len(str(value[1]))):
        yield table_of(values, source)


def _delimited_tables(source: Source, size: int) -> Iterator[Table]:
    records, delimiter = open_records(source)
    groups = _groups(records, size, lambda record: sum(map(len, record[1])))
    first = make_table(source.name, without_guards(next(groups), source), source.session, delimiter)
    yield first
    for group in groups:
        yield replace(first, records=rows_below(first, without_guards(group, source), source.session))
