"""Renaming, merging and dropping classes."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import drop_classes, rename_classes
from workbench.engine.corpus.labels import tidy
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import button, having, label, row, tip
from workbench.gui.widgets.document_model import Index
from workbench.gui.widgets.swatches import swatch
from workbench.gui.widgets.wording import documents

KEEP, CLASS, COUNT, NAME = range(4)
_Flag, _Check = Qt.ItemFlag, Qt.CheckState
_GUIDE = (
    "Click a new name to change it. Classes with the same new name are merged, and those that are not "
    "ticked are dropped. Your file is not changed, and Edit > Undo brings them back."
)


class _LiveNames(QStyledItemDelegate):
    """A name counts as it is typed, so that Apply can be clicked without leaving its cell."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(index.data(), parent)
        editor.textEdited.connect(lambda _: self.commitData.emit(editor))
        return editor

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.sibling(index.row(), KEEP).data(Qt.ItemDataRole.CheckStateRole) == _Check.Unchecked.value:
            option.text = "(dropped)"

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Setting the text again would move the cursor."""


class ClassesDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, corpus: Corpus) -> None:
        table = having(
            QTableWidget(len(corpus.classes), 4), showGrid=False, wordWrap=False, accessibleName="Classes"
        )
        into = having(
            QLineEdit(placeholderText="one name for them"), accessibleName="Name for the selected classes"
        )
        bar = row()
        super().__init__(parent, state, "Classes", _GUIDE, "Apply", table, bar)
        self._corpus, self.table, self.into = corpus, table, into
        self._selected = label()
        self.merge, self.drop = button("Merge", self._merge), button("Drop", self._drop)
        for widget in (self._selected, into, self.merge, self.drop):
            bar.addWidget(widget)
        self._fill()
        table.itemChanged.connect(self._sum_up)
        table.itemSelectionChanged.connect(self._follow_selection)
        table.clicked.connect(lambda index: index.column() == NAME and table.edit(index))
        into.installEventFilter(self)
        self._follow_selection()
        self._sum_up()
        self.resize(680, min(270 + 26 * len(corpus.classes), parent.height() - 60))

    def _fill(self) -> None:
        table = self.table
        table.setHorizontalHeaderLabels(["keep", "class", "size", "new name"])
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setTabKeyNavigation(False)
        table.setItemDelegateForColumn(NAME, _LiveNames(table))
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setHighlightSections(False)
        table.setColumnWidth(KEEP, 44)
        table.setColumnWidth(COUNT, 76)
        for place in (CLASS, NAME):
            table.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        for line, (name, count) in enumerate(self._corpus.class_counts.items()):
            items = [QTableWidgetItem(text) for text in ("", name, f"{count:,}", name)]
            extras = {KEEP: _Flag.ItemIsUserCheckable, NAME: _Flag.ItemIsEditable}
            for place, item in enumerate(items):
                item.setFlags(
                    _Flag.ItemIsEnabled | _Flag.ItemIsSelectable | extras.get(place, _Flag.NoItemFlags)
                )
                table.setItem(line, place, item)
            items[KEEP].setCheckState(_Check.Checked)
            items[CLASS].setIcon(swatch(line))
            items[CLASS].setToolTip(tip(name))
            items[NAME].setForeground(QColor(theme.current().accent))

    def cell(self, line: int, place: int) -> QTableWidgetItem:
        item = self.table.item(line, place)
        assert item is not None
        return item

    def _lines(self) -> list[int]:
        return sorted(index.row() for index in self.table.selectionModel().selectedRows())

    def _follow_selection(self) -> None:
        count = len(self._lines())
        self._selected.setText(f"{count:,} selected" if count > 1 else "Select several with Ctrl or Shift")
        self.into.setEnabled(count > 1)
        self.merge.setEnabled(count > 1)
        self.drop.setEnabled(count > 0)

    def _merge(self) -> None:
        lines = self._lines()
        name = self.into.text().strip() or self.cell(lines[0], NAME).text()
        with QSignalBlocker(self.table):
            for line in lines:
                self.cell(line, NAME).setText(name)
                self.cell(line, KEEP).setCheckState(_Check.Checked)
        self._sum_up()

    def _drop(self) -> None:
        with QSignalBlocker(self.table):
            for line in self._lines():
                self.cell(line, KEEP).setCheckState(_Check.Unchecked)
        self._sum_up()

    def _new_names(self) -> dict[str, str]:
        """Of the classes that are kept. A name that differs from another only in case joins it."""
        typed = {
            name: tidy(self.cell(line, NAME).text())
            for line, name in enumerate(self._corpus.classes)
            if self.cell(line, KEEP).checkState() == _Check.Checked
        }
        spelt = {
            new.casefold(): new for old, new in sorted(typed.items(), key=lambda pair: pair[0] == pair[1])
        }
        return {old: new if new == old else spelt[new.casefold()] for old, new in typed.items()}

    def _sum_up(self) -> None:
        corpus, names = self._corpus, self._new_names()
        left = len(set(names.values()))
        self.table.viewport().update()
        if not all(names.values()):
            self.refuse("A class needs a name. Type one, or untick the class to drop it.")
        elif names == {name: name for name in corpus.classes}:
            self.say("Nothing is changed yet.", "muted", ready=False)
        elif left < 2:
            self.refuse("A model needs two classes or more. Keep another, or give it a name of its own.")
        else:
            lost = sum(count for name, count in corpus.class_counts.items() if name not in names)
            verb = "Unlabels" if corpus.token_labelling else "Drops"
            dropped = f" {verb} {documents(corpus, lost)}." if lost else ""
            self.say(f"Leaves {counted(left, 'class')} of {len(corpus.classes):,}.{dropped}", ready=True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter in the name box merges the selection, and does not go on to apply everything."""
        entered = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entered and event.type() == QEvent.Type.KeyPress:
            self._merge()
        return entered

    def submit(self) -> None:
        corpus, names = self._corpus, self._new_names()
        dropped = [name for name in corpus.classes if name not in names]
        changed = {old: new for old, new in names.items() if old != new}
        verbs = ["merge" if len(set(names.values())) < len(names) else "rename"] if changed else []

        def change(_: Progress) -> Corpus:
            kept = drop_classes(corpus, dropped) if dropped else corpus
            return rename_classes(kept, changed) if changed else kept

        self.edit(corpus, " and ".join(verbs + ["drop"] * bool(dropped)) + " classes", change)
