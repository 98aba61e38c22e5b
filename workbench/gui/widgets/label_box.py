"""Choosing a class, or typing a new one."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter

from workbench.engine.corpus.corpus import Corpus
from workbench.gui.widgets.basic import Choice, delayed
from workbench.gui.widgets.swatches import swatch

_STEPS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class LabelBox(Choice):
    """Only a click in the list or Enter makes a choice, since each one edits the corpus."""

    # A class, or "" for no label.
    chosen = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._classes: Sequence[tuple[str, int]] = []
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.shrinkable(14)
        if completer := self.completer():
            # Completing in the line would make a new class that starts like an old one hard to type.
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        if line := self.lineEdit():
            # Qt would take leaving the box, even by Escape, as a choice.
            line.editingFinished.disconnect()
        # Enter in the completer's list arrives twice.
        self._choice = ""
        self._once = delayed(self, 0, lambda: self.chosen.emit(self._choice))
        self.activated.connect(lambda index: self._choose(self.itemData(index)))

    def _choose(self, name: str) -> None:
        if line := self.lineEdit():
            line.setModified(False)
        self._choice = name
        self._once.start()

    @property
    def typing(self) -> bool:
        return self.hasFocus() and bool((line := self.lineEdit()) and line.isModified())

    def select_text(self) -> None:
        if line := self.lineEdit():
            line.selectAll()

    def value(self) -> str:
        """What is shown, spelt as the class that it names, if there is one."""
        entered = self.currentText().strip()
        index = self.findText(entered)
        index = index if index >= 0 else self.findText(entered, Qt.MatchFlag.MatchFixedString)
        return self.itemData(index) if index >= 0 else entered

    def offer(self, corpus: Corpus | None, shown: str, hint: str = "no label", word: str = "") -> None:
        classes = [(corpus.classes[at], corpus.styles[at]) for at in corpus.offered(word)] if corpus else []
        if classes != self._classes:
            self._classes = classes
            self.clear()
            for name, style in classes:
                self.addItem(swatch(style), name, name)
            self.addItem("(no label)", "")
        self.setCurrentIndex(self.findData(shown) if shown else -1)
        self.setEditText(shown)
        if line := self.lineEdit():
            line.setPlaceholderText(hint)
            line.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            self.showPopup()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.currentText().strip():
            self._choose(self.value())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
