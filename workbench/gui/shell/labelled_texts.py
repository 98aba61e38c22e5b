"""The labels that a model gives to some documents: the first of them listed, and all of them exported."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import Qt

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import mark
from workbench.engine.model.model import Model
from workbench.engine.reading.read import ReadOptions
from workbench.engine.workflows.predict import Documents, Labelling, confidences, from_files
from workbench.gui.shell.exporting import Exports
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import Card, Choice, ElidedLabel, label
from workbench.gui.widgets.cells import Row, Value
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.style import class_colour

MOST_LISTED = 5000
_EXCERPT = 300
_INVITATION = (
    "Drop a file or folder of texts on the window to label them.\nAny format that a corpus can have will do."
)


@dataclass
class _Labelled:
    # The id, text, label and confidence of the first documents.
    lines: list[tuple[str, str, str, float | None]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    # A table's columns, with their roles.
    roles: dict[str, str] = field(default_factory=dict)


def _list(model: Model, documents: Documents, progress: Progress) -> _Labelled:
    labelled, labelling = _Labelled(), Labelling(model, documents, progress)
    for corpus, found in labelling:
        labels, read = found.labels, found.cache.corpus
        labelled.counts.update(labels)
        labelled.roles = dict(corpus.roles)
        for row, sure in enumerate(confidences(found, progress)[: MOST_LISTED - len(labelled.lines)]):
            text = mark(read.texts[row], read.target(row))[:_EXCERPT]
            cells = (f"{name} = {cells[row]}" for name, cells in corpus.columns.items())
            shown = text if model.has_text else "; ".join(cells)[:_EXCERPT]
            labelled.lines.append((corpus.ids[row], shown, labels[row], sure))
    labelled.warnings = labelling.warnings
    return labelled


class LabelledTexts(Card):
    def __init__(self, state: AppState, commands: Actions, exports: Exports) -> None:
        super().__init__("Labels")
        self._state, self._commands, self._exports = state, commands, exports
        self._model: Model | None = None
        self._colours: dict[str, str] = {}
        # What is listed: its name, its documents and its files.
        self._listed: tuple[str, Documents, Sequence[str]] | None = None
        self.summary = ElidedLabel(role="muted")
        self._text_label, self.text_column = (
            label("Text column", "muted"),
            Choice("Text column").shrinkable(12),
        )
        self.text_column.activated.connect(self._choose_column)
        self._export = commands.button("export-predictions", "Export…", "")
        self.header.insertWidget(1, self.summary, 100)
        for widget in (self._text_label, self.text_column, self._export):
            self.header.addWidget(widget)
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table = Table("Labelled texts", sortable=True)
        self.body.addWidget(self.message, 1)
        self.body.addWidget(self.table, 1)

    @property
    def ready(self) -> bool:
        return self._listed is not None

    def set_model(self, model: Model, classes: Sequence[str]) -> None:
        self._state.jobs.cancel(self)
        self._model = model
        self._colours = {name: class_colour(class_id) for class_id, name in enumerate(classes)}
        self._say(_INVITATION)

    def _say(self, message: str) -> None:
        self._listed = None
        self.message.setText(message)
        self.message.show()
        self.summary.clear()
        for widget in (self.table, self._text_label, self.text_column):
            widget.hide()
        self._state.notify(topic="labelling")
        self._commands.update_enabled()

    def label_files(self, paths: Sequence[str], text_column: str | None = None) -> None:
        if self._model is not None:
            documents = from_files(self._model, paths, ReadOptions(text_column=text_column))
            self.label(Path(paths[0]).name, documents, paths)

    def _choose_column(self) -> None:
        if self._listed:
            self.label_files(self._listed[2], self.text_column.currentData())

    def label(self, name: str, documents: Documents, paths: Sequence[str] = ()) -> None:
        if (model := self._model) is None:
            return
        self._say("Labelling…")
        self._state.jobs.start(
            self,
            "Labelling",
            lambda progress: _list(model, documents, progress),
            lambda labelled: self._show(labelled, (name, documents, paths)),
            lambda error: self._say(f"{error}\n\n{_INVITATION}"),
            stopped=lambda: self._say(_INVITATION),
        )

    def _show(self, labelled: _Labelled, listed: tuple[str, Documents, Sequence[str]]) -> None:
        def line(number: int) -> Row:
            name, text, answer, sure = labelled.lines[number]
            colour = self._colours.get(answer, "")
            shown = "" if sure is None else "> 99.9%" if sure > 0.999 else f"{sure:.1%}"
            chance = Value(shown, sure or 0, colour, sure or 0)
            return name, text, Value(answer or "no label", colour=colour), chance

        self._listed, total = listed, labelled.counts.total()
        shares = ", ".join(
            f"{name or 'no label'} ({count:,})" for name, count in labelled.counts.most_common(8)
        )
        some = f", of which the first {MOST_LISTED:,} are listed" if total > MOST_LISTED else ""
        more = " and more" if len(labelled.counts) > 8 else ""
        self.summary.setText(f"{total:,} documents of {listed[0]}{some}: {shares}{more}")
        self.message.hide()
        self.table.show()
        self.table.fill(("id", "text", "label", "confidence"), len(labelled.lines), line, (1,), widest=260)
        texts = [name for name, role in labelled.roles.items() if role == "text"]
        if texts and listed[2] and len(labelled.roles) > 1:
            self.text_column.fill((name, name) for name in labelled.roles)
            self.text_column.show_value(texts[0])
            self._text_label.show()
            self.text_column.show()
        self._state.notify(*labelled.warnings, level="warning", topic="labelling")
        self._commands.update_enabled()

    def export(self) -> None:
        if self._listed and (model := self._model) is not None:
            name, documents, paths = self._listed
            self._exports.predictions_of(name, lambda _: model, documents, paths)
