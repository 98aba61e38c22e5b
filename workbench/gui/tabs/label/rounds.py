"""Bootstrapping, a round at a time."""

from functools import partial

from PySide6.QtGui import QShowEvent

from workbench.engine.labelling.bootstrapping import (
    Round,
    last_round_taken_back,
    latest_round,
    next_round,
    rounds,
)
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import start_relabelling
from workbench.gui.state.labelling import LabellingState
from workbench.gui.widgets.basic import Choice, Note, button, label, tip
from workbench.gui.widgets.cells import Row, Value, accuracy_cells, count_cell
from workbench.gui.widgets.layouts import Card, row
from workbench.gui.widgets.table import Table

JOB = "measure rounds"
_GUIDE = (
    "In each round, the model labels the texts that it is surest of, and learns from them. This can make "
    "it worse"
)
_GROUPS = (
    "Choose a column if texts with the same value in it, such as the same article, usually have the same "
    "class. Where three quarters of a group's labels agree, a round gives that label to the rest."
)


class Rounds(Card):
    def __init__(self, state: AppState) -> None:
        super().__init__("Bootstrapping")
        self._state, self._labelling = state, state.part(LabellingState)
        self._rounds: list[Round] = []
        self.discourse = Choice("The column whose texts share a class").shrinkable(10)
        self.discourse.setToolTip(tip(_GROUPS))
        self.more = button("Run a round", self._run)
        self.undo = button("Undo the last round", self._take_back, "link")
        self.caption, self.table = Note(), Table("Rounds")
        self._one_sense = label()
        self.table.activated.connect(self._list)
        self.header.addWidget(self.undo)
        self.header.addWidget(self.more)
        self.body.addWidget(self.caption)
        self.body.addLayout(row(self._one_sense, self.discourse, None))
        self.body.addWidget(self.table, 1)
        for signal in (self._labelling.reset, self._labelling.model_changed):
            signal.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _show(self) -> None:
        project, visible = self._state.project, self._labelling.visible
        if project is None or not self.isVisible():
            return
        session, recipe, corpus = self._labelling.session, project.recipe, project.corpus
        experiment = session.experiment if session else project.experiment
        self.discourse.fill([("(no column)", ""), *((name, name) for name in corpus.fields)])
        answer = "sense" if corpus.has_senses else "class"
        self._one_sense.setText(f"Texts usually share a {answer} if they match in this column:")
        for widget in (self._one_sense, self.discourse):
            widget.setVisible(bool(corpus.fields))
        self.more.setEnabled(self._labelling.predictions is not None)
        self.undo.setEnabled(latest_round(corpus) > 0)
        checked = len(corpus.checks)
        self.caption.setText(
            _GUIDE
            + (". Double-click a round to see its texts." if checked else ", so check some texts at random.")
        )
        if self._labelling.predictions is None:
            self._state.jobs.cancel(JOB)
            self._fill([])
        else:
            self._state.jobs.start(
                JOB, "Measuring the rounds", partial(rounds, experiment, recipe, visible), self._fill
            )

    def _fill(self, found: list[Round]) -> None:
        def line(each: Round) -> Row:
            measured = each.estimate and each.estimate.evaluation
            scores = accuracy_cells(measured) if measured else (Value("–", 0),) * 2
            return str(each.number or "start"), count_cell(len(each.rows)), *scores

        self._rounds = found
        header = ("round", "texts", "accuracy on random checks", "95% interval")
        self.table.show_rows(header, list(map(line, found)), widest=200)
        self.table.scrollToBottom()

    def _run(self) -> None:
        if (project := self._state.project) and (session := self._labelling.session):
            experiment, recipe = session.experiment, project.recipe
            visible, field = self._labelling.visible, self.discourse.currentData()
            start_relabelling(
                self._state,
                project.corpus,
                f"round {latest_round(project.corpus) + 1} of bootstrapping",
                lambda progress: next_round(experiment, recipe, visible, field, progress),
                self.caption.say,
            )

    def _take_back(self) -> None:
        if (corpus := self._state.corpus) is not None and (number := latest_round(corpus)):
            self._state.relabel(last_round_taken_back(corpus), f"take back round {number}")

    def _list(self) -> None:
        if (line := self.table.current) is not None:
            title = f"labelled in round {line}" if line else "labelled before the first round"
            self._state.show_documents(self._rounds[line].rows, title, self._state.corpus)
