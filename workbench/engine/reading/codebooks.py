"""Reading a codebook: a table with a row for each class, or a list as people write one in a document."""

import contextlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.classes import NONE, spelling_key, tidy
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.reading import limits
from workbench.engine.reading.codebook_lists import definitions_in
from workbench.engine.reading.containers.archives import file_source
from workbench.engine.reading.control_codes import COLOUR_CODE
from workbench.engine.reading.documents import DOCUMENT_READERS, document_text
from workbench.engine.reading.files import TABLE_SUFFIXES, reader_for
from workbench.engine.reading.formats.delimited import CSV
from workbench.engine.reading.options import ReadOptions
from workbench.engine.reading.session import Session
from workbench.engine.reading.source import EmptyFile, SourceFile
from workbench.engine.reading.table import ListCell, RawTable, is_blank

# The headings that each column may have, the usual one first.
_HEADINGS = {
    "name": ("name", "class name", "class", "label", "category", "theme", "topic", "intent", "sense", "code"),
    "description": ("description", "definition", "gloss", "meaning"),
    "examples": ("examples", "example"),
    "word": ("word", "lemma", "target"),
}
_TITLE_ROWS, _MOST_DROPPED = 10, 300
_LONGEST_NAME = 120
# Bytes. A larger file is a corpus that was given by mistake.
_LARGEST = 5_000_000
_CURE = 'Give a table with a row for each class, and the columns "name" and "description".'
# A terminal's colour codes, and control characters other than tabs and line breaks.
_CONTROL = re.compile(rf"{COLOUR_CODE}|[\x00-\x08\x0e-\x1f\x7f]")
_ODD_SPACE = re.compile(r"[\xa0\u2007\u202f\x0b\x0c]")

# A row's place, such as "line 3", and its cells.
_Row = tuple[str, list[str]]


def read_codebook(path: str | Path, progress: Progress) -> Codebook:
    source = _source(path, progress)
    if source.suffix in TABLE_SUFFIXES:
        return _from_rows(source.name, _rows(source))
    text = document_text(source, source.suffix) if source.suffix in DOCUMENT_READERS else source.text()
    return parse_codebook(text, source.name)


def dropped_codebook(path: str | Path, progress: Progress) -> Codebook | None:
    """For a file that may as well be a corpus. It is a codebook only if it is a table with such a header."""
    try:
        source = _source(path, progress)
        rows = _rows(source) if source.suffix in TABLE_SUFFIXES else []
    except WorkbenchError:
        return None
    header, columns, body = _divided(rows)
    only_names = [spelling_key(cell) for cell in header] == ["name"]
    if not (only_names or (len(columns) > 1 and 0 < len(header) <= len(columns) + 1)):
        return None
    # A corpus may have the header "category,description" too, but then it has many rows for each class.
    names = [cells[columns["name"]] for _, cells in body if any(cells[columns["name"] :][:1])]
    return _from_rows(source.name, rows) if len(names) <= min(_MOST_DROPPED, 1.5 * len(set(names))) else None


def _source(path: str | Path, progress: Progress) -> SourceFile:
    if not (location := Path(path).expanduser()).is_file():
        raise WorkbenchError(f"There is no file {path} to read the codebook from. Check the path.")
    source = file_source(location, Session(ReadOptions(header=0), progress, labelled=False))
    if source.size > _LARGEST:
        raise WorkbenchError(f"{source.name} is too large to be a codebook. {_CURE}")
    return source


def parse_codebook(text: str, name: str = "The list") -> Codebook:
    """From pasted text, which may be a table that was copied from a spreadsheet, Word or Markdown."""
    lines = [line for line in text.splitlines() if line.strip()]
    if sum(line.count("|") > 1 for line in lines) > len(lines) / 2:
        cells = (line.strip().strip("|").split("|") for line in lines if "|" in line and line.strip("|-: "))
        rows = [(f"row {at}", [cell.strip(" *`") for cell in row]) for at, row in enumerate(cells, 1)]
        return _from_rows(name, rows)
    # Word puts a tab after a list's bullet or number too.
    tabbed = sum(bool(re.match(r"[^\t]*[^\W\d][^\t]*\w[^\t]*\t", line)) for line in lines)
    heading = next((mark for mark in "\t,;" if lines and len(_columns(lines[0].split(mark))) > 1), None)
    if delimiter := heading or ("\t" if lines and tabbed >= len(lines) / 2 else None):
        session = Session(ReadOptions(header=0, delimiter=delimiter), labelled=False)
        return _from_rows(name, _rows(SourceFile.of_bytes((name,), text.encode("utf-8", "replace"), session)))
    return _checked(name, [(f"class {at}", each) for at, each in enumerate(definitions_in(text), 1)])


