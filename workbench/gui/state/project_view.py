"""What the window has in view: a project, one of its runs, and the chosen word, label and document."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.engine.base.arrays import Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.fingerprints import Fingerprints
from workbench.engine.corpus.splitting.splits import NO_ROWS, Split
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.facets import facets_of
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.runs.run import Run
from workbench.engine.storage.opening_log import log_openings

Level = Literal["info", "warning", "error"]


class ProjectView(QObject):
    """It starts no work. Widgets use it through `AppState`."""

    # Just before `project_changed`, which brings a tab into view: whatever holds rows forgets them now.
    rows_voided = Signal()
    project_changed = Signal()
    # Also after each edit of the corpus.
    corpus_changed = Signal()
    recipe_changed = Signal()
    # A file of the user's own has brought templates.
    templates_changed = Signal()
    # An extra has been installed.
    extras_changed = Signal()
    split_changed = Signal()
    runs_changed = Signal()
    # The run in view, or its target word.
    run_changed = Signal()
    # `stale`, `training` or `live`.
    status_changed = Signal()
    document_selected = Signal()
    # Anything that a project file holds.
    modified = Signal()
    documents_wanted = Signal(object, str)
    lesson_wanted = Signal(object)
    worksheet_wanted = Signal(object)
    tab_wanted = Signal(str)
    action_wanted = Signal(str)
    # A topic, a level and the lines, which replace that topic's earlier ones.
    noticed = Signal(str, str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        # The split of the present corpus and recipe; None while it is being drawn.
        self.split: Split | None = None
        self.record: RunRecord | None = None
        self.task = ""
        # Of several labels a text, the one that views of two classes show. "" is the commonest.
        self.label = ""
        self.selected_row: int | None = None
        self._openings_announced = 0
        self._chosen_since_change = False
        for signal in (self.corpus_changed, self.recipe_changed):
            signal.connect(self._note_change)
        for signal in (self.corpus_changed, self.recipe_changed, self.runs_changed):
            signal.connect(self.modified)
        for signal in (self.corpus_changed, self.recipe_changed, self.run_changed):
            signal.connect(self.status_changed)

    @property
    def corpus(self) -> Corpus | None:
        return self.project.corpus if self.project else None

    @property
    def recipe(self) -> Recipe | None:
        return self.project.recipe if self.project else None

    @property
    def run(self) -> Run | None:
        return self.record.run if self.record else None

    def _note_change(self) -> None:
        self._chosen_since_change = False

    def visible_rows(self) -> Rows:
        """The rows of the present corpus that may be shown."""
        if self.project is None or self.split is None:
            return NO_ROWS
        return self.project.visible_rows(self.split, self.run)

    def _announce_openings(self) -> None:
        if self.project and (new := self.project.openings[self._openings_announced :]):
            self._openings_announced += len(new)
            log_openings(self.project.seal)
            lines = [f"This counts as opening the test set: {each.how}." for each in new if each.how]
            self.notify(*lines, level="warning", topic="seal")
            self.runs_changed.emit()

    def expose(self, texts: Fingerprints, how: str) -> None:
        """The user has chosen to see these texts, of which some are sealed."""
        if self.project:
            self.project.seal.expose(texts, how)
            self._announce_openings()

    def notify(self, *lines: str, level: Level = "info", topic: str = "note") -> None:
        """Show an inline notice. With no lines, take that topic's notice away."""
        self.noticed.emit(topic, level, lines)

    def complain(self, error: object) -> None:
        self.notify(str(error), level="error", topic="error")

    def add_run(self, run: Run, title: str = "", *, select: bool = True) -> RunRecord:
        assert self.project is not None
        record = self.project.add(run, title)
        if select:
            # First, or the list of runs and the scores would show the old run once more.
            self._hold(record, chosen=True)
        self.runs_changed.emit()
        if select:
            self.select(record)
        return record

    def _hold(self, record: RunRecord | None, *, chosen: bool) -> None:
        self.record, self._chosen_since_change = record, chosen
        if record and self.task not in record.run.corpus.task_names:
            self.task = record.run.corpus.first_task
        if record and self.label and self.label not in facets_of(record.run):
            self.label = ""

    def select(self, record: RunRecord | None, *, chosen: bool = True) -> None:
        self._hold(record, chosen=chosen)
        self.notify(
            *((*record.run.warnings, *record.run.obstacles) if record else ()), level="warning", topic="run"
        )
        self.run_changed.emit()

    def pin(self, record: RunRecord | None) -> None:
        if self.project:
            self.project.pinned = record
            self.runs_changed.emit()

    def set_note(self, record: RunRecord, note: str) -> None:
        record.note = note
        self.runs_changed.emit()

    def set_task(self, task: str) -> None:
        if task != self.task:
            self.task = task
            self.run_changed.emit()

    def set_label(self, label: str) -> None:
        self.label = label
        self.run_changed.emit()

    def select_document(self, row: int | None) -> None:
        """`row` is of the present corpus."""
        self.selected_row = row
        self.document_selected.emit()

    def show_documents(self, rows: Rows | Sequence[int], title: str, corpus: Corpus | None = None) -> None:
        """List documents in the Documents tab. The rows are those of `corpus`, by default the run's."""
        source = corpus or (self.run.corpus if self.run else self.corpus)
        if source is None or self.corpus is None:
            return
        found = np.asarray(rows, dtype=np.int64)
        if source.ids is not self.corpus.ids:
            row_of = {name: row for row, name in enumerate(self.corpus.ids)}
            found = np.array(
                [row_of[source.ids[row]] for row in found if source.ids[row] in row_of], dtype=np.int64
            )
        self.documents_wanted.emit(found, title)
