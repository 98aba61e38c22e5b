"""The model that retrains behind the labelling, shared by the tabs of the Label workspace."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import NO_ROWS, Split
from workbench.engine.features.templates.embedding import vector_template
from workbench.engine.labelling.estimate import Estimate, estimate_curve
from workbench.engine.labelling.guesses import Guesses, guess
from workbench.engine.labelling.strategies import Known
from workbench.engine.labelling.text_map import TextMap, map_texts
from workbench.gui.state.app_state import AppState

POOL_JOB, MAP_JOB, MODEL_JOB, CURVE_JOB = "reserve pool", "map texts", "label model", "label curve"


@dataclass(frozen=True, eq=False)
class _Rows:
    """What may be shown and what is in the pool, of the corpus with these ids."""

    ids: object
    visible: Rows
    pool: Rows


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

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.state = state
        self._rows: _Rows | None = None
        self._review: tuple[object, dict[int, str]] | None = None
        self._forget()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.catch_up)
        for signal in (state.rows_voided, state.corpus_changed, state.split_changed):
            signal.connect(self._follow_rows)
        for signal in (state.corpus_changed, state.split_changed, state.recipe_changed):
            signal.connect(self._soon.start)
        self._follow_rows()

    def _forget(self) -> None:
        for job in (POOL_JOB, MAP_JOB, MODEL_JOB, CURVE_JOB):
            self.state.jobs.cancel(job)
        self.text_map: TextMap | None = None
        self.guesses: Guesses | None = None
        # The estimate as the labels grew. The last is the present one.
        self.curve: list[Estimate] = []
        self.problem = ""
        self._mapped: Hashable = None
        self._learnt: Hashable = None

    @property
    def ready(self) -> bool:
        return self._rows is not None

    @property
    def visible(self) -> Rows:
        return self._rows.visible if self._rows else NO_ROWS

    @property
    def pool(self) -> Rows:
        return self._rows.pool if self._rows else NO_ROWS

    @property
    def known(self) -> Known:
        assert self.state.corpus is not None and self.state.recipe is not None
        return Known(self.state.corpus, self.visible, self.text_map, self.guesses, self.state.recipe.seed)

    @property
    def unsuitable(self) -> str:
        """Why the open corpus cannot be labelled here, if it cannot."""
        corpus = self.state.corpus
        if corpus is None or corpus.has_standalone_texts:
            return ""
        return f"This is for texts and word senses. Label {corpus.kind} under Data > Documents."

    def _follow_rows(self) -> None:
        project, split, before = self.state.project, self.state.split, self._rows
        rows = None
        if project and split and project.seal.has_pool and not self.unsuitable and not self._reserving:
            rows = _Rows(project.corpus.ids, split.visible(len(project.corpus)), split.pool)
        if rows and before and rows.ids is before.ids and np.array_equal(rows.visible, before.visible):
            return
        if rows or before:
            self._rows = rows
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
        elif self.ready:
            waiting, self._review = self._review, None
            if waiting and waiting[0] is project.corpus.ids:
                self.review_wanted.emit(waiting[1])
            self._map()
            self._train()
        elif not self._reserving:
            self._follow_rows()

    def review(self, hints: dict[int, str]) -> None:
        """Go through these rows, once it is known which may be shown."""
        self._review = (self.state.corpus and self.state.corpus.ids, hints)
        self.state.draw_split()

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

    def _map(self) -> None:
        project, rows = self.state.project, self.visible
        assert project is not None
        experiment, recipe = project.experiment, project.recipe
        wanted = (recipe.options, recipe.template(vector_template(project.corpus).name))
        if wanted == self._mapped or not len(rows):
            return

        def work(progress: Progress) -> TextMap:
            self.state.warm_up.wait(progress)
            return map_texts(experiment.cache, experiment.corpus, recipe, rows, progress)

        def landed(text_map: TextMap) -> None:
            self.text_map = text_map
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

    def _train(self) -> None:
        """Training that is under way runs to its end, or quick labelling would never see a new model."""
        project, jobs, rows = self.state.project, self.state.jobs, self.visible
        assert project is not None
        experiment, recipe = project.experiment, project.recipe
        other_recipe = isinstance(self._learnt, tuple) and self._learnt[1] != recipe
        if self._learnt == (experiment, recipe) or (jobs.running(MODEL_JOB) and not other_recipe):
            return

        def work(progress: Progress) -> Guesses | None:
            self.state.warm_up.wait(progress)
            return guess(experiment, recipe, rows, progress)

        def landed(guesses: Guesses | None) -> None:
            self.guesses = guesses
            self.model_changed.emit()
            if experiment is project.experiment:
                self._measure()
            self._soon.start()

        self._learnt = (experiment, recipe)
        jobs.start(MODEL_JOB, "Learning from your labels", work, landed, self._fail, stopped=self._stopped)

    def _measure(self) -> None:
        project, guesses = self.state.project, self.guesses
        assert project is not None
        experiment, order = project.experiment, project.labelling_order()

        def landed(curve: list[Estimate]) -> None:
            self.curve = curve
            self.curve_changed.emit()

        self.state.jobs.start(
            CURVE_JOB,
            "Measuring on the random checks",
            lambda progress: estimate_curve(experiment, guesses, order, progress) if guesses else [],
            landed,
            self._fail,
        )
