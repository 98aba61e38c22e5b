"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import checked
from workbench.engine.corpus.combine import unique
from workbench.engine.corpus.labels.classes import tidy
from workbench.engine.reading import limits
from workbench.engine.reading.column_names import label_rank, text_rank
from workbench.engine.reading.decoding import decode
from workbench.engine.reading.formats.annotated import as_objects, plain_record, with_rejections
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.chat import as_message
from workbench.engine.reading.formats.json_shapes import rows_in
from workbench.engine.reading.source import EmptyFile, SourceFile
from workbench.engine.reading.table import ListCell, RawTable, Record, TypedCell
from workbench.engine.reading.tables.header import make_table

# Numbers are kept as they are written, since a label is a name.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"(?:[\s,]+|(?://|#).*)*+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_EXAMPLES = {"patterns", "examples", "utterances", "texts"}
_DEEPEST_KEY = 4
# Cells in all, and cells for each one that is filled.
_ALWAYS_DENSE, _MOST_GAPS = 2_000_000, 50
_RARE_KEYS = "other keys"

# A value with its line, or with its index in a list.
Numbered = tuple[int, Any]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if value is None or value == {}:
        return ""
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ListCell(tuple(filter(None, map(_cell, value))))
    if isinstance(value, bytes):
        return decode(value, ["utf-8"])[0]
    if not isinstance(value, list | dict | bool):
        return "" if value != value else TypedCell(str(value), value)
    written = _cell(json.dumps(value, ensure_ascii=False, default=str))
    return TypedCell(written, value) if isinstance(value, bool) else written


