"""Lists and objects that are written inside a cell."""

import ast
import contextlib
import json
import re
import warnings
from collections.abc import Sequence
from typing import Any

from workbench.engine.reading.table import ListCell

_ITEM = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|-?\d++(?:\.\d*+)?|True|False"""
# As JSON, Python, NumPy and R write one.
_FLAT_LIST = re.compile(rf"""(?:\[|\{{|c?\((?=["']))\s*(?:(?:{_ITEM})\s*+,?\s*+)*[]}})]""")
_NESTED = re.compile(r"""\s*(\[\s*[\[{(]|\{\s*["'][^\n]{0,80}?["']\s*:)""")
_LONGEST_LITERAL = 100_000


def is_nested(cell: str) -> bool:
    """Whether it starts as an object does, or as a list of lists or of objects."""
    return bool(_NESTED.match(cell)) and cell.rstrip()[-1] in "]}"


def nested_value(cell: str) -> Any:
    """What such a cell holds, whether JSON or Python wrote it. None for any other cell."""
    if not is_nested(cell):
        return None
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(cell)
    with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # NumPy puts a line break between objects, and no comma.
        return ast.literal_eval(cell.strip()[:_LONGEST_LITERAL].replace("}\n {", "}, {"))
    return None


def items_in(cell: str) -> Sequence[str] | None:
    """The items of a list of strings or numbers. None for any other cell."""
    if isinstance(cell, ListCell):
        return cell.items
    if not _FLAT_LIST.fullmatch(bare := cell.strip()):
        return None
    return list(map(_unquoted, re.findall(_ITEM, bare)))


def _unquoted(item: str) -> str:
    if "\\" in item:
        with contextlib.suppress(ValueError):
            return json.loads(item)
        return re.sub(r"\\(.)", r"\1", item[1:-1])
    return item[1:-1] if item[0] in "\"'" else item
