"""A file's first rows, under a choice of role for each column."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from workbench.engine.reading.read import ROLES, Preview
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import Choice, having, tip
from workbench.gui.widgets.document_model import one_line

# Of a wider table, only the columns with a role of their own are added.
_MOST_COLUMNS = 60
_NARROWEST = 86
# Long cells are cut to fit every column in, but never to less than this.
_LEAST_CUT = 150
_ASIDE = ("field", "ignored")
_ROLE_HELP = {
    "text": "What is classified. Several text columns are joined.",
    "label": "The class to learn.",
    "target": "The word in the text whose sense is wanted.",
    "group": "Documents with the same value stay on one side of every split.",
    "field": "Kept beside the text, for the metadata template. With no text, the fields are learnt from.",
    "ignored": "Left out.",
    "id": "The document's name.",
    "part": "The corpus's own split: train, dev or test.",
}


class PreviewTable(QTableWidget):
    # A column's name and its new role.
    role_chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        having(self, wordWrap=False, tabKeyNavigation=False, accessibleName="The first rows")
        self.roles: dict[str, Choice] = {}
        self._wanted: list[int] = []
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)

    def show_preview(self, preview: Preview) -> None:
        shown = {
            name: place
            for place, name in enumerate(preview.columns)
            if place < _MOST_COLUMNS or place == len(preview.columns) - 1 or preview.roles[name] not in _ASIDE
        }
        top = int(preview.is_table)
        # The same columns keep their boxes, and so the keyboard's focus.
        if list(self.roles) != list(shown) or not preview.is_table:
            self.roles = {}
            self.setRowCount(0)
            self.setColumnCount(len(shown))
        self.setRowCount(top + len(preview.rows))
        self.setHorizontalHeaderLabels([one_line(name) for name in shown])
        colours, self._wanted = theme.current(), []
        for place, (name, source) in enumerate(shown.items()):
            role, cells = preview.roles[name], [one_line(cells[source]) for cells in preview.rows]
            for line, cell in enumerate(cells, top):
                item = QTableWidgetItem(cell)
                item.setToolTip(tip(cell))
                if role in _ASIDE:
                    item.setForeground(QColor(colours.faint if role == "ignored" else colours.muted))
                elif role in ("text", "label"):
                    item.setBackground(QColor(colours.selection))
                self.setItem(line, place, item)
            if preview.is_table:
                self._role_box(name, place).show_value(role)
            widest = max(self.fontMetrics().horizontalAdvance(cell[:120]) for cell in (name, *cells[:20]))
            self._wanted.append(max(_NARROWEST, widest + 16))
        self._fit()
        if preview.is_table:
            self.setRowHeight(0, self.fontMetrics().height() + 12)

    def _fit(self) -> None:
        room = most = self.viewport().width()
        while most > _LEAST_CUT and sum(min(width, most) for width in self._wanted) > room:
            most -= 5
        for place, width in enumerate(self._wanted):
            self.setColumnWidth(place, min(width, max(most, _LEAST_CUT)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _role_box(self, name: str, place: int) -> Choice:
        if name not in self.roles:
            box = self.roles[name] = Choice(f"Role of {name}", [(role, role) for role in ROLES])
            for at, role in enumerate(ROLES):
                box.setItemData(at, tip(_ROLE_HELP.get(role, "")), Qt.ItemDataRole.ToolTipRole)
            box.activated.connect(partial(self._choose, name))
            self.setCellWidget(0, place, box)
        return self.roles[name]

    def _choose(self, name: str, place: int) -> None:
        self.role_chosen.emit(name, ROLES[place])
