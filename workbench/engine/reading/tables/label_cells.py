"""The labels in a column's cells, however a list of them is written."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from workbench.engine.corpus.from_python import EMPTY_LIST
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.reading.table import ListCell
from workbench.engine.reading.tables.nested_cells import items_in, nested_value
from workbench.engine.reading.tables.separators import parted

_BARE_LIST = re.compile(r"\[([^][]*)\]|\{([^{}]*)\}")
# As Stack Exchange writes its tags.
_ANGLED = re.compile(r"(<[^<>\s]+>)+")
_VECTOR = re.compile(
    r"[\[(]?\s*(?:[01](?:\.0*)?|true|false)(?:[\s,;|]+(?:[01](?:\.0*)?|true|false))+\s*[\])]?", re.I
)
# The keys under which tools put an answer.
_ANSWERS = ("choices", "labels", "label", "rating", "name", "value", "class", "category")
_LONGEST = 5000


def labels_in(cells: Sequence[str], known: Collection[str] = ()) -> list[tuple[str, ...]]:
    """`known` are the classes of an earlier file whose texts have several."""
    if are_vectors(set(cells)):
        marked = {cell: _places_of_ones(cell) for cell in set(cells) if cell.strip()}
        return [marked.get(cell, ()) for cell in cells]
    distinct = {cell for cell in cells if not isinstance(cell, ListCell)}
    plain = set(map(str.strip, distinct)) - {""}
    found = {cell: own for cell in plain if (own := _listed(cell, plain)) is not None}
    rest = plain - found.keys()
    if not found and all(map(_ANGLED.fullmatch, rest)) and any("><" in cell for cell in rest):
        found = {cell: cell[1:-1].split("><") for cell in rest}
    elif rest:
        names = [*known, *(name for own in found.values() for name in own)]
        found |= parted([cell for cell in rest if len(cell) < _LONGEST], names, sum(map(bool, cells)))
    answers = {cell: tuple(dict.fromkeys(filter(None, own))) for cell, own in found.items() if own != [cell]}
    # Outer spaces are kept, so that the merging of spellings can report them.
    by_cell = {cell: answers.get(cell.strip(), (cell,) if cell.strip() else ()) for cell in distinct}
    return [cell.items or (EMPTY_LIST,) if isinstance(cell, ListCell) else by_cell[cell] for cell in cells]


def are_vectors(cells: Iterable[str]) -> bool:
    """Whether all that are filled hold as many zeros and ones, in which a 1 marks a label by its place."""
    lengths = set()
    for cell in filter(None, map(str.strip, cells)):
        if not _VECTOR.fullmatch(cell):
            return False
        lengths.add(len(re.findall(r"[\w.]+", cell)))
    return len(lengths) == 1


def _places_of_ones(cell: str) -> tuple[str, ...]:
    items = re.findall(r"[\w.]+", cell)
    return tuple(str(at) for at, item in enumerate(items) if item[0] in "1tT") or (NONE,)


def _listed(cell: str, others: Collection[str]) -> list[str] | None:
    """The labels of a cell in brackets, or None if the brackets are part of a name."""
    if cell[0] not in "[{(c" or len(cell) > _LONGEST:
        return None
    if cell == EMPTY_LIST:
        return [EMPTY_LIST]
    if (items := items_in(cell)) is not None:
        return list(items)
    if (value := nested_value(cell)) is not None:
        return _answers(value)
    if not (bare := _BARE_LIST.fullmatch(cell)):
        return None
    pieces = [piece.strip().strip("\"'") for piece in re.split("[,;|]", bare[1] or bare[2] or "")]
    # "[deleted]" among plain labels is one of them, and "[0, 10]" beside "(10, 20]" is a range.
    joins = len(pieces) > 1 and sum(piece in others for piece in pieces) > ("," in cell)
    return pieces if joins or all(map(_BARE_LIST.fullmatch, others)) else None


def _answers(value: Any) -> list[str] | None:
    """The labels in a tool's JSON. None if it is not known where they are."""
    if isinstance(value, str | int) and not isinstance(value, bool):
        return [str(value)]
    if isinstance(value, list | tuple):
        inner = [None if isinstance(item, list | tuple) else _answers(item) for item in value]
        return None if None in inner else [name for own in inner for name in own or ()]
    if not isinstance(value, dict) or "start" in value:
        return None
    if isinstance(paths := value.get("taxonomy"), list):
        return _answers([path[-1] if isinstance(path, list) and path else path for path in paths])
    keys = [key for key in _ANSWERS if key in value]
    if len(keys) < len(value) and all(item in (True, False) for item in value.values()):
        return [str(name) for name, item in value.items() if item] or [NONE]
    return _answers(value[keys[0]]) if keys else None
