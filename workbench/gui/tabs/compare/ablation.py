"""A grid of learners by the template that is left out."""

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from workbench.engine.base.progress import Progress
from workbench.engine.comparison.ablation import Cell, ablate, arranged, legend
from workbench.engine.learners import learners_for
from workbench.engine.runs.project import RunRecord
from workbench.gui.state.app_state import AppState
from workbench.gui.state.settings import chosen_scheduler
from workbench.gui.views.plot_controls import TickList
from workbench.gui.widgets.basic import Note, button
from workbench.gui.widgets.cells import Row, Value
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.wording import with_controls

JOB = "ablate"
_INVITATION = (
    "Find out what is lost without each template. Workbench trains each learner that you tick on the current "
    "features, and then again with one template left out at a time."
)
_USUAL = ("svm", "maxent", "naive-bayes")


def _value(cell: Cell | None) -> Value:
    return Value(cell.written, bold=cell.significant) if cell else Value("")


class Ablation(QWidget):
    """Trains each ticked learner without each template in turn. It goes on when the tab is hidden."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._cells: list[Cell] = []
        self._records: dict[Cell, RunRecord] = {}
        self.table = Table("Ablation")
        self.table.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        self.table.clicked.connect(self._make_run)
        self.table.activated.connect(self._make_run)
        self.caption = Note(_INVITATION)
        self.learners = TickList("Learners", "Each learner that you tick gets a column of the grid.")
        controls = (self.learners, button("Fill the grid", self.start, "primary"))
        self.setLayout(column(Card("Ablation", self.caption, grow(self.table), controls=controls)))
        state.project_changed.connect(self._start_afresh)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._forget()
        wanted = list(_USUAL)
        if recipe := self._state.recipe:
            others = ["structured-perceptron"] if recipe.learner.tags_sentences else wanted
            wanted = [recipe.learner.name, *others]
        quick = (each for each in learners_for(self._state.corpus) if not each.costly)
        self.learners.fill(((each.title, each.name) for each in quick), wanted)

    def _forget(self) -> None:
        self._state.jobs.cancel(JOB)
        self._cells, self._records = [], {}
        self.table.clear()
        self.caption.setText(_INVITATION)

    def start(self) -> None:
        if (project := self._state.project) is None:
            return
        self._forget()
        experiment, recipe, send = project.experiment, project.recipe, self._state.jobs.relay(JOB, self._add)
        recipe, scheduler = recipe.without_cost(project.corpus), chosen_scheduler()
        recipes = [recipe.with_learner(name) for name in self.learners.ticked()] or [recipe]

        def work(progress: Progress) -> str:
            split = experiment.split(recipe, progress.quiet())
            note = ""
            for cell in ablate(experiment, recipes, split, progress, scheduler):
                send(cell)
                if cell.run and not note:
                    note = f"{legend(cell.run)} Click a cell to make it a run. {cell.run.caveat}".strip()
            return note

        def say(message: object) -> None:
            problems = [
                f"{each.recipe.learner.title}: {with_controls(each.problem)}"
                for each in self._cells
                if each.problem
            ]
            self.caption.setText(" ".join([with_controls(message), *problems[:1]]))

        say(f"Training on {scheduler}…" if scheduler else "Training…")
        cancelled = "Cancelled. The cells that had finished are kept."
        self._state.jobs.start(JOB, "Ablation", work, say, say, stopped=lambda: say(cancelled))

    def _add(self, cell: Cell) -> None:
        self._cells.append(cell)
        header, placed = arranged(self._cells)
        rows: list[Row] = [(name, *map(_value, cells)) for name, cells in placed.items()]
        self.table.show_rows(header, rows, range(1, len(header)) if len(header) < 6 else (), 220)

    def _make_run(self, index: QModelIndex) -> None:
        cell = [None, *list(arranged(self._cells)[1].values())[index.row()]][index.column()]
        if cell is None:
            return
        if cell.run is None:
            self._state.complain(cell.problem)
        elif cell in self._records:
            self._state.select(self._records[cell])
        else:
            change = f"without {cell.without}" if cell.without else "all templates"
            title = f"{cell.recipe.learner.title}, {change}"
            self._records[cell] = self._state.add_run(cell.run, title)
