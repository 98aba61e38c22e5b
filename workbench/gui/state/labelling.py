"""The model that retrains behind the labelling, shared by the tabs of the Label workspace."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from workbench.engine.applying.returning import without_unreviewed
from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.splits import NO_ROWS, Split
from workbench.engine.features.templates.embedding import vector_template
from workbench.engine.labelling.bulk import Harm, find_harm, use_up_checks
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.labelling.text_map import TextMap
from workbench.engine.model.predictions import Predictions
from workbench.engine.runs.checks import Estimate
from workbench.engine.runs.codebook_data import vector_templates
from workbench.engine.runs.experiment import Experiment
from workbench.engine.storage.project_file import snapshot
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import EDIT_JOB, start_edit

POOL_JOB, MAP_JOB, MODEL_JOB, CURVE_JOB = "reserve pool", "map texts", "label model", "label curve"
HARM_JOB, VECTORS_JOB = "try removals", "compute vectors"


class LabellingState(QObject):
    """It works only while one of its tabs is in view. Call `catch_up` when one is shown."""

    # Another project, or other rows: whatever was known of rows is void.
    reset = Signal()
    map_changed = Signal()
    model_changed = Signal()
    curve_changed = Signal()
    # Requests to the One by one tab: for random checks, and to go through a class again.
    check_wanted = Signal()
    split_wanted = Signal(str)
    # Rows to review, each with the label to suggest.
    review_wanted = Signal(object)
    disagreements_wanted = Signal(object)
    # To the Themes tab, some rows to find the themes of. To the Codebook tab, a class to show.
    themes_wanted = Signal(object)
    class_wanted = Signal(str)

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.state = state
        # None until it is known which rows may be shown, in the corpus that has these ids.
        self.session: LabellingSession | None = None
        self._ids: object = None
        self._review: tuple[object, dict[int, str]] | None = None
        self._joined: set[str] = set()
        state.project_changed.connect(lambda: self._joined.clear())
        state.status_changed.connect(self.end_review, Qt.ConnectionType.QueuedConnection)
        state.status_changed.connect(self._rest_elsewhere)
        self._forget()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.catch_up)
        for signal in (state.rows_voided, state.corpus_changed, state.split_changed):
            signal.connect(self._follow_rows)
        for signal in (state.corpus_changed, state.split_changed, state.recipe_changed):
            signal.connect(self._soon.start)
        self._follow_rows()

    def _forget(self) -> None:
        for job in (POOL_JOB, MAP_JOB, MODEL_JOB, CURVE_JOB, HARM_JOB, VECTORS_JOB):
            self.state.jobs.cancel(job)
        self.problem = ""
        self._harm: tuple[Experiment, Harm] | None = None
        # What the vectors that are ready were computed with, and whether the user has stopped the rest.
        self._embedded: Hashable = None
        self.paused = False
        self._mapped: Hashable = None
        self._learnt: Hashable = None

    @property
    def ready(self) -> bool:
        return self.session is not None

    @property
    def visible(self) -> Rows:
        return self.session.visible if self.session else NO_ROWS

    @property
    def pool(self) -> Rows:
        return self.session.pool if self.session else NO_ROWS

    @property
    def text_map(self) -> TextMap | None:
        return self.session.text_map if self.session else None

    @property
    def predictions(self) -> Predictions | None:
        return self.session.predictions if self.session else None

    @property
    def curve(self) -> list[Estimate]:
        return self.session.curve if self.session else []

    @property
    def harm(self) -> Harm | None:
        """A bulk action or a rule that lowers the estimate, as the labels stand now."""
        current = self._harm and self.session and self._harm[0] is self.session.project.experiment
        return self._harm[1] if current and self._harm else None

    def set_codebook(self, codebook: Codebook, description: str) -> None:
        """One step of Undo, which is on disk at once as a label is. `description` reads as in "Undo …"."""
        if (corpus := self.state.corpus) is not None and codebook != corpus.codebook:
            self.state.relabel(Relabelling({}, codebook=codebook), description)

    def define(self, definition: Definition, description: str) -> None:
        """Add a class to the codebook, or change the one that has this name."""
        if (corpus := self.state.corpus) is not None:
            self.set_codebook(corpus.codebook.with_definitions([definition]), description)

    def remove_harm(self) -> None:
        if (harm := self.harm) and self.session:
            use_up_checks(self.session.project)
            self.state.relabel(harm.removal.change, f"remove “{harm.removal.title}”")

    @property
    def unsuitable(self) -> str:
        """Why the open corpus cannot be labelled here, if it cannot."""
        corpus = self.state.corpus
        if corpus is None or corpus.has_standalone_texts:
            return ""
        return f"This tab labels only texts and word senses. Label {corpus.kind} under Data > Documents."

    def _follow_rows(self) -> None:
        project, split, before, session = self.state.project, self.state.split, self.session, None
        if project and split and project.seal.has_pool and not self.unsuitable and not self._reserving:
            visible = split.visible(len(project.corpus))
            same = before and before.project is project and self._ids is project.corpus.ids
            if same and np.array_equal(visible, self.visible):
                return
            session = LabellingSession(project, visible, split.pool, self.state.relabel)
            self._ids = project.corpus.ids
        if session or before:
            self.session = session
            self._forget()
            self.reset.emit()

    @property
    def _reserving(self) -> bool:
        return self.state.jobs.running(POOL_JOB)

    def catch_up(self) -> None:
        project = self.state.project
        if project is None or not self.state.labelling or self.unsuitable:
            return
        if not project.seal.has_pool:
            self._reserve()
        elif session := self.session:
            waiting, self._review = self._review, None
            if waiting and waiting[0] is project.corpus.ids:
                self.review_wanted.emit(waiting[1])
            self._embed(session)
            if session.ready is None or len(session.ready):
                self._map(session)
                self._train(session)
        elif not self._reserving:
            self._follow_rows()

    def review(self, hints: dict[int, str], joined: Collection[str]) -> None:
        """Go through these rows, once it is known which may be shown. `joined` has the ids of new ones."""
        self._joined |= set(joined)
        self._review = (self.state.corpus and self.state.corpus.ids, hints)
        self.state.draw_split()

    def end_review(self) -> None:
        """Once a review is over, the texts that joined for it and got no label leave again."""
        corpus, state = self.state.corpus, self.state
        going = state.labelling and (self._review or not self.session or self.session.batch)
        if self._joined and corpus is not None and not going and not state.jobs.running(EDIT_JOB):
            joined, self._joined, self._review = self._joined, set(), None
            start_edit(state, corpus, "end the review", lambda _: without_unreviewed(corpus, joined))

    def _reserve(self) -> None:
        state, project = self.state, self.state.project
        assert project is not None
        experiment, recipe = project.experiment, project.recipe

        def work(progress: Progress) -> Split:
            project.seal.reserve_pool(experiment.corpus, progress)
            return experiment.split(recipe, progress)

        def landed(split: Split) -> None:
            if state.project is project and project.experiment is experiment:
                state.split = split
                state.split_changed.emit()
            else:
                state.draw_split()

        if not self._reserving:
            state.jobs.start(POOL_JOB, "Setting texts aside", work, landed)

    def _embed(self, session: LabellingSession) -> None:
        """Compute vectors a stage at a time. After each stage, the map and the model take in more texts."""
        jobs, recipe = self.state.jobs, session.project.recipe
        templates = vector_templates(recipe)
        if (wanted := (tuple(templates), recipe.options.cleaning)) != self._embedded:
            jobs.cancel(VECTORS_JOB)
            self._embedded, self.paused = wanted, False
            session.ready = NO_ROWS if templates and len(session.visible) else None
        if session.ready is None or self.paused or jobs.running(VECTORS_JOB):
            return

        def landed(rows: Rows) -> None:
            session.ready = rows if len(rows) < len(session.visible) else None
            self.catch_up()

        def stopped() -> None:
            self.paused = True
            self.model_changed.emit()

        def failed(error: WorkbenchError) -> None:
            stopped()
            self._fail(error)

        jobs.start(
            VECTORS_JOB, "Reading the texts for meaning", session.embedding(), landed, failed, stopped=stopped
        )

    def resume(self) -> None:
        self.paused, self.problem = False, ""
        self.catch_up()
        self.model_changed.emit()

    def _rest_elsewhere(self) -> None:
        """Vectors that only Label wants must not slow the other workspaces. Those that are done are kept."""
        if not self.state.labelling:
            self.state.jobs.cancel(VECTORS_JOB)

    @property
    def _stage(self) -> int | None:
        return None if self.session is None or self.session.ready is None else len(self.session.ready)

    def _map(self, session: LabellingSession) -> None:
        recipe, make = session.project.recipe, session.mapping()
        wanted = (recipe.options, recipe.template(vector_template(session.corpus).name), self._stage)
        if wanted == self._mapped or not len(session.visible):
            return

        def work(progress: Progress) -> TextMap:
            self.state.warm_up.wait(progress)
            return make(progress)

        def landed(text_map: TextMap) -> None:
            session.text_map = text_map
            self.map_changed.emit()

        self._mapped = wanted
        self.state.jobs.start(
            MAP_JOB, "Finding which texts are alike", work, landed, self._fail, stopped=self._stopped
        )

    def _stopped(self) -> None:
        self._mapped = self._mapped if self.text_map else None
        self._learnt = None

    def _fail(self, error: WorkbenchError) -> None:
        self.problem = str(error)
        self.state.complain(error)
        self.map_changed.emit()

    def _train(self, session: LabellingSession) -> None:
        """A further label does not stop the training, or quick labelling would never see a new model."""
        jobs, experiment, recipe = self.state.jobs, session.project.experiment, session.project.recipe
        wanted = (experiment, self._stage, recipe, experiment.corpus.codebook)
        outdated = isinstance(self._learnt, tuple) and self._learnt[2:] != wanted[2:]
        if self._learnt == wanted or (jobs.running(MODEL_JOB) and not outdated):
            return
        train = session.training()

        def work(progress: Progress) -> Predictions | None:
            self.state.warm_up.wait(progress)
            return train(progress)

        def landed(predictions: Predictions | None) -> None:
            session.predictions = predictions
            self.model_changed.emit()
            if experiment is session.project.experiment:
                jobs.start(
                    CURVE_JOB, "Measuring on the random checks", session.estimating(), measured, self._fail
                )
            self._soon.start()

        def measured(curve: list[Estimate]) -> None:
            session.curve = curve
            self.curve_changed.emit()
            project = replace(snapshot(session.project), experiment=session.experiment)
            work = partial(find_harm, project, session.visible)
            jobs.start(HARM_JOB, "", work, harmed, lambda _: None, silent=True)

        def harmed(harm: Harm | None) -> None:
            self._harm = (experiment, harm) if harm else None
            self.curve_changed.emit()

        self._learnt = wanted
        jobs.cancel(HARM_JOB)
        title = "Learning from your " + ("codebook" if recipe.learner.reads_codebook else "labels")
        jobs.start(MODEL_JOB, title, work, landed, self._fail, stopped=self._stopped)
