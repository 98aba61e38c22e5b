"""Taking a table out of the window: to the clipboard at once, or through the export dialog."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from workbench.gui.widgets.basic import send_to_window
from workbench.gui.widgets.cells import Column, Value

# More cells than this are read a few at a time, by the dialog.
_MOST_AT_ONCE = 5000
_FIGURE = re.compile(r"[+−-]?\d[\d,]*(\.\d+)?%?")
COPIES = {".tsv": "a spreadsheet's cells", ".csv": "CSV", ".md": "Markdown", ".tex": "LaTeX"}


@dataclass(frozen=True)
class Contents:
    """The columns and rows that a table shows, in their order."""

    name: str
    columns: Sequence[Column]
    order: Sequence[int]

    @property
    def header(self) -> list[str]:
        return [each.title for each in self.columns]

    def rows(self, suffix: str) -> Iterator[list[object]]:
        """A document gets figures as they are shown, and a spreadsheet gets them as numbers."""
        for number in self.order:
            yield [_cell(each, number, suffix not in (".md", ".tex")) for each in self.columns]


def _cell(column: Column, number: int, as_number: bool) -> object:
    cell = column.cell(number)
    cell = Value(cell) if isinstance(cell, str) else cell
    is_figure = cell.number is not None or bool(column.align and column.align & Qt.AlignmentFlag.AlignRight)
    if not (as_number and is_figure and _FIGURE.fullmatch(cell.text)):
        return cell.text or {True: "yes", False: "no", None: ""}[cell.checked]
    plain = cell.text.replace("−", "-").replace(",", "")
    return plain if "%" in plain else float(plain) if "." in plain else int(plain)


class TableWanted(QEvent):
    """Sent to the main window, which opens the export dialog."""

    TYPE = QEvent.Type(QEvent.registerEventType())

    def __init__(self, table: QWidget, contents: Contents, suffix: str) -> None:
        super().__init__(self.TYPE)
        self.table, self.contents, self.suffix = table, contents, suffix


def copy(table: QWidget, contents: Contents, suffix: str) -> None:
    from workbench.engine.writing.tables import table_text

    if len(contents.columns) * len(contents.order) > _MOST_AT_ONCE:
        send_to_window(table, TableWanted(table, contents, suffix))
    elif contents.columns:
        QGuiApplication.clipboard().setText(table_text(suffix, contents.header, contents.rows(suffix)))


def copying_menu(table: QWidget, contents: Contents) -> QMenu:
    menu = QMenu(table)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for suffix, title in COPIES.items():
        menu.addAction(f"Copy the table as {title}", partial(copy, table, contents, suffix))
    menu.addSeparator()
    menu.addAction("Export the table…", lambda: send_to_window(table, TableWanted(table, contents, ".csv")))
    return menu
