"""The one object that every widget shows and sends its changes to."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.asking.replies import forget_faults
from workbench.engine.asking.requests import NotSent
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.pool import wants_labels
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.learners.cost import Consent, NotAsked, agree, refuse
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.history import Epoch
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.runs.run import Run, run_recipe
from workbench.engine.storage import journal
from workbench.engine.storage.opening_log import recall_openings
from workbench.engine.workflows.warm_up import WarmUp
from workbench.gui.state.jobs import BRIEF_SECONDS, Jobs
from workbench.gui.state.project_view import ProjectView
from workbench.gui.state.settings import follow_chosen_scheduler

Part = TypeVar("Part")
Result = TypeVar("Result")
# Sends what the user has just agreed to send to a language model.
Send = Callable[[Progress], None]
# A run that lands within this time replaces the last without its plots being dimmed first.
GRACE_MS = 200
ASK_JOB = "ask a language model"
SLOWEST_LIVE_SECONDS = 5.0
# A label hides and reveals no text, so the split waits for a pause in the labelling.
_SPLIT_DELAY_MS = 400


def _find_scores(run: Run) -> None:
    """Intervals and baselines are remembered, so after this the window need not wait for them."""
    if scored := run.measured:
        scored.main.to_json()
        if len(scored.metrics) > 1:
            second = scored.score(scored.metrics[1])
            _ = second.value, second.baseline if scored.metrics[2:] else scored.weakest_class


class AppState(ProjectView):
    """Adds the work that changes what is in view: opening, editing, splitting and training."""

    # A further entry of `epochs`.
    epoch_done = Signal()
    # An entry for the journal of labels.
    stepped = Signal(object)
    # Paths that can be read in more than one way.
    ambiguous = Signal(object)
    # A `CostlyJob`, what it is for, and the function that starts it if the user agrees.
    consent_wanted = Signal(object, str, object)
    # A `Sending`, and the function that is given a `Send` if the user agrees.
    sending_wanted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.complain)
        self.warm_up = WarmUp()
        follow_chosen_scheduler()
        self._parts: dict[object, Any] = {}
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
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(self.status_changed)
        self.jobs.changed.connect(self.status_changed)
        self.extras_changed.connect(self._catch_up)
        # Any job may draw a split, and so count an opening.
        self.jobs.changed.connect(self._announce_openings)

    def part(self, kind: Callable[["AppState"], Part]) -> Part:
        """The one state of a workspace, which its tabs share. It is made when first wanted."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        return self._parts[kind]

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

    def open_project(
        self,
        make: Callable[[Progress], Project],
        failed: Callable[[WorkbenchError], object] | None = None,
        *,
        afresh: bool = False,
    ) -> None:
        """Make a project in the background and then show it. On failure the window keeps what it had.

        A new reading of the same files keeps their test set, unless the project starts `afresh`.
        """
        earlier = None if afresh else self.project

        def work(progress: Progress) -> tuple[Project, Split, Project | None]:
            project = make(progress)
            # These are remembered. With thousands of classes, they are too slow for the window to find.
            _ = project.corpus.first_task, project.corpus.listed, project.corpus.palette
            for record in (*project.records[:1], *project.records[-1:]):
                _find_scores(record.run)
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
        # The fastest recent run tells, since the first also had to find the features.
        if min((each.run.seconds for each in project.records[-3:]), default=1) < 2 * BRIEF_SECONDS:
            self.jobs.wait_briefly("train")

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
            _find_scores(run)
            return run

        purpose = "This learner is slow."
        if self.split and self.split.folds:
            purpose += (
                " Cross-validation trains it once for each part, so a split with one validation set "
                "would be quicker."
            )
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

    def restore(self, record: RunRecord) -> None:
        """Make a run's recipe the present one. If that run still holds, it is shown, not made again."""
        self.set_recipe(record.run.recipe)
        if record.run.corpus is self.corpus:
            if not self.training_costly:
                self.jobs.cancel("train")
            self.notify(topic="error")
            self.select(record)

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

        purpose = "Before the test set is scored, the model is trained on all the other documents."
        self.start_asking("test", "Scoring the test set", purpose, work, landed)