def _flattened(record: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and value.keys() == {"choices"}:
            yield prefix + key, _cell(value["choices"])  # Label Studio's short export.
        elif isinstance(value, dict) and depth < _DEEPEST_KEY:
            yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, _cell(value)


def keys_of(value: Any, depth: int = 0) -> set[str]:
    """The keys of a line's object, and of those within it."""
    if not isinstance(value, dict):
        return set()
    inner = [key for key, item in value.items() if isinstance(item, dict) and depth < _DEEPEST_KEY]
    return {*value, *(f"{key}.{each}" for key in inner for each in keys_of(value[key], depth + 1))}


def _examples_apart(values: Iterable[Numbered]) -> Iterator[Numbered]:
    """A chatbot's file gives each intent once, with a list of its texts."""
    for number, value in values:
        keys = value.keys() & _EXAMPLES if isinstance(value, dict) and "text" not in value else ()
        examples = next((value[key] for key in sorted(keys) if isinstance(value[key], list)), None)
        if examples is None:
            yield number, value
            continue
        shared = {key: item for key, item in value.items() if not isinstance(item, list)}
        for example in examples:
            yield number, shared | (example if isinstance(example, dict) else {"text": example})


def _dense(
    names: list[str], rows: list[tuple[int, dict[int, str]]], source: SourceFile
) -> tuple[list[str], list[Record]]:
    """Where a column for each key would be nearly all gaps, the rare keys share one."""
    uses = Counter(column for _, cells in rows for column in cells)
    kept = list(range(len(names)))
    if len(names) * len(rows) > max(_ALWAYS_DENSE, _MOST_GAPS * uses.total()):
        usual = [at for at in kept if min(text_rank(names[at]), label_rank(names[at])) == 0]
        kept = sorted({*usual, *(at for at in kept if uses[at] * _MOST_GAPS >= len(rows))})
    if not (rare := set(range(len(names))) - set(kept)):
        return names, [(number, [cells.get(at, "") for at in kept]) for number, cells in rows]
    source.session.warn(f'{source.name}: keys that few rows have are kept together, in "{_RARE_KEYS}".')

    def others(cells: dict[int, str]) -> str:
        return "; ".join(f"{names[at]}={cell}" for at, cell in cells.items() if at in rare)

    records = [(number, [*(cells.get(at, "") for at in kept), others(cells)]) for number, cells in rows]
    return [*(names[at] for at in kept), _RARE_KEYS], records


def table_of(values: Iterable[Numbered], source: SourceFile, noun: str = "line") -> RawTable:
    """A table of objects, of arrays, or of bare strings."""
    session, arrays = source.session, []
    names: list[str] = []
    rows: list[tuple[int, dict[int, str]]] = []
    index_of: dict[str, int] = {}
    folded: dict[str, int] = {}
    for number, value in checked(_examples_apart(as_objects(with_rejections(values))), session.progress):
        if isinstance(value, list):
            arrays.append((number, [_cell(item) for item in value]))
            continue
        if not isinstance(value, dict) and (value is None or (session.labelled and rows)):
            session.skip_row(source.name, f"{noun} {number}", "not an object")
            continue
        record = value if isinstance(value, dict) else {"text": value}
        plain = as_message(record) or plain_record(record, source, f"{noun} {number}")
        if plain is None:
            continue
        cells: dict[int, str] = {}
        for key, cell in _flattened(plain):
            if key not in index_of:
                # "Label" in one row is "label" in another, unless a row has both.
                name = tidy(_cell(key)) or "unnamed"
                same = folded.get(name.casefold())
                index_of[key] = folded[name.casefold()] = (
                    len(names) if same is None or same in cells else same
                )
                names += [name] if index_of[key] == len(names) else []
            cells[index_of[key]] = cell
        if len(names) > limits.JSON_KEYS:
            raise WorkbenchError(
                f"{source.name} has over {limits.JSON_KEYS:,} different keys. Give each row the same ones."
            )
        rows.append((number, cells))
    names, records = _dense(names, rows, source)
    if len(arrays) > len(records):
        return make_table(source.name, list(enumerate((row for _, row in arrays), 1)), session, noun="item")
    for number, _ in arrays:
        session.skip_row(source.name, f"{noun} {number}", "not an object")
    if not records or not names:
        raise EmptyFile(
            f"{source.name} holds no documents. Give it an object with a text and a label for each."
        )
    roles = {_RARE_KEYS: "field"} if _RARE_KEYS in names else {}
    return RawTable(source.name, unique(names), records, roles=roles, place_noun=noun)


def _fault(source: SourceFile, error: Exception) -> WorkbenchError:
    if isinstance(error, json.JSONDecodeError):
        reason = error.msg.lower().removesuffix(" at").removesuffix(" starting")
        return WorkbenchError(
            f"{source.name}, line {error.lineno}, column {error.colno}: this is not JSON ({reason}). "
            "Correct it there, or export the file again."
        )
    return WorkbenchError(f"{source.name} is nested too deeply. Give it a flat object for each document.")


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _values(text: str, at: int, end: str) -> Iterator[Numbered]:
    """Values in a row, up to the closing mark. Taking them one by one keeps the window alive."""
    line, counted = 1, 0
    while True:
        at = _after_gap(text, at)
        if text[at : at + 1] == end:
            if end and text[at + 1 :].strip():
                raise json.JSONDecodeError("More after the end", text, at + 1)
            return
        line, counted = line + text.count("\n", counted, at), at
        value, at = _DECODER.raw_decode(text, at)
        yield line, value


def _read_json(source: SourceFile) -> RawTable:
    text = source.text()
    start = _after_gap(text, 0)
    try:
        if text[start : start + 1] == "[":
            return table_of(_values(text, start + 1, "]"), source)
        values = list(checked(_values(text, start, ""), source.session.progress))
        if len(values) == 1 and isinstance(values[0][1], dict):
            return table_of(enumerate(rows_in(values[0][1], source), 1), source, "item")
        return table_of(values, source)
    except (json.JSONDecodeError, RecursionError) as error:
        raise _fault(source, error) from None


def line_values(source: SourceFile) -> Iterator[Numbered]:
    """The value on each line, read as it is needed."""
    for number, line in enumerate(source.lines(8 * limits.DOCUMENT_CHARACTERS), 1):
        bare = line.strip().removesuffix(",")
        bare = bare[:-1].rstrip().removesuffix(",") + "}" if bare.endswith("}") else bare
        try:
            if bare and not bare.startswith(("#", "//")):
                yield number, _DECODER.decode(bare)
        except (json.JSONDecodeError, RecursionError):
            source.session.skip_row(source.name, f"line {number}", "not JSON")


def _read_lines(source: SourceFile) -> RawTable:
    try:
        return table_of(line_values(source), source)
    except RecursionError as error:
        raise _fault(source, error) from None


def _is_json(source: SourceFile) -> bool:
    start = "".join(source.filled_sample[:5]).lstrip()
    named = source.suffix in (".json", ".jsonl", ".ndjson")
    return named or bool(re.match(r'(\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[\s*"', start))


def _is_json_lines(source: SourceFile) -> bool:
    lines = [line.strip() for line in source.filled_sample if not line.startswith(("#", "//"))]
    if not lines or not (_is_json(source) or lines[0].startswith('{"')):
        return False
    whole = sum(line[0] + line.removesuffix(",")[-1:] in ("{}", "[]", '""') for line in lines)
    if len(lines) == 1:
        return source.suffix in (".jsonl", ".ndjson") and lines[0][0] == "{"
    opens_more = lines[0][-1] in "[{" or (lines[0][0] == "[" and lines[0][-1] != "]")
    return (
        2 * whole >= len(lines)
        and not opens_more
        and (lines[0][-1] in '}]"' or lines[0][-2:] == "}," or whole > 2)
    )


JSON_LINES = Reader("jsonl", "JSON Lines", _is_json_lines, _read_lines)
JSON = Reader("json", "JSON", _is_json, _read_json)
