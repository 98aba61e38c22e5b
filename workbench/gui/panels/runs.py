"""Every run so far, newest first."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView

from workbench.engine.base.phrases import signed_points
from workbench.engine.runs.project import Record
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import Card, label, table_view, tip

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_COLUMNS = {
    "run": 44,
    "what changed": 0,
    "features": 84,
    "accuracy": 108,
    "macro-F1": 80,
    "against": 112,
    "note": 130,
}
_TITLE, _F1, _AGAINST, _NOTE = 1, 4, 5, 6
_ROOT = QModelIndex()


class RunsModel(QAbstractTableModel):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self.records: list[Record] = []
        self._reference: Record | None = None
        self._differences: dict[Record, str] = {}

    def reload(self) -> None:
        project = self._state.project
        records = project.records[::-1] if project else []
        reference = (project.pinned or next(iter(project.records), None)) if project else None
        if reference is not self._reference:
            self._reference, self._differences = reference, {}
        if records != self.records:
            self.beginResetModel()
            self.records = records
            self.endResetModel()
        elif records:
            self.dataChanged.emit(self.index(0, 0), self.index(len(records) - 1, _NOTE))
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, _F1, _AGAINST)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.records)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        if section == _AGAINST and self._reference:
            return f"against run {self._reference.number}"
        return "entity F1" if section == _F1 and self._of_entities() else list(_COLUMNS)[section]

    def _of_entities(self) -> bool:
        scored = [record.run.evaluation for record in self.records if record.run.evaluation]
        return bool(scored) and all(each.entity_f1 is not None for each in scored)

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = Qt.ItemFlag.ItemIsEditable if index.column() == _NOTE else Qt.ItemFlag.NoItemFlags
        return super().flags(index) | editable

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole):
            return None
        record = self.records[index.row()]
        if role == _Role.ToolTipRole:
            about = f"{record.run.recipe.describe()}\n{record.run.split.describe()}\nDouble-click to restore."
            return (
                tip(record.note or "Double-click to write a note.") if index.column() == _NOTE else tip(about)
            )
        return self._against(record) if index.column() == _AGAINST else self._cell(record, index.column())

    def _cell(self, record: Record, column: int) -> str:
        run, project = record.run, self._state.project
        scored = run.evaluation
        f1 = None
        if scored and column == _F1:
            f1 = scored.entity_f1 if self._of_entities() else scored.macro_f1
        return (
            str(record.number),
            record.title + (" (pinned)" if project and record is project.pinned else ""),
            f"{run.features:,}",
            f"{scored.accuracy:.1%} {run.split.scored_on}" if scored else "no score",
            "" if f1 is None else f"{100 * f1:.1f}",
            "",
            record.note,
        )[column]

    def _against(self, record: Record) -> str:
        if record not in self._differences:
            ours, theirs = record.run.evaluation, self._reference and self._reference.run.evaluation
            if record is self._reference or not (ours and theirs and self._reference):
                self._differences[record] = ""
            elif record.run.comparable(self._reference.run):
                self._differences[record] = signed_points(ours.accuracy - theirs.accuracy)
            else:
                self._differences[record] = "not comparable"
        return self._differences[record]

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        self._state.set_note(self.records[index.row()], str(value))
        return True


class RunsPanel(Card):
    def __init__(self, state: AppState, commands: Actions) -> None:
        super().__init__("Runs")
        self._state = state
        self._openings = label(role="muted")
        self.header.insertWidget(1, self._openings)
        links = {
            "restore": "Restore recipe",
            "pin": "Pin",
            "export-model": "Export model…",
            "open-test": "Open the test set…",
        }
        self._links = {name: commands.button(name, text) for name, text in links.items()}
        self._links["pin"].setObjectName("pin-link")
        for link in self._links.values():
            self.header.addWidget(link)
        self._model = RunsModel(state)
        self._table = table_view("Runs")
        self._table.setObjectName("runs")
        self._table.setModel(self._model)
        self._table.setMinimumHeight(3 * self._table.verticalHeader().defaultSectionSize())
        for place, width in enumerate(_COLUMNS.values()):
            self._table.setColumnWidth(place, width * self.fontMetrics().height() // 15)
        self._table.horizontalHeader().setSectionResizeMode(_TITLE, QHeaderView.ResizeMode.Stretch)
        self._table.selectionModel().currentRowChanged.connect(self._select)
        self._table.doubleClicked.connect(self._restore)
        self.body.setSpacing(0)
        self.body.setContentsMargins(12, 6, 12, 4)
        self.body.addWidget(self._table)
        state.runs_changed.connect(self._reload)
        state.run_changed.connect(self._show_selection)

    def _reload(self) -> None:
        self._model.reload()
        count = len(self._state.project.openings) if self._state.project else 0
        self._openings.setText(
            f"test set opened {'once' if count == 1 else f'{count} times'}" if count else ""
        )
        self._show_selection()

    def _show_selection(self) -> None:
        project, record = self._state.project, self._state.record
        self._links["pin"].setText("Unpin" if project and record and record is project.pinned else "Pin")
        if self._state.record in self._model.records:
            place = self._model.records.index(self._state.record)
            if place != self._table.currentIndex().row():
                self._table.selectRow(place)

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and (record := self._model.records[index.row()]) is not self._state.record:
            self._state.select(record)

    def _restore(self, index: QModelIndex) -> None:
        if index.column() != _NOTE:
            self._state.restore(self._model.records[index.row()])
