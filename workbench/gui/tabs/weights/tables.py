"""The Weights tab's table of every feature, and its list of rules."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import compact, fixed, percent
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.weight_tables import WeightTable, matching_columns, weight_table
from workbench.engine.learners.rules.rule_model import DecisionRule, RuleModel
from workbench.engine.learners.weights_by_class import SparseColumn
from workbench.engine.projection.plane import task_model
from workbench.engine.projection.representation import neighbours
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import Note
from workbench.gui.widgets.cells import RIGHT, Column, signed_cell
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.choices import Choices

MOST_RULES = 2000
_NAMES_AT_ONCE = 64


class _FeatureTable(RunView):
    # The feature of the row that was chosen.
    chosen = Signal(str)

    def __init__(self, state: AppState, title: str, choices: Callable[[], Choices]) -> None:
        super().__init__(state)
        self._choices = choices
        self._feature: Callable[[int], str] = str
        self.view = Table(title)
        self.view.clicked.connect(self._choose)
        self.view.activated.connect(self._choose)
        self.note = Note()
        self.setLayout(column(Card(title, grow(self.view), self.note)))
        state.run_changed.connect(partial(self.view.setEnabled, False))

    def show_run(self, run: Run) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if run := self.state.run:
            self.show_run(run)
        else:
            self.show_problem("This is filled once a model is trained.")

    def show_problem(self, message: str) -> None:
        self._show((), 0, str, message)

    def _show(self, columns: Sequence[Column], count: int, feature: Callable[[int], str], note: str) -> None:
        self._feature = feature
        self.view.show_columns(columns, count)
        self.view.setEnabled(True)
        self.note.setText(note)

    def _choose(self, index: QModelIndex) -> None:
        if feature := self._feature(index.row()):
            self.chosen.emit(feature)


def _figure(name: str, values: Array | SparseColumn, order: Array, row: int) -> str:
    value = values[order[row]].item()
    # Probabilities are tiny, so they keep their figures; weights line up on the decimal point.
    if isinstance(value, int) or name.startswith("q("):
        return compact(value)
    return fixed(value, 4)


def _table(run: Run, choices: Choices, progress: Progress) -> WeightTable:
    model = task_model(run, choices.word, progress)
    columns = matching_columns(model.space, choices.template, choices.search)
    return weight_table(model, columns, "".join(choices.classes), run, choices.word, progress)


class WeightsTable(_FeatureTable):
    def __init__(self, state: AppState, choices: Callable[[], Choices]) -> None:
        super().__init__(state, "Every feature", choices)
        self._weights: WeightTable | None = None
        self.view.horizontalHeader().sectionClicked.connect(self._sort)
        # The column's name, and whether it runs from the largest down.
        self._order = ("", True)

    def show_run(self, run: Run) -> None:
        self._arrange(partial(_table, run, self._choices()))

    def show_problem(self, message: str) -> None:
        self._weights = None
        super().show_problem(message)

    def _sort(self, column_index: int) -> None:
        if table := self._weights:
            again = table.sorted_on == column_index
            self._order = (table.header[column_index], not self._order[1] if again else column_index > 0)
            self._arrange(lambda _: table, column_index)

    def _arrange(self, make: Callable[[Progress], WeightTable], column_index: int | None = None) -> None:
        name, descending = self._order

        def work(progress: Progress) -> WeightTable:
            table = make(progress)
            usual = table.header.index(name) if name in table.header else 2
            return table.sorted_by(usual if column_index is None else column_index, descending, progress)

        self.compute("Sorting the features", work, self._show_table)

    def _show_table(self, table: WeightTable) -> None:
        note = (
            f"{len(table.order):,} of {table.space.size:,} features are listed. The counts are of training "
            "documents."
        )
        if not self._choices().classes:
            note += " Choose one class to see more of its figures."
        elif "expected" in table.header:
            note += " At MaxEnt's optimum, the difference equals the last column."
            if self.state.run and len(self.state.run.corpus.classes) == 2:
                note += " Two classes share one weight, w: this class has w/2, and the other has −w/2."

        @lru_cache(8)
        def names(block: int) -> list[str]:
            return table.space.names(table.order[block * _NAMES_AT_ONCE :][:_NAMES_AT_ONCE])

        def feature(row: int) -> str:
            return names(row // _NAMES_AT_ONCE)[row % _NAMES_AT_ONCE]

        columns = [Column("feature", feature, 170 if "expected" in table.header else 220)]
        for name, values in table.numbers:
            width = min(max(7 * len(name) + 20, 80), 220)
            columns.append(Column(name, partial(_figure, name, values, table.order), width, align=RIGHT))
        across, self._weights = self.view.horizontalScrollBar().value(), table
        self.view.mark_sorted((table.sorted_on, self._order[1]))
        self._show(columns, len(table.order), feature, note)
        self.view.scrollToTop()
        self.view.horizontalScrollBar().setValue(across)


def _rules(run: Run, choices: Choices, progress: Progress) -> tuple[list[tuple[int, DecisionRule, str]], int]:
    model = task_model(run, choices.word, progress)
    if not isinstance(model.parameters, RuleModel):
        raise WorkbenchError("This model has no rules. Choose the decision tree or the decision list.")
    wanted = np.zeros(model.space.size, bool)
    wanted[matching_columns(model.space, choices.template, choices.search)] = True
    rules = [
        (index, rule, "".join(model.space.names(rule.features[-1:])))
        for index, rule in enumerate(model.parameters.rules(model.space.names, model.classes, MOST_RULES), 1)
        if rule.label in (choices.classes or model.classes)
        and (wanted[list(rule.features)].any() or not (choices.template or choices.search))
    ]
    return rules, model.parameters.rule_count


class RulesTable(_FeatureTable):
    def __init__(self, state: AppState, choices: Callable[[], Choices]) -> None:
        super().__init__(state, "Rules", choices)
        # A deep rule's last conditions are its own; it shares its first with many others.
        self.view.setTextElideMode(Qt.TextElideMode.ElideLeft)

    def show_run(self, run: Run) -> None:
        self.compute("Reading the rules", partial(_rules, run, self._choices()), self._show_rules)

    def _show_rules(self, found: tuple[list[tuple[int, DecisionRule, str]], int]) -> None:
        rules, total = found
        note = f"{len(rules):,} of {total:,} rules are listed in order. The counts are of training documents."

        def conditions(row: int) -> str:
            return " and ".join(rules[row][1].conditions) or "no other rule applies"

        columns = [
            Column("if", conditions, stretch=True),
            Column("then", lambda row: rules[row][1].label, 190),
            Column("right", lambda row: percent(rules[row][1].probability, 0), 60, align=RIGHT),
            Column("documents", lambda row: f"{rules[row][1].documents:,}", 90, align=RIGHT),
            Column("rule", lambda row: str(rules[row][0]), 50, align=RIGHT),
        ]
        self._show(columns, len(rules), lambda row: rules[row][2], note)


class NeighboursTable(_FeatureTable):
    def __init__(self, state: AppState, choices: Callable[[], Choices]) -> None:
        super().__init__(state, "A word's nearest neighbours", choices)

    def show_run(self, run: Run) -> None:
        task, word = self.state.task, self._choices().search.strip()
        self.compute(
            "Finding neighbours",
            lambda progress: neighbours(run, task_model(run, task, progress), word, 20),
            lambda found: self._list(*found),
        )

    def _list(self, word: str, lists: list[list[tuple[str, float]]]) -> None:
        columns = []
        for title, near in zip(("before training", "after training"), lists, strict=True):
            words, cosines = [name for name, _ in near], [signed_cell(cosine, 2) for _, cosine in near]
            columns += [Column(title, words.__getitem__, stretch=True), Column("cosine", cosines.__getitem__)]
        note = (
            f"These are the neighbours of “{word}”. To see another word's, search for it. The vectors "
            "start at random. Training brings together words that affect the label in the same way, "
            "whatever they mean."
        )
        self._show(columns, len(words), lambda row: f"word:{words[row]}", note)
