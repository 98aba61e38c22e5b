"""The columns in which exports say where each label came from, and how they are read back."""

import re
from collections.abc import Iterable, Mapping, Sequence

from workbench.engine.corpus.labels.origins import (
    BY_PEOPLE,
    FILE,
    LANGUAGE_MODEL,
    MODEL,
    ONE_BY_ONE,
    RULE,
    round_of,
)

LABEL, ORIGIN = "label", "label_origin"
# A copy of the label that a model or a rule gave. A label that differs from it was changed by a person.
MODEL_LABEL = "model_label"
# The blind answer of a random check whose label was changed later.
CHECK_LABEL = "check_label"
# What a language model answered, even where a person's label outranks it.
ASKED_LABEL = "language_model_label"
# Starts the name of each column of 0 and 1, where a text may have several labels.
INDICATOR = "label: "
_BESIDE = ("confidence", "review", "tagged", "explanation")


def _is(name: str, *columns: str) -> bool:
    """Where the user's table had the name already, ours is such as "predicted_label_2"."""
    return re.sub(r"^predicted_(.*?)(_[0-9]+)?$", r"\1", name) in columns


def is_bookkeeping(name: str, names: Iterable[str]) -> bool:
    """Whether Workbench wrote a column beside its labels. Such a column would give a model the answers."""
    if _is(name, ORIGIN, MODEL_LABEL, CHECK_LABEL, ASKED_LABEL):
        return True
    ours = _is(name, *_BESIDE) or name.removeprefix("predicted_").startswith(INDICATOR)
    return ours and any(_is(other, ORIGIN) for other in names)


def written_labels(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Each column of labels that Workbench wrote, oldest first, with its columns of origins and of copies.

    If the user has renamed the column of labels, its name here is "".
    """
    labels, origins, copies = (
        [name for name in names if _is(name, column)] for column in (LABEL, ORIGIN, MODEL_LABEL)
    )
    # Each export adds its columns at the end, so the last of each kind belong together.
    padded = ([""] * len(origins) + some for some in (labels, copies))
    triples = list(zip(origins[::-1], *(some[::-1] for some in padded), strict=False))
    return {label: (origin, copy) for origin, label, copy in reversed(triples)}


def origins_in(columns: Mapping[str, Sequence[str]], label_column: str) -> list[str] | None:
    """Where each label of a column came from, or None if the table does not say."""
    written = written_labels(list(columns))
    if (beside := written.get(label_column) or written.get("")) is None:
        return None
    labels, cells = columns[label_column], columns[beside[0]]
    return list(map(origin_of, cells, labels, columns.get(beside[1], labels)))


def origin_of(cell: str, label: str, as_exported: str) -> str:
    """The origin that a cell names, unless a person has changed the label or typed one in."""
    origin = cell.strip()
    if origin in ("file", *filter(None, BY_PEOPLE)):
        return origin.removeprefix("file")
    if _parts(label) != _parts(as_exported):
        return ONE_BY_ONE if _parts(label) else FILE
    return origin if origin in (RULE, MODEL, LANGUAGE_MODEL) or round_of(origin) else FILE


def _parts(cell: str) -> set[str]:
    """The same for several labels in any order, whether joined by semicolons or written as a list."""
    return {part.strip(" \t\"'[]").casefold() for part in re.split("[;,]", cell)} - {""}
