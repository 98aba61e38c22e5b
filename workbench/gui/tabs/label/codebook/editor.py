"""The name, description and examples of one class."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit

from workbench.engine.corpus.labels.classes import tidy
from workbench.engine.corpus.labels.codebook import Definition
from workbench.gui.widgets.basic import Note, button, delayed, having, label
from workbench.gui.widgets.layouts import Card
from workbench.gui.widgets.text_size import follow_font

_PAUSE_MS = 250


def _box(name: str, hint: str, lines: int) -> QPlainTextEdit:
    box = having(QPlainTextEdit(placeholderText=hint), accessibleName=name, tabChangesFocus=True)
    follow_font(box, lambda: box.setFixedHeight(lines * box.fontMetrics().lineSpacing() + 16))
    return box


class DefinitionEditor(Card):
    """It tells of an edit at each pause in the typing, and of a name only once that is finished."""

    named = Signal(str)
    edited = Signal(object)
    deleted = Signal()

    def __init__(self) -> None:
        self.delete = button(
            "Delete", lambda: self.deleted.emit(), "link", "Take this class out of the codebook."
        )
        super().__init__("Class", controls=[self.delete])
        # A class that is still to be named has the name "".
        self.shown = Definition("")
        self.name = having(QLineEdit(placeholderText="Such as: Fees", maxLength=120), accessibleName="Name")
        self.word = having(QLineEdit(placeholderText="The word that has this sense"), accessibleName="Word")
        self.description = _box("Description", "Describe the class. Use words that appear in its texts.", 3)
        self.examples = _box("Examples", "Optional: example texts, one on each line", 3)
        self.problem, self._form = Note(), QFormLayout()
        self._form.setVerticalSpacing(4)
        for field in (self.name, self.word, self.description, self.examples):
            self._form.addRow(label(field.accessibleName(), "muted"), field)
        self.body.addLayout(self._form)
        self.body.addWidget(self.problem)
        self.problem.hide()
        self._pause = delayed(self, _PAUSE_MS, self._tell)
        self.name.editingFinished.connect(self._tell_name)
        self.name.returnPressed.connect(self.description.setFocus)
        for box in (self.word, self.description, self.examples):
            box.textChanged.connect(lambda *_: self._pause.start())
            box.installEventFilter(self)

    def _typed(self) -> Definition:
        lines = (line.strip() for line in self.examples.toPlainText().splitlines())
        return replace(
            self.shown,
            description=self.description.toPlainText().strip(),
            examples=tuple(dict.fromkeys(filter(None, lines))),
            word=self.word.text().strip(),
        )

    def _tell(self) -> None:
        self._pause.stop()
        if self.shown.name and (typed := self._typed()) != self.shown:
            self.shown = typed
            self.edited.emit(typed)

    def _tell_name(self) -> None:
        if self.name.isModified() and (name := tidy(self.name.text())) != self.shown.name:
            self.name.setModified(False)
            self.named.emit(name)

    def finish(self) -> None:
        """Tell of whatever has been typed, before another class is shown."""
        if self._pause.isActive():
            self._tell()
        self._tell_name()

    def new_definition(self, name: str) -> Definition:
        return replace(self._typed(), name=name)

    def refuse(self, problem: str) -> None:
        self.problem.refuse(problem)
        self.problem.setVisible(bool(problem))

    def show_definition(self, definition: Definition, *, has_words: bool) -> None:
        """The boxes are left alone if they already say this, so that the cursor stays where it is."""
        self.title.setText("Class" if definition.name else "New class")
        self.delete.setVisible(bool(definition.name))
        self._form.setRowVisible(self.word, has_words)
        if definition == self.shown:
            return
        self.shown = definition
        self._pause.stop()
        self.refuse("")
        self.name.setText(definition.name)
        if self._typed() != definition:
            with QSignalBlocker(self.word), QSignalBlocker(self.description), QSignalBlocker(self.examples):
                self.word.setText(definition.word)
                self.description.setPlainText(definition.description)
                self.examples.setPlainText("\n".join(definition.examples))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self._pause.isActive():
            self._tell()
        return False
