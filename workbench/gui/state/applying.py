"""The model that is being put to work and the texts that it was given, shared by the tabs of Apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.engine.applying.batches import checks_of
from workbench.engine.applying.margin import USUAL_MARGIN
from workbench.engine.base.errors import WorkbenchError, extra_in
from workbench.engine.base.messages import Message
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import ClassNames
from workbench.engine.corpus.labels.record import LabelRecord
from workbench.engine.model.model import Model, load_model
from workbench.engine.model.template_files import NeedsTemplateFile
from workbench.engine.reading.options import ReadOptions
from workbench.engine.runs.batch import FileBatch
from workbench.engine.runs.run import Run
from workbench.engine.workflows.batches import (
    Applied,
    apply_in_project,
    label_again,
    open_batch,
    refreshed,
    without_batch,
)
from workbench.engine.workflows.predict import (
    Documents,
    from_files,
    unlabelled,
    unlabelled_part,
    whole,
    without_texts,
)
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import chosen_scheduler, remember_file
from workbench.gui.state.template_files import TemplateFiles

JOB, ANSWERS_JOB = "apply", "work out the shares"
_USUAL_CONFIDENCE = 0.8
# Only the import preview has controls for these, and it opens a corpus, not texts to be labelled.
_PREVIEW_OPTIONS = frozenset(("sheet", "encoding", "delimiter", "quote", "header", "format"))
_NEW_FILE = "If that is a problem, copy your texts into a new Excel file, and drop that file."


def _cured_in_apply(message: str) -> str:
    if isinstance(message, Message) and message.cause and _PREVIEW_OPTIONS.intersection(message.options):
        return f"{message.fault.rstrip('.')}. {_NEW_FILE}"
    return message


@dataclass(frozen=True, eq=False)
class NewTexts:
    name: str
    # How to read them. None for a batch of the project, which has its texts already.
    documents: Callable[[Model], Documents] | None
    paths: Sequence[str] = ()
    # Whether they are the project's own documents.
    is_corpus: bool = False
    # Whether a batch is to be labelled afresh, by the run in view.
    again: bool = False


class ApplyingState(QObject):
    """It works only when a tab that is in view calls `catch_up`."""

    outdated = Signal()
    changed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.state, self.least = state, _USUAL_CONFIDENCE
        # A model from a file, with the file's name. It stands in for the run in view.
        self.saved: tuple[str, Model] | None = None
        self.model: Model | None = None
        self.texts: NewTexts | None = None
        self.outcome: Applied | None = None
        # The texts with their latest checks. The outcome follows a moment later.
        self.batch: FileBatch | None = None
        # What the user has chosen for the shares and the report. Until they group, that is by month.
        self.by: tuple[str, ...] | None = None
        self.margin, self.title, self.breakdowns = USUAL_MARGIN, "", list[tuple[str, ...]]()
        # A corpus with a new class. Its first run labels the batch again.
        self.awaited: Corpus | None = None
        self.problem = ""
        self._made_for: tuple[object, NewTexts | None] | None = None
        # The tabs in view that show the texts.
        self.watchers: set[object] = set()
        self._answered: object = None
        # A result with sealed texts waits here for the user's choice, which holds for those texts alone.
        self.withheld: tuple[Model, Applied] | None = None
        self._may_show: set[int] = set()
        state.rows_voided.connect(self._forget)
        state.run_changed.connect(self.outdated)
        state.corpus_changed.connect(self.outdated)
        state.extras_changed.connect(self._try_again)
        self._turn_to_latest()

    def _try_again(self) -> None:
        if extra_in(self.problem):
            self._made_for = None
            self.outdated.emit()

    def _forget(self) -> None:
        self.saved = self.texts = self.batch = self.awaited = self._made_for = None
        self._may_show = set()
        self._forget_choices()
        self._turn_to_latest()
        self._show(None, None)

    def _forget_choices(self) -> None:
        """Other texts may lack those columns, and must not go out under the last month's title."""
        self.by, self.title, self.breakdowns = None, "", []

    def _turn_to_latest(self) -> None:
        if batches := self.batches:
            self.batch, self.texts = batches[-1], NewTexts(batches[-1].name, None, batches[-1].paths)

    @property
    def batches(self) -> list[FileBatch]:
        """Those of the project that the user can look at."""
        project = self.state.project
        return [each for each in project.batches if not each.is_history] if project and not self.saved else []

    @property
    def in_project(self) -> bool:
        """Whether the texts in view are one of the project's batches."""
        return self.texts is not None and self.texts.documents is None

    @property
    def record(self) -> LabelRecord:
        """The model's labels for the texts, but the user's own where they have given one."""
        return self.outcome.record if self.outcome else LabelRecord([])

    @property
    def source(self) -> tuple[str, Model] | Run | None:
        return self.saved or self.state.run

    @property
    def name(self) -> str:
        record = self.state.record
        return self.saved[0] if self.saved else f"the model of run {record.number}" if record else ""

    @property
    def palette(self) -> Sequence[str]:
        source = self.source
        return (
            source.corpus.palette
            if isinstance(source, Run)
            else ClassNames(source[1].classes)
            if source
            else ()
        )

    def open_model(self, path: str, paths: Sequence[str] = ()) -> None:
        def loaded(model: Model) -> None:
            remember_file(str(Path(path).absolute()))
            self.saved, self.texts = (Path(path).name, model), None
            for topic in ("error", "note"):
                self.state.notify(topic=topic)
            if paths:
                self.label_files(paths)
            else:
                self.state.tab_wanted.emit("inside")
                self.outdated.emit()

        def failed(error: WorkbenchError) -> None:
            self.state.complain(error)
            if isinstance(error, NeedsTemplateFile):
                self.state.part(TemplateFiles).waiting = lambda: self.open_model(path, paths)

        self.state.jobs.start(
            "open", "Opening the model", lambda progress: load_model(path, progress), loaded, failed
        )

    def close_model(self) -> None:
        self.saved = None
        if self.texts is None:
            self._turn_to_latest()
        self.outdated.emit()

    def label_files(self, paths: Sequence[str], text_column: str | None = None) -> None:
        options = ReadOptions(text_column=text_column)
        self._label(NewTexts(Path(paths[0]).name, lambda model: from_files(model, paths, options), paths))

    def label_the_corpus(self) -> None:
        """Its documents that have no label, by the run in view."""
        self.saved, project = None, self.state.project
        if project:
            documents = unlabelled(project.corpus, self.state.split)
            self.texts = NewTexts(unlabelled_part(project.corpus), lambda _: documents, is_corpus=True)
        self._label(self.texts)

    def label_the_whole_corpus(self) -> None:
        """For the shares of all of it. The model is not scored on labels that it may have learnt."""
        if corpus := self.state.corpus:
            self.saved = None
            self._label(NewTexts(corpus.name, lambda _: whole(corpus), is_corpus=True))

    def _label(self, texts: NewTexts | None) -> None:
        self.texts, self.awaited = texts, None
        self._forget_choices()
        # Each of these tabs shows the new texts, so the user stays on the one that they dropped them on.
        if not self.watchers:
            self.state.tab_wanted.emit("results")
        self.outdated.emit()

    def show_batch(self, batch: FileBatch, *, again: bool = False) -> None:
        self.batch, self.awaited = batch, None
        self.texts = NewTexts(batch.name, None, batch.paths, again=again)
        if not again:
            self._forget_choices()
        self.outdated.emit()

    def remove_batch(self) -> None:
        if (project := self.state.project) and self.batch and self.in_project:
            self._keep(without_batch(project.batches, self.batch))
            self.texts = self.batch = None
            self._forget_choices()
            self._turn_to_latest()
            self.outdated.emit()

    def change_batch(self, changed: FileBatch) -> None:
        """Keep the batch's new checks. The shares follow at the next `catch_up`."""
        if (project := self.state.project) and self.in_project:
            self._keep(tuple(changed if each is self.batch else each for each in project.batches))
        self.batch = changed

    def _keep(self, batches: tuple[FileBatch, ...]) -> None:
        assert self.state.project is not None
        self.state.project.batches = batches
        self.state.modified.emit()

    def catch_up(self) -> None:
        source, project, record = self.source, self.state.project, None if self.saved else self.state.record
        if record and record.run.corpus is self.awaited and self.batch and not len(checks_of(self.batch)):
            self.texts, self.awaited = NewTexts(self.batch.name, None, self.batch.paths, again=True), None
        texts, batch, corpus, by = self.texts, self.batch, self.state.corpus, self.by
        if self._made_for == (source, texts):
            self._find_answers()
            return
        # A batch keeps its labels, whichever run is in view.
        kept = self.outcome if self.in_project and self._made_for and self._made_for[1] is texts else None
        scheduler = chosen_scheduler()

        def labelled(model: Model, texts: NewTexts, progress: Progress) -> Applied:
            if texts.documents:
                how = {"paths": texts.paths, "is_corpus": texts.is_corpus, "scheduler": scheduler}
                return apply_in_project(model, texts.documents(model), project, record, progress, **how)  # type: ignore[arg-type]
            assert project and record and batch
            if texts.again:
                return label_again(batch, project, record, progress, scheduler)
            return replace(kept, batch=batch, warnings=[]) if kept else open_batch(batch, project, progress)

        def work(progress: Progress) -> tuple[Model, Applied | None]:
            assert source is not None
            model = source.model(progress.part(0, 0.3)) if isinstance(source, Run) else source[1]
            if texts is None:
                return model, None
            found = labelled(model, texts, progress.part(0.3, 0.95))
            batches = found.batches or (project.batches if project else ())
            return model, refreshed(found, found.batch, batches, corpus, by, progress.part(0.95, 1))

        self._made_for = (source, texts)
        self._show(None, None, "Labelling…" if source and texts else "")
        if source:
            self.state.jobs.start(
                JOB,
                "Labelling" if texts else "Training the model",
                work,
                lambda made: self._landed(*made, (corpus, by)),
                self._fail,
                stopped=lambda: self._fail("Cancelled."),
            )

    def _landed(
        self, model: Model, outcome: Applied | None, seen: tuple[object, object] = (None, None)
    ) -> None:
        if outcome is None or self._may_show.issuperset(outcome.sealed.tolist()):
            if outcome:
                self.state.expose(outcome.sealed, "Apply showed {}")
                outcome = self._adopted(outcome)
                self._answered = (*seen, outcome.batch)
            self._show(model, outcome)
            return
        self._show(
            model,
            None,
            f"{len(outcome.sealed):,} of these texts are in the test set, which is kept aside for the final "
            "test.\nIf you show them, this counts as opening the test set.",
        )
        self.withheld = model, outcome
        self.changed.emit()

    def _adopted(self, outcome: Applied) -> Applied:
        self.batch = batch = outcome.batch
        if outcome.batches is not None:
            self._keep(outcome.batches)
            self.texts = NewTexts(batch.name, None, batch.paths)
            self._made_for = (self.source, self.texts)
        return replace(outcome, batches=None, sealed=outcome.sealed[:0])

    def show_sealed(self) -> None:
        if self.withheld:
            self._may_show = set(self.withheld[1].sealed.tolist())
            self._landed(*self.withheld)

    def leave_sealed_out(self) -> None:
        if self.withheld and (texts := self.texts) and (read := texts.documents):
            sealed = self.withheld[1].sealed
            self._label(replace(texts, documents=lambda model: without_texts(read(model), sealed)))

    def _fail(self, error: object) -> None:
        self._show(self.saved[1] if self.saved else None, None, _cured_in_apply(str(error)))

    def _show(self, model: Model | None, outcome: Applied | None, problem: str = "") -> None:
        for job in (JOB, ANSWERS_JOB):
            self.state.jobs.cancel(job)
        self.model, self.outcome, self.problem, self.withheld = model, outcome, problem, None
        warnings = map(_cured_in_apply, outcome.warnings if outcome else ())
        self.state.notify(*warnings, level="warning", topic="labelling")
        self.changed.emit()
        self._find_answers()

    def up_to_date(self) -> Callable[[Progress], Applied]:
        """Work that gives the outcome with the latest checks and labels. There must be an outcome."""
        assert self.outcome is not None and self.batch is not None
        batches = self.state.project.batches if self.state.project else ()
        return partial(refreshed, self.outcome, self.batch, batches, self.state.corpus, self.by)

    def _find_answers(self, failed: Callable[[WorkbenchError], object] | None = None) -> None:
        if self.outcome is None or self._answered == (wanted := (self.state.corpus, self.by, self.batch)):
            return

        def landed(outcome: Applied) -> None:
            self.outcome, self._answered = outcome, wanted
            self.changed.emit()

        self.state.jobs.start(ANSWERS_JOB, "Working out the shares", self.up_to_date(), landed, failed)

    def group_by(self, columns: Sequence[str], failed: Callable[[WorkbenchError], object]) -> None:
        def refused(error: WorkbenchError) -> None:
            self.by = before
            failed(error)

        before, self.by = self.by, tuple(dict.fromkeys(filter(None, columns)))
        self._find_answers(refused)

    def set_margin(self, margin: float) -> None:
        self.margin = margin
        self.changed.emit()
