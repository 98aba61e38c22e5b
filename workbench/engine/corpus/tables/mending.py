"""Rows that do not fit their table's columns."""

import re
from collections import Counter

from workbench.engine.corpus.labels import spelling_key
from workbench.engine.corpus.session import Session, checked
from workbench.engine.corpus.tables.table import Record, Table, filled_width

_TOTAL = re.compile(r"\W*((grand |sub)?totals?|sum|summe|gesamt|average|mean|count)\W*", re.IGNORECASE)


def fitted_records(table: Table, session: Session) -> list[Record]:
    """The rows with one cell for each column. Whatever is changed or left out is reported."""
    width, name = len(table.names), table.source_name
    roles = list(table.roles.values())
    text = roles.index("text") if "text" in roles else None
    label = roles.index("label") if "label" in roles else None
    labels = Counter(
        cells[label]
        for _, cells in table.records
        if label is not None and label < len(cells) and filled_width(cells) <= width
    )
    known = {spelling_key(cell) for cell in labels} if len(labels) < 10_000 else set()
    joint = table.delimiter or ","
    fitted = []
    for line, cells in checked(table.records, session.progress):
        if len(cells) < width:
            if table.delimiter and cells:
                if session.labelled and text is not None and len(cells) <= text:
                    session.skip_row(name, table.place(line), "too few cells to hold a text")
                    continue
                session.tally(
                    f"{name}: <count> had too few cells, so the rest are empty", "row", table.place(line)
                )
            cells = cells + [""] * (width - len(cells))
        elif len(cells) > width:
            extra = filled_width(cells) - width
            if extra <= 0:
                cells = cells[:width]
            elif text == width - 1 and (
                cells[width].strip() or (table.delimiter and len(cells) == width + extra and width <= 2)
            ):
                cells = [*cells[:text], joint.join(cells[text : width + extra])]
                session.tally(
                    f"{name}: joined the text of <count> that spilt into further cells",
                    "row",
                    table.place(line),
                )
            elif table.delimiter and text is not None and label is not None and label > text and (
                spelling_key(cells[label]) not in known
            ):  # fmt: skip
                end = text + extra + 1
                cells = [*cells[:text], joint.join(cells[text:end]), *cells[end : width + extra]]
                if known and spelling_key(cells[label]) not in known and session.labelled:
                    session.skip_row(name, table.place(line), "too many cells; put the text in quotes")
                    continue
                session.tally(
                    f"{name}: joined the text of <count> that spilt into further cells",
                    "row",
                    table.place(line),
                )
            else:
                cells = cells[:width]
                session.tally(
                    f"{name}: left out cells beyond the last column in <count>", "row", table.place(line)
                )
        fitted.append((line, cells))
    while session.labelled and len(fitted) > 2 and _is_footer(fitted[-1][1], text, label, labels):
        session.skip_row(name, table.place(fitted.pop()[0]), "a total or a note below the table")
    return fitted


def _is_footer(cells: list[str], text: int | None, label: int | None, labels: Counter[str]) -> bool:
    if label is None:
        return False
    answer = cells[label].strip()
    if answer and labels[cells[label]] > 1:
        return False
    first = next((cell for cell in cells if cell.strip()), "")
    if _TOTAL.fullmatch(first):
        return text is None or cells[text] in ("", first) or not any(map(str.isalpha, cells[text]))
    return text is not None and not cells[text].strip() and (not answer or len(answer.split()) > 2)
