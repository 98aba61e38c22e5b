"""The one object that every widget shows and sends its changes to."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.asking.replies import forget_faults
from workbench.engine.asking.requests import NotSent
from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.fingerprints import Fingerprints
from workbench.engine.corpus.splitting.pool import wants_labels
from workbench.engine.corpus.splitting.splits import NO_ROWS, Split
from workbench.engine.learners.cost import Consent, NotAsked, agree, refuse
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.facets import facets_of
from workbench.engine.runs.history import Epoch
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.runs.run import Run, run_recipe
from workbench.engine.storage import journal
from workbench.engine.storage.opening_log import log_openings, recall_openings
from workbench.engine.workflows.warm_up import WarmUp
from workbench.gui.state.jobs import Jobs

Part = TypeVar("Part")
Result = TypeVar("Result")
Level = Literal["info", "warning", "error"]
# Sends what the user has just agreed to send to a language model.
Send = Callable[[Progress], None]
# A run that lands within this time replaces the last without its plots being dimmed first.
GRACE_MS = 200
ASK_JOB = "ask a language model"
SLOWEST_LIVE_SECONDS = 5.0
# A label hides and reveals no text, so the split waits for a pause in the labelling.
_SPLIT_DELAY_MS = 400


class AppState(QObject):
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
    # A further entry of `epochs`.
    epoch_done = Signal()
    documents_wanted = Signal(object, str)
    lesson_wanted = Signal(object)
    worksheet_wanted = Signal(object)
    tab_wanted = Signal(str)
    action_wanted = Signal(str)
    # An entry for the journal of labels.
    stepped = Signal(object)
    # Paths that can be read in more than one way.
    ambiguous = Signal(object)
    # A `CostlyJob`, what it is for, and the function that starts it if the user agrees.
    consent_wanted = Signal(object, str, object)
    # A `Sending`, and the function that is given a `Send` if the user agrees.
    sending_wanted = Signal(object, object)
    # A topic, a level and the lines, which replace that topic's earlier ones.
    noticed = Signal(str, str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.complain)
        self.warm_up = WarmUp()
        self._parts: dict[object, Any] = {}
        self.project: Project | None = None
        # The split of the present corpus and recipe; None while it is being drawn.
        self.split: Split | None = None
        self.record: RunRecord | None = None
        self.task = ""
        # Of several labels a text, the one that views of two classes show. "" is the commonest.
        self.label = ""
        self.selected_row: int | None = None
        self.live = True
        # While a view that draws epochs is in this set, training is watched and `epochs` fills as it goes.
        self.epoch_watchers: set[object] = set()
        self.epochs: list[Epoch] = []
        # The experiment and the recipe of the latest training.
        self.in_training: tuple[Experiment, Recipe] | None = None
        self._consents: dict[Hashable, Consent] = {}
        # In the Label workspace, a change makes no run.
        self.labelling = False
        self._live_paused = False
        self._split_soon = QTimer(self, singleShot=True, interval=_SPLIT_DELAY_MS)
        self._split_soon.timeout.connect(self.draw_split)
        self._openings_announced = 0
        self._chosen_since_change = False
        for signal in (self.corpus_changed, self.recipe_changed):
            signal.connect(self._note_change)
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(self.status_changed)
        self.jobs.changed.connect(self.status_changed)
        self.extras_changed.connect(self._catch_up)
        # Any job may draw a split, and so count an opening.
        self.jobs.changed.connect(self._announce_openings)
        for signal in (self.corpus_changed, self.recipe_changed, self.runs_changed):
            signal.connect(self.modified)
        for signal in (self.corpus_changed, self.recipe_changed, self.run_changed):
            signal.connect(self.status_changed)

    def part(self, kind: Callable[["AppState"], Part]) -> Part:
        """The one state of a workspace, which its tabs share. It is made when first wanted."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return self._parts[kind]

    @property
    def corpus(self) -> Corpus | None:
        return self.project.corpus if self.project else None

    @property
    def recipe(self) -> Recipe | None:
        return self.project.recipe if self.project else None

    @property
    def run(self) -> Run | None:
        return self.record.run if self.record else None

    @property
    def costly(self) -> bool:
        """Whether the present learner trains only when the user asks, and agrees."""
        return self.recipe is not None and self.recipe.learner.costly

    @property
    def training(self) -> bool:
        return self.jobs.running("train")

    @property
    def training_costly(self) -> bool:
        """Whether a costly learner is being trained, which a change of the recipe then leaves to finish."""
        return self.training and self._consents.get("train") is agree

    @property
    def stale(self) -> bool:
        """Whether the run in view is not of the present recipe and corpus."""
        run = self.run
        if self.training and self._grace.isActive():
            return False
        return run is not None and (run.recipe != self.recipe or run.corpus is not self.corpus)

    @property
    def dimmed(self) -> bool:
        """Whether the run in view was left behind by a change. One that the user goes back to is not."""
        return self.stale and not self._chosen_since_change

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

    def open_project(
        self, make: Callable[[Progress], Project], failed: Callable[[WorkbenchError], object] | None = None
    ) -> None:
        """Make a project in the background and then show it. On failure the window keeps what it had."""

        earlier = self.project

        def work(progress: Progress) -> tuple[Project, Split, Project | None]:
            project = make(progress)
            before = earlier if earlier and project.rereads(earlier) else None
            if before:
                project.seal.keep_parts(before.seal, before.as_read.corpus, project.corpus, progress)
            return project, project.experiment.split(project.recipe, progress), before

        self.jobs.start("open", "Opening", work, lambda made: self._adopt(*made), failed)

    def _adopt(self, project: Project, split: Split, before: Project | None) -> None:
        self.jobs.cancel("train")
        self.jobs.cancel("split")
        self.jobs.cancel(ASK_JOB)
        self._openings_announced = len((before or project).openings)
        if before:
            # Only now, since the earlier project could be worked on while the files were read.
            project.seal.remember(before.seal)
        if not project.records and not project.steps:
            known = len(project.openings)
            recall_openings(project.seal)
            self._openings_announced += len(project.openings) - known
        self.project, self.split, self.selected_row = project, split, None
        self.task = project.corpus.first_task
        self.record = None
        if self._live_paused:
            self.set_live(True)
        for topic in ("error", "note", "run", "seal"):
            self.notify(topic=topic)
        self.notify(*project.corpus.warnings, level="warning", topic="corpus")
        self.rows_voided.emit()
        for signal in (self.project_changed, self.corpus_changed, self.recipe_changed, self.split_changed):
            signal.emit()
        self.runs_changed.emit()
        self.select(project.records[-1] if project.records else None)
        if not project.records and not (project.being_labelled or self.costly):
            self.train()

    def edit_corpus(self, corpus: Corpus, description: str) -> None:
        """Replace the corpus with an edited one. `description` reads as in "Undo merge classes"."""
        if self.project:
            self._revise(self.project, lambda project: project.edit(corpus, description))

    def relabel(self, change: Relabelling, description: str, *, retrain: bool = False) -> None:
        """Give labels, as one step of Undo. It makes no run unless asked: there may be one every second."""
        if project := self.project:
            recipe = project.recipe
            project.relabel(change, description)
            self.stepped.emit(journal.latest_step(project))
            self._split_soon.start()
            self.corpus_changed.emit()
            if project.recipe != recipe:
                self.recipe_changed.emit()
            if retrain:
                self.draw_split()
                self._retrain_if_live()

    def step_edits(self, back: bool) -> None:
        """Undo or redo."""

        def step(project: Project) -> None:
            project.step(back)
            self.stepped.emit(journal.latest_step(project, back=back))

        if self.project and (self.project.undo if back else self.project.redo):
            self._revise(self.project, step)

    def _revise(self, project: Project, change: Callable[[Project], None]) -> None:
        before, recipe = project.corpus, project.recipe
        change(project)
        if project.corpus.ids is not before.ids:
            self.split, self.selected_row = None, None
        self.corpus_changed.emit()
        if project.recipe != recipe:
            self.recipe_changed.emit()
        self.draw_split()
        self._retrain_if_live()

    def set_recipe(self, recipe: Recipe) -> None:
        project = self.project
        if project is None or recipe == project.recipe:
            return
        before, project.recipe = project.recipe, recipe
        if (recipe.protocol, recipe.seed) != (before.protocol, before.seed):
            self.draw_split()
        self._retrain_if_live()
        self.recipe_changed.emit()

    def change_recipe(self, change: Callable[[Recipe], Recipe]) -> None:
        """Apply a change to the present recipe; a refusal becomes a notice."""
        try:
            if self.recipe:
                self.set_recipe(change(self.recipe))
        except WorkbenchError as error:
            self.complain(error)

    def draw_split(self) -> None:
        if (project := self.project) is None:
            return
        experiment, recipe = project.experiment, project.recipe

        def landed(split: Split) -> None:
            self._announce_openings()
            self.split = split
            self.split_changed.emit()

        self.jobs.start("split", "", lambda progress: experiment.split(recipe, progress), landed, silent=True)

    def set_live(self, live: bool) -> None:
        self.live, self._live_paused = live, False
        self.status_changed.emit()
        if live and self.stale:
            self._retrain_if_live()

    def set_labelling(self, labelling: bool) -> None:
        if labelling != self.labelling:
            self.labelling = labelling
            # Labels make no run while they are being given, so there is one to catch up on.
            self._catch_up()
            self.status_changed.emit()

    def _catch_up(self) -> None:
        behind = self.stale if self.run else self.project is not None
        if behind and not self.training:
            self._retrain_if_live()

    def _retrain_if_live(self) -> None:
        unready = self.corpus is not None and len(self.corpus.classes) < 2 and wants_labels(self.corpus)
        if self.live and not (self.labelling or unready or self.costly or self.training_costly):
            self._grace.start()
            self.train()

    def cancel(self) -> None:
        self.jobs.cancel_all()

    def train(self) -> None:
        if (project := self.project) is None:
            return
        experiment, recipe = project.experiment, project.recipe
        if self.training_costly:
            self.notify("A slow model is still being trained. Wait for it, or press Cancel first.")
            return
        self.epochs, self.in_training = [], (experiment, recipe)
        on_epoch = self.jobs.relay("train", self._add_epoch) if self.epoch_watchers or self.costly else None

        def work(progress: Progress, consent: Consent) -> Run:
            self.warm_up.wait(progress)
            run = run_recipe(experiment, recipe, progress, on_epoch=on_epoch, consent=consent)
            # Intervals and baselines are remembered, so the window need not wait for them.
            if scored := run.measured:
                for metric in scored.metrics[:2]:
                    scored.score(metric).to_json()
            return run

        purpose = "This learner is slow."
        if self.split and self.split.folds:
            purpose += " Cross-validation repeats it for each fold, so a hold-out split would be quicker."
        self.start_asking("train", "Training", purpose, work, self._trained)

    def start_asking(
        self,
        key: Hashable,
        title: str,
        purpose: str,
        work: Callable[[Progress, Consent], Result],
        done: Callable[[Result], object],
    ) -> None:
        """Start a job. If it turns out to need a costly learner, ask the user, and on a yes start again."""

        def start(consent: Consent, send: Send = lambda _: None) -> None:
            def job(progress: Progress) -> Result | NotSent:
                send(progress)
                try:
                    return work(progress, consent)
                except NotSent as lack:
                    return lack

            self._consents[key] = consent
            self.jobs.start(key, title, job, landed, failed)

        def landed(result: Result | NotSent) -> None:
            if isinstance(result, NotSent):
                self.sending_wanted.emit(result.sending, partial(start, agree))
            else:
                done(result)

        def failed(error: WorkbenchError) -> None:
            if isinstance(error, NotAsked):
                self.consent_wanted.emit(error.job, purpose, partial(start, agree))
            else:
                self.complain(error)

        forget_faults()
        start(refuse)

    def _add_epoch(self, epoch: Epoch) -> None:
        self.epochs.append(epoch)
        self.epoch_done.emit()

    def _trained(self, run: Run) -> None:
        self.notify(topic="error")
        self.add_run(run)
        # One slow run may only have paid for tokenising, compiling or embedding, which the next will not.
        runs = [each.run for each in self.project.records[-2:]] if self.project else []
        latest = [each.seconds for each in runs if not each.learner.costly]
        if self.live and len(latest) == 2 and min(latest) > SLOWEST_LIVE_SECONDS:
            self.set_live(False)
            self._live_paused = True
            self.notify(f"That run took {run.seconds:.0f} seconds, so retraining on every change is now off.")

    def add_run(self, run: Run, title: str = "", *, select: bool = True) -> RunRecord:
        assert self.project is not None
        record = self.project.add(run, title)
        self.runs_changed.emit()
        if select:
            self.select(record)
        return record

    def select(self, record: RunRecord | None, *, chosen: bool = True) -> None:
        self.record, self._chosen_since_change = record, chosen
        if record and self.task not in record.run.corpus.task_names:
            self.task = record.run.corpus.first_task
        if record and self.label and self.label not in facets_of(record.run):
            self.label = ""
        self.notify(
            *((*record.run.warnings, *record.run.obstacles) if record else ()), level="warning", topic="run"
        )
        self.run_changed.emit()

    def restore(self, record: RunRecord) -> None:
        """Make a run's recipe the present one. If that run still holds, it is shown, not made again."""
        self.set_recipe(record.run.recipe)
        if record.run.corpus is self.corpus:
            if not self.training_costly:
                self.jobs.cancel("train")
            self.notify(topic="error")
            self.select(record)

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

    def open_test(self, record: RunRecord) -> None:
        """Score a run's recipe on the sealed part, as a further run, and count the opening."""
        project, chosen = self.project, record.run

        def work(progress: Progress, consent: Consent) -> Run:
            return run_recipe(
                chosen.experiment, chosen.recipe, progress, split=chosen.split.opened(), consent=consent
            )

        def landed(run: Run) -> None:
            if project and project is self.project:
                opened = project.add_test_run(run, record)
                self._announce_openings()
                self.select(opened)

        purpose = "Before the test set is scored, the recipe learns from all the unsealed documents."
        self.start_asking("test", "Scoring the test set", purpose, work, landed)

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
