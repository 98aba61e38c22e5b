"""The Weights tab's table of every feature, and its list of rules."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView

from workbench.engine.analysis.plane import task_model
from workbench.engine.analysis.weight_tables import WeightTable, matching_columns, weight_table
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.learners.rules import Rule, RuleModel
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.weights.table_models import Listing, RuleListing, WeightListing
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import Card, column, label, table_view
from workbench.plots.canvas.choices import Choices

MOST_RULES = 2000


class _ListingView(RunView):
    # The feature of the row that was chosen.
    chosen = Signal(str)

    def __init__(self, state: AppState, title: str, choices: Callable[[], Choices]) -> None:
        super().__init__(state)
        self._choices = choices
        self.listing: Listing | None = None
        self.view = table_view(title)
        self.view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.view.clicked.connect(self._choose)
        self.view.activated.connect(self._choose)
        self.note = label("", "muted", wrap=True)
        card = Card(title)
        card.body.addWidget(self.view, 1)
        card.body.addWidget(self.note)
        self.setLayout(column(card))
        state.run_changed.connect(partial(self.view.setEnabled, False))

    def show_problem(self, message: str) -> None:
        self._show(None, message)

    def _show(self, listing: Listing | None, note: str) -> None:
        selection = self.view.selectionModel()
        self.view.setModel(listing)
        self.view.setEnabled(True)
        self.listing = listing
        if selection and selection is not self.view.selectionModel():
            selection.deleteLater()
        self.note.setText(note)

    def _choose(self, index: QModelIndex) -> None:
        if self.listing and (feature := self.listing.feature(index.row())):
            self.chosen.emit(feature)


def _table(run: Run, choices: Choices, progress: Progress) -> WeightTable:
    model = task_model(run, choices.word, progress)
    columns = matching_columns(model.space, choices.template, choices.search)
    return weight_table(model, columns, "".join(choices.classes), run, choices.word, progress)


class WeightsTable(_ListingView):
    def __init__(self, state: AppState, choices: Callable[[], Choices]) -> None:
        super().__init__(state, "Every feature", choices)
        header = self.view.horizontalHeader()
        header.setSectionsClickable(True)
        header.sectionClicked.connect(self._sort)
        # The column's name, and whether it runs from the largest down.
        self._order = ("", True)

    def refresh(self) -> None:
        if run := self.state.run:
            self._arrange(partial(_table, run, self._choices()))
        else:
            self.show_problem("This is filled once a model is trained.")

    def _sort(self, place: int) -> None:
        if isinstance(listing := self.listing, WeightListing):
            again = listing.table.sorted_on == place
            self._order = (listing.table.header[place], not self._order[1] if again else place > 0)
            self._arrange(lambda _: listing.table, place)

    def _arrange(self, make: Callable[[Progress], WeightTable], place: int | None = None) -> None:
        name, descending = self._order

        def work(progress: Progress) -> WeightTable:
            table = make(progress)
            usual = table.header.index(name) if name in table.header else 2
            return table.sorted_by(usual if place is None else place, descending, progress)

        self.compute("Sorting the features", work, self._show_table)

    def _show_table(self, table: WeightTable) -> None:
        note = f"{len(table.order):,} of {table.space.size:,} features, with counts of training documents."
        if not self._choices().classes:
            note += " Choose one class to see more of its figures."
        elif "expected" in table.header:
            note += " At MaxEnt's optimum, the difference equals the last column."
            if self.state.run and len(self.state.run.corpus.classes) == 2:
                note += " Each of two classes shows half of w."
        across, header = self.view.horizontalScrollBar().value(), self.view.horizontalHeader()
        self._show(WeightListing(table, descending=self._order[1]), note)
        header.resizeSection(0, 220)
        for place, name in enumerate(table.header[1:], 1):
            header.resizeSection(place, min(max(self.fontMetrics().horizontalAdvance(name) + 28, 80), 220))
        self.view.scrollToTop()
        self.view.horizontalScrollBar().setValue(across)


def _rules(run: Run, choices: Choices, progress: Progress) -> tuple[list[tuple[int, Rule, str]], int]:
    model = task_model(run, choices.word, progress)
    if not isinstance(model.parameters, RuleModel):
        raise WorkbenchError("This model has no rules. Choose the decision tree or the decision list.")
    wanted = np.zeros(model.space.size, bool)
    wanted[matching_columns(model.space, choices.template, choices.search)] = True
    rules = [
        (place, rule, "".join(model.space.names(rule.features[-1:])))
        for place, rule in enumerate(model.parameters.rules(model.space.names, model.classes, MOST_RULES), 1)
        if rule.label in (choices.classes or model.classes)
        and (wanted[list(rule.features)].any() or not (choices.template or choices.search))
    ]
    return rules, model.parameters.rule_count


class RulesTable(_ListingView):
    def __init__(self, state: AppState, choices: Callable[[], Choices]) -> None:
        super().__init__(state, "Rules", choices)
        # A deep rule's last conditions are its own; it shares its first with many others.
        self.view.setTextElideMode(Qt.TextElideMode.ElideLeft)

    def refresh(self) -> None:
        if run := self.state.run:
            self.compute("Reading the rules", partial(_rules, run, self._choices()), self._show_rules)
        else:
            self.show_problem("This is filled once a model is trained.")

    def _show_rules(self, found: tuple[list[tuple[int, Rule, str]], int]) -> None:
        rules, total = found
        note = f"{len(rules):,} of {total:,} rules in order, with counts of training documents."
        self._show(RuleListing(rules), note)
        self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, width in enumerate((190, 60, 90, 50), 1):
            self.view.setColumnWidth(place, width)
