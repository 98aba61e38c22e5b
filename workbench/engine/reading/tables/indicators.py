"""Labels written as a column of 0 and 1 for each class."""

import os
from collections.abc import Sequence

from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.reading.table import ListCell, RawTable

# The column that is made from them.
INDICATED = "indicated label"
_YES, _NO = {"1", "1.0", "true", "yes", "x"}, {"0", "0.0", "false", "no", ""}


def add_indicated_label(table: RawTable, names: Sequence[str]) -> list[str]:
    """If several of these columns hold 0 and 1, add the label or labels that they mark, and return them."""
    width = len(table.names)

    def cells(name: str) -> list[str]:
        at = table.names.index(name)
        return [row[at].strip().lower() if at < len(row) else "" for _, row in table.records]

    columns = {name: own for name in names if set(own := cells(name)) <= _YES | _NO and any(own)}
    if len(columns) < 2 or any(len(row) > width for _, row in table.records):
        return []
    prefix = os.path.commonprefix(list(columns))  # noqa: RUF071 (they are names, not paths)
    start = max(map(prefix.rfind, "_ .:=")) + 1
    labels: list[str] = []
    for row in zip(*columns.values(), strict=True):
        ticked = [name[start:] or name for name, cell in zip(columns, row, strict=True) if cell in _YES]
        labels.append(
            ListCell(tuple(ticked)) if len(ticked) > 1 else "".join(ticked) or (NONE if any(row) else "")
        )
    table.names = [*table.names, INDICATED]
    table.records = [
        (line, [*row, *[""] * (width - len(row)), label])
        for (line, row), label in zip(table.records, labels, strict=True)
    ]
    return list(columns)
