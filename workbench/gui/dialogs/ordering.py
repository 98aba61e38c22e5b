"""Putting the classes in order."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_order
from workbench.engine.corpus.scales import likely_order
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import button, having
from workbench.gui.widgets.layouts import column, row

_GUIDE = (
    "Drag the classes into order, with the lowest at the top. The model then learns that an answer one "
    "step away is a smaller mistake than one far away. Do this for ratings and scales, and not for "
    "numbers that are only codes."
)


def set_order(state: AppState, order: Sequence[str]) -> None:
    if corpus := state.corpus:
        # A recipe that was restored from another run may differ from its corpus.
        if corpus.order == tuple(order):
            state.change_recipe(lambda recipe: recipe.with_settings({"order": order}))
        else:
            state.edit_corpus(with_order(corpus, order), "order the classes" if order else "drop the order")


class OrderDialog(Question):
    def __init__(self, parent: QWidget, state: AppState, corpus: Corpus) -> None:
        names = having(
            QListWidget(), accessibleName="Classes, lowest first", defaultDropAction=Qt.DropAction.MoveAction
        )
        names.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        listed = [corpus.classes[at] for at in corpus.listed]
        names.addItems(listed if corpus.order else likely_order(corpus) or listed)
        names.setCurrentRow(0)
        up, down = button("Move up", lambda: self._move(-1)), button("Move down", lambda: self._move(1))
        none = button("No order", self._drop)
        content = row(names, column(up, down, None, none))
        super().__init__(parent, "Order the classes", _GUIDE, "Use this order", self._use, content)
        self._state, self.names, self.down, self.none = state, names, down, none
        none.setEnabled(bool(state.recipe and state.recipe.decision.order))

    def _move(self, step: int) -> None:
        if 0 <= (at := self.names.currentRow() + step) < self.names.count():
            self.names.insertItem(at, self.names.takeItem(at - step))
            self.names.setCurrentRow(at)

    def _use(self) -> None:
        set_order(self._state, [self.names.item(at).text() for at in range(self.names.count())])

    def _drop(self) -> None:
        set_order(self._state, ())
        self.reject()
