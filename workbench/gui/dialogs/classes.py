"""Renaming, merging and dropping classes."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import describe_classes, drop_classes, rename_classes
from workbench.engine.corpus.labels.classes import tidy
from workbench.engine.corpus.labels.origins import SAMPLED
from workbench.engine.corpus.splitting.pool import wants_labels
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import button, having, label
from workbench.gui.widgets.cells import LEFT, Column, Value, count_cell
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.swatches import swatch
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.wording import documents

KEEP, CLASS, COUNT, NAME, DESCRIPTION = range(5)
_GUIDE = (
    "Click a new name or a description to change it. To merge classes, give them the same new name. To "
    "drop a class, untick it. Your file is not changed, and Edit > Undo reverses all of this."
)


class ClassesDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, corpus: Corpus) -> None:
        table = Table("Classes")
        table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        into = having(
            QLineEdit(placeholderText="a new name for the selected classes"),
            accessibleName="Name for the selected classes",
        )
        bar = row()
        super().__init__(parent, state, "Classes", _GUIDE, "Apply", table, bar)
        self._corpus, self.table, self.into = corpus, table, into
        self._selected = label()
        self.merge, self.drop = button("Merge", self._merge), button("Drop", self._drop)
        for widget in (self._selected, into, self.merge, self.drop):
            bar.addWidget(widget)
        self._classes = [corpus.classes[at] for at in corpus.listed]
        self._names, self._kept = list(self._classes), [True] * len(corpus.classes)
        self._descriptions = {name: corpus.codebook[name].description for name in self._classes}
        table.show_columns(self._columns(), len(corpus.classes))
        table.selectionModel().selectionChanged.connect(self._follow_selection)
        table.clicked.connect(lambda index: index.column() >= NAME and table.edit(index))
        into.installEventFilter(self)
        self._follow_selection()
        self._sum_up()
        self.resize(860, min(270 + 26 * len(corpus.classes), parent.height() - 60))

    def _columns(self) -> list[Column]:
        corpus, classes = self._corpus, self._classes

        def new_name(line: int) -> Value:
            return Value(self._names[line] if self._kept[line] else "(dropped)", foreground="accent")

        return [
            Column("keep", lambda line: Value("", checked=self._kept[line]), 44, edit=self._keep),
            Column(
                "class",
                lambda line: Value(classes[line], icon=swatch(corpus.styles[corpus.listed[line]])),
                stretch=True,
            ),
            Column("size", lambda line: count_cell(corpus.class_counts[classes[line]]), 76, align=LEFT),
            Column("new name", new_name, stretch=True, editor=self._name_box),
            Column(
                "description",
                lambda line: self._descriptions[classes[line]],
                stretch=True,
                editor=self._description_box,
            ),
        ]

    def _description_box(self, line: int) -> QLineEdit:
        box = QLineEdit(self._descriptions[self._classes[line]], placeholderText="what belongs in it")
        box.textEdited.connect(partial(self._describe, self._classes[line]))
        return box

    def _describe(self, name: str, text: str) -> None:
        self._descriptions[name] = text
        self._sum_up()

    def _new_descriptions(self) -> dict[str, str]:
        old = self._corpus.codebook
        return {name: text for name, text in self._descriptions.items() if text != old[name].description}

    def _name_box(self, line: int) -> QLineEdit:
        """A name counts as it is typed, so that Apply can be clicked without leaving its cell."""
        box = QLineEdit(self._names[line])
        box.textEdited.connect(partial(self._rename, line))
        return box

    def _rename(self, line: int, name: str) -> None:
        self._names[line] = name
        self._sum_up()

    def _keep(self, line: int, kept: bool) -> None:
        self._kept[line] = kept
        self._sum_up()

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
        name = self.into.text().strip() or self._names[lines[0]]
        for line in lines:
            self._names[line], self._kept[line] = name, True
        self._sum_up()

    def _drop(self) -> None:
        for line in self._lines():
            self._kept[line] = False
        self._sum_up()

    def _new_names(self) -> dict[str, str]:
        """Of the classes that are kept. A name that differs from another only in case joins it."""
        entered = {
            name: tidy(self._names[line]) for line, name in enumerate(self._classes) if self._kept[line]
        }
        spelt = {
            new.casefold(): new for old, new in sorted(entered.items(), key=lambda pair: pair[0] == pair[1])
        }
        return {old: new if new == old else spelt[new.casefold()] for old, new in entered.items()}

    def _sum_up(self) -> None:
        corpus, names = self._corpus, self._new_names()
        left = len(set(names.values()))
        self.table.refresh()
        if not all(names.values()):
            self.refuse("A class needs a name. Type one, or untick the class to drop it.")
        elif names == {name: name for name in corpus.classes} and not self._new_descriptions():
            self.say("Nothing is changed yet.", "muted", ready=False)
        elif left < (1 if corpus.origins and wants_labels(corpus) else 2):
            self.refuse("A model needs two classes or more. Keep another, or give it a name of its own.")
        else:
            lost = sum(count for name, count in corpus.class_counts.items() if name not in names)
            verb = "Unlabels" if corpus.token_labelling or not len(corpus.labelled_by(*SAMPLED)) else "Drops"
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

        verbs += ["describe"] if (descriptions := self._new_descriptions()) else []

        def change(_: Progress) -> Corpus:
            kept = describe_classes(corpus, descriptions) if descriptions else corpus
            kept = drop_classes(kept, dropped) if dropped else kept
            return rename_classes(kept, changed) if changed else kept

        self.edit(corpus, " and ".join([*verbs, "drop"] if dropped else verbs) + " classes", change)
