"""A file's first rows, under a choice of role for each column."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent

from workbench.engine.reading.read import ROLES, Preview
from workbench.gui.widgets.basic import Choice
from workbench.gui.widgets.cells import Column, Value, excerpt
from workbench.gui.widgets.table import Table

# Of a wider table, only the columns with a role of their own are added.
_MOST_COLUMNS = 60
_NARROWEST = 86
# Long cells are cut to fit every column in, but never to less than this.
_LEAST_CUT = 150
_ASIDE = ("field", "ignored")
_ROLE_HELP = {
    "text": "The text that the model reads. If several columns have this role, they are joined.",
    "label": "The answer that the model learns to give.",
    "target": "A word in the text. The model learns which meaning (sense) it has there.",
    "group": "Documents with the same value, such as the same author, are all used for training or all for "
    "scoring.",
    "field": "Extra information, such as a date. The model learns from it only if you tick “Other columns”, "
    "or if there is no text.",
    "ignored": "This column is not read.",
    "id": "The document's name.",
    "part": "Says whether the row is for training (train), validation (dev or val) or the final test (test).",
}


def _cell(cells: list[str], role: str, line: int) -> Value:
    return Value(
        cells[line],
        foreground="muted" if role in ("ignored", "field") else "",
        background="selection" if role in ("text", "label") else "",
    )


class PreviewTable(Table):
    # A column's name and its new role.
    role_chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__("The first rows")
        self.roles: dict[str, Choice] = {}
        self._wanted: list[int] = []
        self.setSelectionMode(Table.SelectionMode.NoSelection)

    def show_preview(self, preview: Preview) -> None:
        shown = {
            name: column
            for column, name in enumerate(preview.columns)
            if column < _MOST_COLUMNS
            or column == len(preview.columns) - 1
            or preview.roles[name] not in _ASIDE
        }
        # The first row is left empty, for the boxes.
        top, columns, self._wanted = [""] if preview.is_table else [], [], []
        for name, source in shown.items():
            cells = top + [excerpt(cells[source]) for cells in preview.rows]
            columns.append(Column(excerpt(name), partial(_cell, cells, preview.roles[name])))
            widest = max(self.fontMetrics().horizontalAdvance(cell[:120]) for cell in (name, *cells[:20]))
            self._wanted.append(max(_NARROWEST, widest + 16))
        # The same columns keep their boxes, and so the keyboard's focus.
        same = preview.is_table and list(self.roles) == list(shown)
        self.roles = self.roles if same else {}
        self.show_columns(columns, len(top) + len(preview.rows), in_place=same)
        self.fit_columns()
        if preview.is_table:
            for column, name in enumerate(shown):
                self._role_box(name, column).show_value(preview.roles[name])
            self.setRowHeight(0, self.fontMetrics().height() + 12)

    def fit_columns(self) -> None:
        room = most = self.viewport().width()
        while most > _LEAST_CUT and sum(min(width, most) for width in self._wanted) > room:
            most -= 5
        for column, width in enumerate(self._wanted):
            self.setColumnWidth(column, min(width, max(most, _LEAST_CUT)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def _role_box(self, name: str, column: int) -> Choice:
        if name not in self.roles:
            box = self.roles[name] = Choice(f"Role of {name}", [(role, role) for role in ROLES])
            box.set_tips(_ROLE_HELP.get(role, "") for role in ROLES)
            box.activated.connect(partial(self._choose, name))
            self.setIndexWidget(self.model().index(0, column), box)
        return self.roles[name]

    def _choose(self, name: str, column: int) -> None:
        self.role_chosen.emit(name, ROLES[column])
