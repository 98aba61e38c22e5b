"""Orange's tab files, whose three header rows give each column's name, type and role."""

from itertools import zip_longest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.combine import unique
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.delimited import open_records
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.table import RawTable, is_blank
from workbench.engine.reading.tables.header import unnamed

_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_FLAGS = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}


def _read(source: SourceFile) -> RawTable:
    rows, delimiter = open_records(source)
    records = list(rows)
    if len(records) < 3 or not records[0][1]:
        raise WorkbenchError(f"{source.name} lacks Orange's three header rows.", "Give {another format}.")
    names = unique(name.strip() or unnamed(column) for column, name in enumerate(records[0][1]))
    table = RawTable(source.name, names, [], delimiter=delimiter)
    for name, kind, flags in zip_longest(
        names, records[1][1][: len(names)], records[2][1][: len(names)], fillvalue=""
    ):
        words = set(flags.split())
        if words & {"class", "c"}:
            table.roles[name] = "label"
        elif words & {"ignore", "i", "weight", "w"}:
            table.roles[name] = "ignored"
        elif "include=True" in words:
            table.roles[name] = "text"
        if kind.strip() not in ("c", "continuous", ""):
            table.categorical.add(name)
    table.records = [
        (line, ["" if cell == "?" else cell for cell in cells])
        for line, cells in records[3:]
        if not is_blank(cells)
    ]
    return table


def _recognises(source: SourceFile) -> bool:
    if len(source.sample) < 3:
        return False
    delimiter = "\t" if "\t" in source.sample[0] else ","
    types, flags = (line.split(delimiter) for line in source.sample[1:3])
    declared = [
        kind.strip() in _TYPES or (" " in kind and source.suffix == ".tab") for kind in types if kind.strip()
    ]
    words = [word for flag in flags for word in flag.split()]
    flagged = all(word in _FLAGS or "=" in word for word in words)
    return len(declared) > 1 and all(declared) and flagged and (source.suffix == ".tab" or "class" in words)


ORANGE = Reader("orange", "Orange tab file", _recognises, _read)
