"""The box in which a text is typed and its target word clicked."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QMouseEvent, QTextCursor

from workbench.engine.corpus.marks import Span, unmark
from workbench.engine.features.of_document import word_at
from workbench.gui.widgets.evidence_text import ShadedText, python_offset, qt_offset

# No word is longer, so only this much on each side of a click is tokenised.
_REACH = 200
_ARROWS = range(Qt.Key.Key_Home, Qt.Key.Key_PageDown + 1)


def _word_near(text: str, offset: int) -> Span | None:
    start = max(0, offset - _REACH)
    span = word_at(text[start : offset + _REACH], offset - start)
    return span and (start + span[0], start + span[1])


class TypingBox(ShadedText):
    target_clicked = Signal()

    def __init__(self) -> None:
        super().__init__("Text to try")
        self.setObjectName("try-text")
        self.takes_target = False
        # Whether typing replaces the text, as it does an example. Selecting it would hide its shading.
        self.replaceable = False
        # A cursor, so that it moves with its word as the text is edited.
        self._target = QTextCursor(self.document())

    def set_target(self, span: Span | None) -> None:
        text = self.toPlainText()
        start, end = span or (0, 0)
        self._target = QTextCursor(self.document())
        self._target.setPosition(qt_offset(text, start))
        self._target.setPosition(qt_offset(text, end), QTextCursor.MoveMode.KeepAnchor)

    def read(self) -> tuple[str, Span | None]:
        """The text and its target. A typed [[mark]] becomes the target, and its brackets go."""
        text = self.toPlainText()
        if not self.takes_target:
            return text, None
        plain, marked = unmark(text)
        if marked:
            cursor = self.textCursor()
            caret = max(0, cursor.position() - (len(text) - len(plain)))
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(plain)
            cursor.setPosition(min(caret, cursor.position()))
            self.setTextCursor(cursor)
            self.set_target(marked)
            return plain, marked
        if not self._target.hasSelection():
            return text, None
        # Typing at the word's end stretches the selection, so only its start is trusted.
        return text, _word_near(text, python_offset(text, self._target.selectionStart()) + 1)

    def show_text(self, text: str) -> None:
        self.replaceable = False
        super().show_text(text)

    def _give_way(self, writes: bool) -> None:
        if self.replaceable and writes:
            self.selectAll()
        self.replaceable = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() or event.key() in _ARROWS:
            self._give_way(event.key() not in _ARROWS)
        super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if event.commitString() or event.preeditString():
            self._give_way(True)
        super().inputMethodEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self._give_way(True)
        super().insertFromMimeData(source)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._give_way(False)
        super().mouseReleaseEvent(event)
        cursor, at = self.textCursor(), event.position().toPoint()
        letter = self.fontMetrics().averageCharWidth()
        # A click in the empty space after the text only moves the caret.
        on_text = self.cursorRect(cursor).adjusted(-letter, 0, letter, 0).contains(at)
        if (
            self.takes_target
            and on_text
            and event.button() == Qt.MouseButton.LeftButton
            and not cursor.hasSelection()
        ):
            text = self.toPlainText()
            if word := _word_near(text, python_offset(text, cursor.position())):
                self.set_target(word)
                self.target_clicked.emit()