def _rows(source: SourceFile) -> list[_Row]:
    # A lone column of names could pass for other formats.
    try:
        table = (CSV if source.suffix in ("", ".csv", ".tsv") else reader_for(source)).read(source)
    except EmptyFile:
        return []
    if not isinstance(table, RawTable):
        raise WorkbenchError(f"{source.name} is not a table. {_CURE}")
    rows = [(table.place(line), cells) for line, cells in table.records if not is_blank(cells)]
    return [("the header", table.names), *rows] if table.has_header else rows


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """Where each part of a definition stands, if these cells are a header."""
    keys = [spelling_key(cell).replace("_", " ").strip('"') for cell in cells]
    found = {
        part: keys.index(present[0])
        for part, headings in _HEADINGS.items()
        if (present := [heading for heading in headings if heading in keys])
    }
    return found if "name" in found else {}


def _divided(rows: list[_Row]) -> tuple[Sequence[str], dict[str, int], list[_Row]]:
    """The header, the columns and the rest. The header names most columns, and a title may stand above it."""
    headers = [_columns(cells) for _, cells in rows[:_TITLE_ROWS]]
    start = max(range(len(headers)), key=lambda at: len(headers[at]), default=0)
    if headers and (len(headers[start]) > 1 or (headers[start] and not start)):
        return rows[start][1], headers[start], rows[start + 1 :]
    return (), {"name": 0, "description": 1, "examples": 2}, rows


def _from_rows(name: str, given: list[_Row]) -> Codebook:
    header, columns, rows = _divided(given)

    def definition(cells: Sequence[str]) -> Definition:
        own = {part: cells[at] for part, at in columns.items() if at < len(cells)}
        if header and columns.get("description") == len(header) - 1:
            # A description with a comma in it spills over, in a file that was typed by hand.
            own["description"] = ",".join(filter(None, cells[len(header) - 1 :]))
        return Definition(
            tidy(own.get("name", "")),
            own.get("description", "").strip(),
            examples_in(own.get("examples", "")),
            tidy(own.get("word", "")),
        )

    return _checked(name, [(place, definition(cells)) for place, cells in rows])


def examples_in(cell: str) -> tuple[str, ...]:
    """A cell has an example on each line. On a single line, | or ; stands between them."""
    parts: Iterable[object] = (
        cell.splitlines() if "\n" in cell.strip() else cell.split("|" if "|" in cell else ";")
    )
    if isinstance(cell, ListCell):
        parts = cell.items
    elif cell.startswith('["'):
        with contextlib.suppress(ValueError, RecursionError):
            parts = json.loads(cell)
    return tuple(dict.fromkeys(filter(None, (str(part).strip() for part in parts))))


def _plain(given: Definition) -> Definition:
    """Without what copying from a web page or a terminal leaves behind, and nobody can see."""

    def plain(text: str) -> str:
        return tidy(_ODD_SPACE.sub(" ", _CONTROL.sub("", text)))

    examples = tuple(dict.fromkeys(filter(None, map(plain, given.examples))))
    return Definition(plain(given.name), plain(given.description), examples, plain(given.word))


def _checked(name: str, given: list[tuple[str, Definition]]) -> Codebook:
    """A class may go on over further rows, which then give it more examples."""
    found: dict[str, Definition] = {}
    last = ""
    for place, written in given:
        each = _plain(written)
        if not each.name and (each.description or not last):
            raise WorkbenchError(f"{name}, {place}: this class has no name. Give it one, or delete the row.")
        if len(each.name) > _LONGEST_NAME:
            raise WorkbenchError(
                f'{name}, {place}: "{each.name:.40}…" is too long for the name of a class. '
                'Write a short name first, as in "Fees: questions about a charge".'
            )
        last = spelling_key(each.name) or last
        earlier = found.get(last, replace(each, examples=()))
        if earlier.description and each.description not in ("", earlier.description):
            raise WorkbenchError(
                f"{name}, {place}: the class {quoted([each.name])} is described twice. Keep one description."
            )
        found[last] = earlier.joined(each)
    found.pop(NONE, None)
    if not found:
        raise WorkbenchError(f"{name} has no classes in it. {_CURE}")
    if len(found) > limits.CLASSES:
        raise WorkbenchError(
            f"{name} has {len(found):,} classes, over the limit of {limits.CLASSES:,}. {_CURE}"
        )
    return Codebook(tuple(found.values()))


def codebook_table(codebook: Codebook) -> tuple[list[str], list[list[str]]]:
    """The header and the rows that `read_codebook` reads back."""

    def examples(given: tuple[str, ...]) -> str:
        lines = "\n".join(given)
        return lines if examples_in(lines) == given else json.dumps(given, ensure_ascii=False)

    width = 4 if any(each.word for each in codebook) else 3
    rows = [[each.name, each.description, examples(each.examples), each.word][:width] for each in codebook]
    return list(_HEADINGS)[:width], rows
