"""What is in view that a student can attach to an answer."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from workbench.engine.runs.worksheet import Attachment
from workbench.engine.teaching.hand_in import run_attachment, score_in_words
from workbench.gui.state.app_state import AppState
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.choices import Page
from workbench.plots.canvas.text import one_line
from workbench.plots.output.export import render

if TYPE_CHECKING:
    from workbench.plots.canvas.figure import Figure

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 40, 20, 160


def _plot(figure: "Figure") -> Attachment:
    return Attachment(one_line(figure.title(), 120), picture=render(figure, "png", Page(scale=1.5)))


def _table(table: Table) -> Attachment:
    """Of a long table, the rows from the first in view."""
    contents = table.contents()
    total = len(contents.order)
    start = max(table.rowAt(0), 0) if total > _MOST_ROWS else 0
    shown = type(contents)(contents.name, contents.columns[:_MOST_COLUMNS], contents.order[start:])
    rows: list[Sequence[object]] = [shown.header, *islice(shown.rows(".md"), _MOST_ROWS)]
    part = f", rows {start + 1:,} to {start + len(rows) - 1:,} of {total:,}" * (total > _MOST_ROWS)
    cells = tuple(tuple(one_line(str(cell), _MOST_CHARACTERS) for cell in row) for row in rows)
    return Attachment(contents.name + part, rows=cells)


def attachable(window: QWidget, state: AppState) -> list[tuple[str, Callable[[], Attachment]]]:
    """Each one's name for a menu, and the function that captures it."""
    cards = [each for each in window.findChildren(PlotCard) if each.isVisible() and each.has_plot]
    tables = [each for each in window.findChildren(Table) if each.isVisible() and each.columns]
    found: list[tuple[str, Callable[[], Attachment]]] = [
        *((f"Plot: {one_line(each.figure.title(), 60)}", partial(_plot, each.figure)) for each in cards),
        *((f"Table: {one_line(each.accessibleName(), 60)}", partial(_table, each)) for each in tables),
    ]
    if record := state.record:
        found.append((f"Run {record.number}: {score_in_words(record)}", partial(run_attachment, record)))
    return found
