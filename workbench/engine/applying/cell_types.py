"""Giving a table's cells their types back, where a spreadsheet would then show them just as they were."""

import contextlib
import datetime
import re
from collections.abc import Sequence
from decimal import Decimal

from workbench.engine.reading.table import TypedCell

# Not "007", nor a card's 16 digits.
_NUMBER = re.compile(r"(?!-0(\.0*)?$)-?(0|[1-9][0-9]{0,10})(\.[0-9]{1,4})?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2})?)?")


def typed(cells: Sequence[str], *, guess: bool) -> list[object]:
    """With `guess`, for a file that has no types, a column of plain numbers or ISO dates becomes one."""
    filled = [cell for cell in cells if cell]
    if guess and all(map(_NUMBER.fullmatch, filled)):
        if not any("." in cell and cell.endswith("0") for cell in filled):
            return [(float(cell) if "." in cell else int(cell)) if cell else None for cell in cells]
        # Prices such as 12.50 keep their decimals. A column that has both 1.1 and 1.10 holds codes.
        if len({len(cell.partition(".")[2]) for cell in filled}) == 1:
            return [Decimal(cell) if cell else None for cell in cells]
    if guess and all(map(_DATE.fullmatch, filled)):
        with contextlib.suppress(ValueError):
            return [_date(cell) if cell else None for cell in cells]
    return [cell.value if isinstance(cell, TypedCell) else cell or None for cell in cells]


def _date(cell: str) -> datetime.date:
    return (datetime.date if len(cell) == 10 else datetime.datetime).fromisoformat(cell)
