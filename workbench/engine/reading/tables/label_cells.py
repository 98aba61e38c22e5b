"""The labels in a column's cells, however a list of them is written."""

import re
from collections.abc import Sequence

from workbench.engine.corpus.from_python import EMPTY_LIST
from workbench.engine.reading.table import ListCell

_ITEM = r""""[^"]*"|'[^']*'|-?\d++"""
# As JSON, Python, NumPy, R and Label Studio write one.
_QUOTED_LIST = re.compile(
    rf"""(?:\{{\s*"choices"\s*:\s*)?(?:\[|\{{|c?\((?=["']))\s*(?:(?:{_ITEM})\s*+,?\s*+)*[]}})]\s*\}}?"""
)
_BARE_LIST = re.compile(r"\[([^][]*)\]|\{([^{}]*)\}")
_DECIMAL = re.compile(r"-?\d+,[05]0?")
_LONGEST = 5000


def labels_in(cells: Sequence[str]) -> list[tuple[str, ...]]:
    distinct = set(cells)
    alone = {cell.strip() for cell in distinct} - {""}
    # "[deleted]" among plain labels is one of them, and "[0, 10]" beside "(10, 20]" is a range.
    bracketed = all(_BARE_LIST.fullmatch(cell) for cell in alone)
    # "2,5" is a rating, unless other cells are plainly lists of numbers.
    decimals = not any(re.fullmatch(r"\d+(,\d+)+", cell) and not _DECIMAL.fullmatch(cell) for cell in alone)

    def answers(cell: str) -> tuple[str, ...]:
        bare = cell.strip()
        if bare == EMPTY_LIST:
            return (EMPTY_LIST,)
        if len(bare) < _LONGEST and _QUOTED_LIST.fullmatch(bare):
            items = re.findall(
                _ITEM, bare.partition(":")[2] if re.match(r'\{\s*"choices"\s*:', bare) else bare
            )
            return _distinct([item[1:-1] if item[0] in "\"'" else item for item in items])
        if (found := _BARE_LIST.fullmatch(bare)) and (
            bracketed or _stand_alone(found[1] or found[2] or "", alone)
        ):
            return _distinct(
                [piece.strip().strip("\"'") for piece in re.split("[,;|]", found[1] or found[2] or "")]
            )
        if _stand_alone(bare, alone) and not (decimals and _DECIMAL.fullmatch(bare)):
            return _distinct(_pieces(bare))
        return (cell,) if bare else ()

    known = {cell: answers(cell) for cell in distinct}
    return [cell.items or (EMPTY_LIST,) if isinstance(cell, ListCell) else known[cell] for cell in cells]


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


def _pieces(cell: str) -> list[str]:
    return [piece.strip() for piece in re.split(r"[,;|#\n]", cell)]


def _stand_alone(cell: str, alone: set[str]) -> bool:
    """Whether it joins labels that other cells hold singly. A comma or # may be part of one name."""
    pieces = _pieces(cell)
    return (
        len(pieces) > 1
        and all(pieces)
        and sum(piece in alone for piece in pieces) > ("," in cell or "#" in cell)
    )
