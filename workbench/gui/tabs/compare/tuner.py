"""Finding the best model: the search as it goes, and its result as an ordinary run."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QSpinBox, QWidget

from workbench.engine.base.progress import Progress
from workbench.engine.comparison.two_runs import by_fit, compare
from workbench.engine.model.metrics import Metric
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.project import RunRecord
from workbench.engine.runs.run import Run, run_recipe
from workbench.engine.tuning.search import Attempt, SearchState
from workbench.engine.tuning.tune import DEFAULT_BUDGET
from workbench.engine.workflows.tune import Tuning, tune_recipe
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import chosen_scheduler
from workbench.gui.widgets.basic import button, having, label, set_text_or_hide
from workbench.gui.widgets.cells import Row, Value, count_cell
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table

JOB = "tune"
_INVITATION = (
    "Workbench starts from the current recipe, and tries other templates, weightings, learners and "
    "regularisation. It compares them by cross-validation within the training set. It then scores the "
    "best recipe on documents that the search never saw."
)


def _row(attempt: Attempt, metric: Metric) -> Row:
    outcome = attempt.problem or ("best so far" if attempt.led else "no better")
    gain = Value(metric.written_gain(attempt.gain) if attempt.documents else "–", attempt.gain)
    return Value(attempt.change, bold=attempt.led), outcome, gain, count_cell(attempt.documents)


@dataclass(eq=False)
class _TuningJob:
    # The recipe in the window when it began.
    recipe: Recipe
    latest: Tuning | None = None


class Tuner(QWidget):
    """The search goes on out of view. `finished` is given the run to compare its result with."""

    def __init__(self, state: AppState, finished: Callable[[RunRecord], object]) -> None:
        super().__init__()
        self._state, self._finished = state, finished
        self.budget = having(QSpinBox(minimum=1, maximum=86_400, suffix=" s"), objectName="budget")
        self.budget.setAccessibleName("Time limit in seconds")
        self.budget.setValue(int(DEFAULT_BUDGET))
        self.go = button("Find the best model", self._start_or_stop, "primary")
        self.best, self.caption = label(role="heading", wrap=True), label(wrap=True)
        self.table = Table("Recipes tried")
        controls = (label("Time limit", "muted"), self.budget, self.go)
        self.setLayout(column(Card("Tuning", self.best, self.caption, grow(self.table), controls=controls)))
        state.project_changed.connect(self._forget)
        state.jobs.changed.connect(self._name_button)
        self._forget()

    def _forget(self) -> None:
        self._state.jobs.cancel(JOB)
        self._search: _TuningJob | None = None
        self.table.clear()
        self.best.hide()
        self.caption.setText(_INVITATION)

    def _name_button(self) -> None:
        self.go.setText("Stop and keep the best" if self._search else "Find the best model")
        self.go.setEnabled(self._search is not None or not self._state.jobs.running(JOB))

    def _start_or_stop(self) -> None:
        if self._search:
            self._conclude(None)
        else:
            self.start()

    def start(self) -> None:
        if (project := self._state.project) is None:
            return
        self._forget()
        experiment, recipe, jobs = project.experiment, project.recipe, self._state.jobs
        budget, scheduler, send = self.budget.value(), chosen_scheduler(), jobs.relay(JOB, self._show)

        def work(progress: Progress) -> Tuning:
            return tune_recipe(experiment, recipe, budget, progress, scheduler=scheduler, watch=send)

        self._search = _TuningJob(recipe)
        self.caption.setText(f"Searching for up to {budget:,} seconds, on {scheduler or 'this computer'}…")
        jobs.start(JOB, "Searching", work, self._conclude, self._fail, stopped=lambda: self._conclude(None))

    def _fail(self, error: object) -> None:
        self._search = None
        self.caption.setText(str(error))
        self._state.complain(error)

    def _show(self, latest: Tuning) -> None:
        assert self._search is not None
        self._search.latest, search_state = latest, latest.state
        set_text_or_hide(self.best, f"Best so far: {search_state.describe()}")
        header = ("change to the best recipe, latest first", "outcome", "gain", "documents")
        self.table.show_rows(
            header,
            [_row(attempt, search_state.metric) for attempt in reversed(search_state.attempts)],
            (0, 1),
        )

    def _conclude(self, result: Tuning | None) -> None:
        """With no result the search was stopped, and its best recipe so far is used."""
        if result:
            self._show(result)
        job, self._search = self._search, None
        self._state.jobs.cancel(JOB)
        self._name_button()
        if job is None or job.latest is None or self._state.project is None:
            self.caption.setText("Stopped before any other recipe was scored.")
            return
        tuning = job.latest
        plan, search_state = tuning.plan, tuning.state
        known = next(
            (
                each
                for each in reversed(self._state.project.records)
                if each.run.recipe == plan.start
                and each.run.corpus is plan.experiment.corpus
                and not each.run.split.scores_test
            ),
            None,
        )

        def work(progress: Progress) -> tuple[Run, Run | None]:
            run = tuning.best_run(progress)
            wanted = known is None and search_state.best != plan.start
            return run, run_recipe(plan.experiment, plan.start, progress) if wanted else None

        def landed(runs: tuple[Run, Run | None]) -> None:
            start = runs[1] and self._state.add_run(runs[1], "before tuning", select=False)
            self._adopt(runs[0], start or known, search_state, job.recipe)

        self.caption.setText("Training the best recipe…")
        stopped = "Cancelled before the best recipe was trained."
        self._state.jobs.start(
            JOB,
            "Training the best recipe",
            work,
            landed,
            self._fail,
            stopped=lambda: self.caption.setText(stopped),
        )

    def _adopt(
        self, run: Run, start: RunRecord | None, search_state: SearchState, began_with: Recipe
    ) -> None:
        changes = "; ".join(search_state.best.changes_from(search_state.start))
        unchanged = "no change was better" if search_state.attempts else "no change was tried"
        record = self._state.add_run(run, f"tuned: {changes or unchanged}")
        # A recipe that the user has changed meanwhile is left as it is.
        if self._state.recipe == began_with:
            self._state.restore(record)
        self.best.setText(f"Best: {search_state.describe()}")
        score = run.caveat
        if run.measured and not run.estimate:
            score = (
                f"Run {record.number} scores {run.measured.main.written} ({run.metric.title}) on "
                f"{run.evaluated:,} documents that the search never saw. {run.caveat}"
            ).strip()
        if start and changes:
            self._finished(start)
            verdict = compare(run, start.run).verdict(f"Run {record.number}", f"run {start.number}")
            verdict = "On the selected texts only: " * by_fit(run, start.run) + verdict
        else:
            verdict = search_state.why_unchanged
        self.caption.setText(f"{score} {verdict}")
