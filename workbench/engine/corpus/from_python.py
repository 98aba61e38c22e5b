"""A script's lists, arrays and series as texts, labels and cells."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from workbench.engine.base.errors import WorkbenchError

# Stands for [] until it is known whether the texts have several labels, and so whether that is an answer.
EMPTY_LIST = "[]"


def as_list(given: Any, plural: str) -> list[Any]:
    """The values of any sequence, or of a table of one column."""
    if getattr(given, "ndim", 1) == 2:
        if given.shape[1] != 1:
            raise WorkbenchError(f"This table has {given.shape[1]} columns. Give one column of {plural}.")
        given = np.asarray(given)[:, 0]
    if isinstance(given, Mapping) or not isinstance(given, Iterable) or not getattr(given, "ndim", 1):
        raise WorkbenchError(f"Give a list of {plural}, not {given!r:.40}.")
    return list(given)


def as_texts(given: Any) -> list[str]:
    if isinstance(given, str | bytes):
        raise WorkbenchError("Give a list of texts, not one string.")
    texts = as_list(given, "texts")
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise WorkbenchError(f'Text {number} is {text!r:.40}, not a string. Use "" for a missing text.')
    return list(map(str, texts))


def as_cell(value: Any) -> str:
    """Empty for any kind of missing value. One gap turns whole numbers into floats, so 1.0 is "1"."""
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    try:
        missing = value is None or (not getattr(value, "ndim", 0) and bool(value != value))
    except TypeError:  # pandas's NA is neither equal nor unequal to itself.
        missing = True
    return "" if missing else str(value)


def as_answers(given: Any) -> list[tuple[str, ...]]:
    answers: list[tuple[str, ...]] = []
    for label in as_list(given, "labels"):
        if type(label) is str:
            answers.append((label,) if label else ())
            continue
        listed = isinstance(label, list | tuple | set | frozenset) or getattr(label, "ndim", 0) > 0
        names = tuple(dict.fromkeys(filter(None, map(as_cell, label if listed else [label]))))
        answers.append(names or ((EMPTY_LIST,) if listed and not len(label) else ()))
    return answers


def as_fields(given: Any) -> dict[str, list[str]]:
    if not hasattr(given, "items"):
        raise WorkbenchError('Give fields as a dictionary of lists, such as {"author": ["Ann", "Bo"]}.')
    return {
        str(name): list(map(as_cell, as_list(cells, f'values of "{name}"'))) for name, cells in given.items()
    }
