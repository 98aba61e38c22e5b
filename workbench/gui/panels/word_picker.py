"""For a corpus of many target words: which one the plots show, and a table of them all."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QWidget

from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Choice, button, row, table_view

_SORT = Qt.ItemDataRole.UserRole


class WordPicker(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._choice = Choice("Target word").shrinkable(10)
        self._choice.setObjectName("word")
        self._choice.currentIndexChanged.connect(lambda: state.set_task(self._choice.currentData()))
        self._all = button("All…", self._show_table, "link", "A table of every word's score.")
        self._all.setObjectName("words")
        self.setLayout(row(self._choice, self._all, spacing=4))
        self.hide()
        state.run_changed.connect(self._show)

    def _show(self) -> None:
        run = self._state.run
        words = run.corpus.task_names if run and run.corpus.tasks else ()
        if words != tuple(self._choice.itemData(index) for index in range(self._choice.count())):
            self._choice.fill((word, word) for word in words)
        self._choice.show_value(self._state.task)
        self._all.setEnabled(bool(run and run.evaluation))
        self.setVisible(bool(words))

    def _show_table(self) -> None:
        run = self._state.run
        if run is None or (scored := run.evaluation) is None:
            return
        view = table_view("Words")
        model = QStandardItemModel(view)
        model.setSortRole(_SORT)
        model.setHorizontalHeaderLabels(["word", "scored", "accuracy", "commonest sense", "gain"])
        for word in run.corpus.task_names:
            if part := scored.for_task(word):
                gain = 100 * (part.accuracy - part.baseline)
                values = (
                    (word, ""),
                    (len(part), ","),
                    (part.accuracy, ".1%"),
                    (part.baseline, ".1%"),
                    (gain, "+.1f"),
                )
                model.appendRow([_cell(*each) for each in values])
        view.setModel(model)
        view.setSortingEnabled(True)
        view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        listed = model.findItems(self._state.task)
        view.selectRow(listed[0].row() if listed else 0)
        text = (
            f"Over all words: {scored.accuracy:.1%}, against {scored.baseline:.1%} for the commonest sense."
        )

        def choose() -> None:
            self._state.set_task(view.currentIndex().siblingAtColumn(0).data())

        dialog = Question(self, "Target words", text, "Show this word", choose, view)
        view.doubleClicked.connect(dialog.accept)
        dialog.resize(720, 520)
        dialog.open()


def _cell(value: object, form: str) -> QStandardItem:
    item = QStandardItem(format(value, form).replace("-", "−") if form else str(value))
    item.setData(value, _SORT)
    item.setEditable(False)
    return item
