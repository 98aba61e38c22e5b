"""Weka's ARFF, dense and sparse."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.combine import unique
from workbench.engine.reading.column_names import UNRANKED, label_rank, text_rank
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.svmlight import SparseRows
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.table import RawTable

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}%]+|[{{}}]")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    # What a sparse row means by leaving it out.
    zero: str = ""


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return "" if value == "?" else value
    return re.sub(
        r"\\(u[0-9a-cA-Cef][0-9a-fA-F]{3}|.)",
        lambda found: chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPES.get(found[1], found[1]),
        value[1:-1],
    )


def _values(line: str) -> list[str]:
    return [value for value in _VALUE.findall(line) if value[0] != "%"]


def _attributes(source: SourceFile, lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    found: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and found:
            return found
        if not line.lower().startswith("@attribute"):
            continue
        declared = _ATTRIBUTE.match(line)
        kind = (
            ""
            if not declared
            else "nominal"
            if declared[2][0] == "{"
            else re.split(r"\W", declared[2].lower())[0]
        )
        if not declared or kind not in ("nominal", "numeric", "real", "integer", "string", "date"):
            raise WorkbenchError(
                f"{source.name}, line {number}: make this attribute numeric, nominal or a string."
            )
        zero = _unquoted([*_values(declared[2]), ""][1]) if kind == "nominal" else ""
        found.append(
            _Attribute(_unquoted(declared[1]), "numeric" if kind in ("real", "integer") else kind, zero)
        )
    raise WorkbenchError(
        f"{source.name} has no @attribute lines with @data after them.", "Give {another format}."
    )


def _row(line: str, width: int) -> dict[int, str]:
    """The cells that a line gives, by column. Raises ValueError when they do not fit."""
    values = _values(line)
    if values[0] == "{":
        pairs = values[1 : values.index("}")]
        row = dict(zip(map(int, pairs[::2]), map(_unquoted, pairs[1::2]), strict=True))
        if all(0 <= column < width for column in row):
            return row
    elif len(values) == width or values[width : width + 1] == ["{"]:
        return dict(enumerate(map(_unquoted, values[:width])))
    raise ValueError


def _read(source: SourceFile) -> RawTable:
    session = source.session
    stripped = ((number, line.strip()) for number, line in enumerate(source.lines(), 1))
    lines = ((number, line) for number, line in stripped if line and line[0] != "%")
    attributes = _attributes(source, lines)
    names = unique(attribute.name for attribute in attributes)
    nominal = [name for name, attribute in zip(names, attributes, strict=True) if attribute.kind == "nominal"]
    # Weka's class is the last attribute, but its text filter moves the class to the front.
    label = min(nominal[::-1], key=lambda name: label_rank(name) > 1, default=names[-1])
    if len(names) > 1 and names[-1] in nominal and len(nominal) > 50:
        label = names[0] if label_rank(names[0]) < 2 else names[-1]
    if label not in nominal or label_rank(label) > 1:
        # In a bag of words, "class" may be just another word.
        ends = (names[0], names[-1])
        named = (
            name
            for name, each in zip(names, attributes, strict=True)
            if each.kind != "numeric" or name in ends
        )
        label = next((name for name in named if name.casefold() in ("class", "label")), label)
    numeric = [column for column, attribute in enumerate(attributes) if attribute.kind == "numeric"]
    chosen = {label, session.options.label_column, *session.options.roles}
    # A bag of words has too many columns to hold as cells.
    wide = [column for column in numeric if names[column] not in chosen] if len(numeric) > 200 else []
    index_of = {column: index for index, column in enumerate(wide)}
    narrow = [column for column in range(len(names)) if column not in index_of]
    records, matrix = [], SparseRows()
    for number, line in lines:
        try:
            row = _row(line, len(names))
            values = {
                index_of[column]: float(cell or math.nan)
                for column, cell in row.items()
                if column in index_of
            }
        except ValueError:
            session.skip_row(
                source.name, f"line {number}", f"its values do not fit the {len(names)} attributes"
            )
            continue
        matrix.append(values)
        zeros = (
            "0" if attributes[column].kind == "numeric" else attributes[column].zero for column in narrow
        )
        records.append((number, [row.get(column, zero) for column, zero in zip(narrow, zeros, strict=True)]))
    counts = {names[at]: "field" for at in numeric if at not in index_of and text_rank(names[at]) < UNRANKED}
    return RawTable(
        source.name,
        [names[column] for column in narrow],
        records,
        roles=counts | {label: "label"} if len(names) > 1 else {},
        categorical=set(nominal),
        numbers=matrix.numbers([names[column] for column in wide]) if wide else None,
    )


def _recognises(source: SourceFile) -> bool:
    first = next((line.strip() for line in source.filled_sample if not line.lstrip().startswith("%")), "")
    return source.suffix == ".arff" or bool(re.match(r"@relation\s", first, re.IGNORECASE))


ARFF = Reader("arff", "ARFF (Weka)", _recognises, _read)
