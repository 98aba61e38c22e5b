"""Every learner on the present features, in one table."""

import math

from PySide6.QtWidgets import QWidget

from workbench.engine.base.number_format import byte_size, fixed
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.all_learners import Entry, train_all
from workbench.engine.corpus.splitting.splits import FIT_TO_CHOSEN
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.runs.project import RunRecord
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Note, button, set_text_or_hide
from workbench.gui.widgets.cells import Row, Value, score_cells
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.wording import with_controls

JOB = "train-all"
_INVITATION = (
    "Train every learner on the current features and split, and compare their scores, times and sizes."
)


def _scored(entry: Entry) -> Evaluation | None:
    return (entry.run.measured or entry.run.evaluation) if entry.run else None


def _rank(entry: Entry) -> float:
    return -found.main.gain_over_baseline if (found := _scored(entry)) else math.inf


def _row(entry: Entry) -> Row:
    run, title = entry.run, entry.recipe.learner.title
    if run is None:
        return f"{title} (not trained)", *[Value("–", -1)] * 5
    scores = [Value("–", -1)] * 3
    if found := _scored(entry):
        second = found.score(found.metrics[1])
        scores = [*score_cells(found.main), Value(second.written, second.value)]
    return title, *scores, Value(fixed(run.seconds, 2), run.seconds), Value(byte_size(entry.size), entry.size)


class AllLearners(QWidget):
    """Trains every learner, and adds a run for each. It goes on when the tab is hidden."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._entries: list[tuple[Entry, RunRecord | None]] = []
        self.table = Table("All learners", sortable=True)
        self.table.chosen.connect(self._select)
        self.caption = Note(_INVITATION)
        self.reasons = Note()
        self.reasons.hide()
        self.use = button(
            "Use this learner", self._use, "link", "Switch to the learner and options of the selected row."
        )
        self.use.setEnabled(False)
        controls = (self.use, button("Train all learners", self.start, "primary"))
        self.setLayout(
            column(Card("All learners", self.caption, grow(self.table), self.reasons, controls=controls))
        )
        state.project_changed.connect(self._forget)

    def _forget(self) -> None:
        self._state.jobs.cancel(JOB)
        self._entries = []
        self.table.clear()
        self.reasons.hide()
        self.use.setEnabled(False)
        self.caption.setText(_INVITATION)

    def start(self) -> None:
        if (project := self._state.project) is None:
            return
        self._forget()
        experiment, recipe, send = project.experiment, project.recipe, self._state.jobs.relay(JOB, self._add)

        earlier = [each.run for each in project.records]

        def work(progress: Progress) -> None:
            for entry in train_all(experiment, recipe, progress, earlier):
                send(entry)

        say = self.caption.say
        ending = (
            f"The learners were trained on {', '.join(recipe.template_names)}. The best is first, and each "
            "row is a run. A small gap may be luck, so test it under Two runs. The seconds do not include "
            "making the features. Size is the memory that the learned weights take."
        )
        say("Training…")
        cancelled = "Cancelled. The learners that had finished are kept."
        self._state.jobs.start(
            JOB, "Training all learners", work, lambda _: say(ending), say, stopped=lambda: say(cancelled)
        )

    def _add(self, entry: Entry) -> None:
        title = entry.recipe.learner.title
        records = self._state.project.records if self._state.project else []
        record = next((each for each in records if each.run is entry.run), None)
        if entry.run and not record:
            record = self._state.add_run(entry.run, title, select=False)
        self._entries.append((entry, record))
        self._entries.sort(key=lambda each: _rank(each[0]))
        best, names = self._entries[0][0], ["score", ""]
        if best.run and (found := _scored(best)):
            names = [best.run.score_name if best.run.measured else FIT_TO_CHOSEN, found.metrics[1].title]
        header = ("learner", names[0], "95% interval", names[1], "seconds", "size")
        self.table.show_rows(header, [_row(entry) for entry, _ in self._entries])
        untrained = (each for each, _ in self._entries if each.problem)
        reasons = (f"{each.recipe.learner.title}: {with_controls(each.problem)}" for each in untrained)
        set_text_or_hide(self.reasons, "\n".join(reasons))

    def _select(self, number: int) -> None:
        record = self._entries[number][1]
        self.use.setEnabled(record is not None)
        if record:
            self._state.select(record)

    def _use(self) -> None:
        if (number := self.table.current) is not None and (record := self._entries[number][1]):
            self._state.restore(record)
