"""The classes as buttons with number keys, and the line in which one is found or named by typing."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListView, QPushButton, QSizePolicy, QWidget

from workbench.engine.corpus.labels.classes import spelling_key, tidy
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.gui.widgets.basic import button, having, label, literal, set_role, tip
from workbench.gui.widgets.layouts import column
from workbench.gui.widgets.swatches import swatch
from workbench.plots.canvas.style import style_of

KEYS, _COLUMNS = 9, 3


class ClassKeys(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self._suggested: Sequence[str] = ()
        self._mark = ""
        self.buttons: list[QPushButton] = []
        self.setLayout(grid := QGridLayout())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for at in range(KEYS):
            self.buttons.append(made := button("", partial(self.press, at), "class"))
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(made, *divmod(at, _COLUMNS))
            grid.setColumnStretch(at % _COLUMNS, 1)
            made.hide()

    def offer(
        self,
        names: Sequence[str],
        suggested: Sequence[str],
        palette: Sequence[str],
        codebook: Codebook,
        mark: str = "(Enter)",
    ) -> None:
        self.names, self._suggested, self._mark = list(names[:KEYS]), suggested, mark
        for at, made in enumerate(self.buttons):
            made.setVisible(at < len(self.names))
        for name, made in zip(self.names, self.buttons, strict=False):
            made.setIcon(swatch(style_of(name, palette)))
            made.setToolTip(tip(f"{name}\n{codebook[name].description}".strip()))
            made.setAccessibleName(name)
            set_role(made, "suggested" if name in suggested else "class")
        self._write()

    def _write(self) -> None:
        for at, (name, made) in enumerate(zip(self.names, self.buttons, strict=False)):
            keys = f"{at + 1}  ", f"  {self._mark}" if name in self._suggested else ""
            room = self.width() // _COLUMNS - 56 - self.fontMetrics().horizontalAdvance("".join(keys))
            shown = self.fontMetrics().elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, room)
            made.setText(literal(shown.join(keys)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._write()

    def press(self, at: int) -> None:
        if at < len(self.names):
            self.chosen.emit(self.names[at])


def _plain(name: str) -> str:
    return spelling_key(name).replace("_", " ")


def classes_like(typed: str, classes: Sequence[str]) -> list[str]:
    """Those that hold every typed word: the very name first, and then those that start so."""
    wanted = _plain(typed)
    found = [name for name in classes if all(word in _plain(name) for word in wanted.split())]
    return sorted(found, key=lambda name: (_plain(name) != wanted, not _plain(name).startswith(wanted)))


class ClassFinder(QWidget):
    """Finds a class by part of its name, or names a new one. A search never makes a class by mistake."""

    chosen = Signal(str)
    closed = Signal()

    def __init__(self, lines: int = 4) -> None:
        super().__init__()
        self._lines = lines
        self._classes: Sequence[str] = ()
        self._naming = False
        self.line, self.note = having(QLineEdit(), accessibleName="Class"), label(role="muted")
        self._found = QStringListModel(self)
        self.list = having(QListView(), accessibleName="Classes found", focusPolicy=Qt.FocusPolicy.NoFocus)
        self.list.setModel(self._found)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.clicked.connect(lambda index: self._finish(index.data()))
        self.line.textChanged.connect(self._filter)
        self.line.installEventFilter(self)
        self.setLayout(column(self.line, self.list, self.note, spacing=2))
        self.hide()

    def start(self, classes: Sequence[str], *, naming: bool) -> None:
        self._classes, self._naming = classes, naming
        self.line.setPlaceholderText("The new class's name" if naming else "Type part of a class's name")
        self.list.setFixedHeight(self._lines * (self.fontMetrics().height() + 2))
        self.list.setVisible(not naming)
        self.line.clear()
        self._filter()
        self.show()
        self.line.setFocus()

    def _filter(self) -> None:
        typed = self.line.text()
        self._found.setStringList(found := classes_like(typed, self._classes))
        self.list.setCurrentIndex(self._found.index(0))
        if self._naming:
            alike = f" There is already “{found[0]:.40}”." if found and typed.strip() else ""
            self.note.setText(f"Enter makes the class, and Esc goes back.{alike}")
        else:
            self.note.setText(
                "Enter chooses, and Esc goes back."
                if found
                else "No class has that in its name. For a new one, press Esc and then N."
            )

    def _entered(self) -> str:
        if not self._naming:
            return self.list.currentIndex().data() or ""
        name = tidy(self.line.text())
        return next((old for old in self._classes if spelling_key(old) == spelling_key(name)), name)

    def _finish(self, name: str = "") -> None:
        self.closed.emit()
        self.hide()
        if name:
            self.chosen.emit(name)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        key = event.key()
        if event.type() == QEvent.Type.ShortcutOverride and key == Qt.Key.Key_Escape:
            # Or it would cancel the training.
            event.accept()
        elif event.type() != QEvent.Type.KeyPress:
            return False
        elif key == Qt.Key.Key_Escape:
            self._finish()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if name := self._entered():
                self._finish(name)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            line = self.list.currentIndex().row() + (1 if key == Qt.Key.Key_Down else -1)
            if 0 <= line < self._found.rowCount():
                self.list.setCurrentIndex(self._found.index(line))
        else:
            return False
        return True
