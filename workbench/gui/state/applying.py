"""The model that is being put to work and the texts that it was given, shared by the tabs of Apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.engine.applying.returning import final_labels
from workbench.engine.base.errors import WorkbenchError, extra_in
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.record import LabelRecord
from workbench.engine.model.model import Model, load_model
from workbench.engine.model.template_files import NeedsTemplateFile
from workbench.engine.reading.options import ReadOptions
from workbench.engine.runs.run import Run
from workbench.engine.workflows.predict import (
    Applied,
    Documents,
    apply_in_project,
    from_files,
    grouped,
    unlabelled,
    unlabelled_part,
    whole,
    without_texts,
)
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import remember_file
from workbench.gui.state.template_files import TemplateFiles

JOB, GROUPS_JOB, ANSWERS_JOB = "apply", "group shares", "find answers"
_USUAL_CONFIDENCE = 0.8


@dataclass(frozen=True, eq=False)
class NewTexts:
    name: str
    documents: Callable[[Model], Documents]
    paths: Sequence[str] = ()


class ApplyingState(QObject):
    """It works only when a tab that is in view calls `catch_up`."""

    outdated = Signal()
    changed = Signal()
    answers_changed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.state, self.least = state, _USUAL_CONFIDENCE
        # A model from a file, with the file's name. It stands in for the run in view.
        self.saved: tuple[str, Model] | None = None
        self.model: Model | None = None
        self.texts: NewTexts | None = None
        self.outcome: Applied | None = None
        # The model's labels for the texts, but the user's own where they have given one.
        self.record = LabelRecord([])
        self.problem = ""
        self._made_for: object = None
        self._answered: object = None
        # A result with sealed texts waits here for the user's choice, which holds for those texts alone.
        self.withheld: tuple[Model, Applied] | None = None
        self._may_show: set[int] = set()
        state.rows_voided.connect(self._forget)
        state.run_changed.connect(self.outdated)
        state.corpus_changed.connect(self.outdated)
        state.extras_changed.connect(self._try_again)

    def _try_again(self) -> None:
        if extra_in(self.problem):
            self._made_for = None
            self.outdated.emit()

    def _forget(self) -> None:
        self.saved = self.texts = self._made_for = None
        self._may_show = set()
        self._show(None, None)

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
        return source.corpus.palette if isinstance(source, Run) else source[1].classes if source else ()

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
        self.outdated.emit()

    def label_files(self, paths: Sequence[str], text_column: str | None = None) -> None:
        options = ReadOptions(text_column=text_column)
        self._label(NewTexts(Path(paths[0]).name, lambda model: from_files(model, paths, options), paths))

    def label_the_corpus(self) -> None:
        """Its documents that have no label, by the run in view."""
        self.saved, project = None, self.state.project
        if project:
            documents = unlabelled(project.corpus, self.state.split)
            self.texts = NewTexts(unlabelled_part(project.corpus), lambda _: documents)
        self._label(self.texts)

    def label_the_whole_corpus(self) -> None:
        """For the shares of all of it. The model is not scored on labels that it may have learnt."""
        if corpus := self.state.corpus:
            self.saved = None
            self._label(NewTexts(corpus.name, lambda _: whole(corpus)))

    def _label(self, texts: NewTexts | None) -> None:
        self.texts = texts
        self.state.tab_wanted.emit("results")
        self.outdated.emit()

    def catch_up(self) -> None:
        source, texts = self.source, self.texts
        seal = self.state.project.seal if self.state.project else None
        if self._made_for == (source, texts):
            self._find_answers()
            return

        def work(progress: Progress) -> tuple[Model, Applied | None]:
            assert source is not None
            model = source.model(progress.part(0, 0.3)) if isinstance(source, Run) else source[1]
            if texts is None:
                return model, None
            run = source if isinstance(source, Run) else None
            return model, apply_in_project(model, texts.documents(model), run, seal, progress.part(0.3, 1))

        self._made_for = (source, texts)
        self._show(None, None, "Labelling…" if source and texts else "")
        if source:
            self.state.jobs.start(
                JOB,
                "Labelling" if texts else "Fitting the model",
                work,
                lambda made: self._landed(*made),
                self._fail,
                stopped=lambda: self._fail("Cancelled."),
            )

    def _landed(self, model: Model, outcome: Applied | None) -> None:
        if outcome is None or self._may_show.issuperset(outcome.sealed.tolist()):
            if outcome:
                self.state.expose(outcome.sealed, "Apply showed {}")
            self._show(model, outcome)
            return
        self._show(
            model,
            None,
            f"{len(outcome.sealed):,} of these texts are in the test set, which is kept unseen so that its "
            "score stays fair.\nIf you show them, that is recorded as opening the test set.",
        )
        self.withheld = model, outcome
        self.changed.emit()

    def show_sealed(self) -> None:
        if self.withheld:
            self._may_show = set(self.withheld[1].sealed.tolist())
            self._landed(*self.withheld)

    def leave_sealed_out(self) -> None:
        if self.withheld and (texts := self.texts):
            sealed = self.withheld[1].sealed
            self._label(replace(texts, documents=lambda model: without_texts(texts.documents(model), sealed)))

    def _fail(self, error: object) -> None:
        self._show(self.saved[1] if self.saved else None, None, str(error))

    def _show(self, model: Model | None, outcome: Applied | None, problem: str = "") -> None:
        for job in (JOB, GROUPS_JOB, ANSWERS_JOB):
            self.state.jobs.cancel(job)
        self.model, self.outcome, self.problem, self.withheld = model, outcome, problem, None
        self.record = outcome.results.record if outcome else LabelRecord([])
        self.state.notify(*(outcome.warnings if outcome else ()), level="warning", topic="labelling")
        self.changed.emit()
        self._find_answers()

    def _find_answers(self) -> None:
        corpus, outcome = self.state.corpus, self.outcome
        if corpus is None or outcome is None or self._answered == (corpus, outcome.results):
            return

        def landed(record: LabelRecord) -> None:
            self.record, self._answered = record, (corpus, outcome.results)
            self.answers_changed.emit()

        self.state.jobs.start(
            ANSWERS_JOB, "Finding your labels", partial(final_labels, outcome.results, corpus), landed
        )

    def group_by(self, column: str, failed: Callable[[WorkbenchError], object]) -> None:
        if (outcome := self.outcome) is None:
            return

        def landed(applied: Applied) -> None:
            self.outcome = applied
            self.changed.emit()

        self.state.jobs.start(
            GROUPS_JOB, "Working out the shares", partial(grouped, outcome, column), landed, failed
        )
