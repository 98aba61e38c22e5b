"""The Errors tab: a view of the held-out mistakes on the left, and the documents behind it on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from workbench.engine.corpus.entities import marks_entities
from workbench.engine.model.schemes import scheme_for
from workbench.engine.runs.facets import facets_of
from workbench.engine.runs.held_out import scored
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.errors.entities import EntitiesView
from workbench.gui.tabs.errors.suspects import SuspectsView
from workbench.gui.tabs.errors.threshold import ThresholdView
from workbench.gui.tabs.errors.views import (
    ClassesView,
    ConfusionView,
    CurvesView,
    ErrorView,
    FieldsView,
    PairsView,
    TogetherView,
)
from workbench.gui.views.evidence_pane import EvidencePane
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import ElidedLabel, tab_bar
from workbench.gui.widgets.layouts import column, grow, row, splitter

VIEWS: dict[str, type[ErrorView]] = {
    "Entities": EntitiesView,
    "Confusion": ConfusionView,
    "Pairs": PairsView,
    "Classes": ClassesView,
    "Together": TogetherView,
    "Fields": FieldsView,
    "Curves": CurvesView,
    "Threshold": ThresholdView,
    "Suspects": SuspectsView,
}
_QUESTIONS = {
    "Entities": "Which kinds of error does the model make when it finds names?",
    "Confusion": "How often is each class mistaken for each other class?",
    "Pairs": "Which two classes are confused most often?",
    "Classes": "How well does the model do on each class?",
    "Together": "If a text has two labels, does the model find both?",
    "Fields": "Is the model weaker on some group of texts, such as the short ones?",
    "Curves": "How many false alarms does it cost to find more of a class? Are the probabilities right?",
    "Threshold": "How can I make one kind of error rarer?",
    "Suspects": "Which labels in my corpus may be wrong?",
}
# With more classes than this, the tab opens on the list of pairs.
MOST_FOR_MATRIX = 8


def _headline(run: Run, task: str) -> str:
    main = scored(run, task).main
    if not run.measured:
        return "Errors on selected texts. No random checks yet"
    # A target word has only some of the checks.
    name = main.metric.title if task and run.estimate else run.score_name
    return f"{f'{task}: ' if task else ''}{main.written} {name} (95% interval {main.written_interval})"


class ErrorsTab(RunView):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.pane = EvidencePane(state)
        self.headline = ElidedLabel(role="heading")
        self._views: dict[str, ErrorView] = {}
        self._stack = QStackedWidget()
        self.bar = tab_bar("Views of the errors", VIEWS, lambda _: self._switch())
        for at, title in enumerate(VIEWS):
            self.bar.setTabToolTip(at, _QUESTIONS[title])
        both = splitter({self._stack: 1000, self.pane: 1000})
        self.headline.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(column(row(self.bar, grow(self.headline)), grow(both), spacing=4))
        state.project_changed.connect(self._open_on_best_view)
        state.status_changed.connect(self._mark_stale)
        self._open_on_best_view()

    def show_view(self, title: str) -> ErrorView:
        self.bar.setCurrentIndex(list(VIEWS).index(title))
        self._switch()
        return self._views[title]

    def _switch(self) -> None:
        title = list(VIEWS)[self.bar.currentIndex()]
        if title not in self._views:
            self._views[title] = VIEWS[title](self.state, self.pane)
            self._stack.addWidget(self._views[title])
        self._stack.setCurrentWidget(self._views[title])
        self.pane.clear()
        self._views[title].invalidate()
        self._mark_stale()

    def _open_on_best_view(self) -> None:
        corpus = self.state.corpus
        many = corpus is not None and len(corpus.classes) > MOST_FOR_MATRIX and not corpus.tasks
        if self._has_entities():
            self.show_view("Entities")
        elif corpus and scheme_for(corpus).facets(corpus.classes):
            self.show_view("Classes")
        else:
            self.show_view("Pairs" if many else "Confusion")

    def _has_entities(self) -> bool:
        corpus = self.state.corpus
        return corpus is not None and corpus.has_sequences and marks_entities(corpus.classes)

    def _mark_stale(self) -> None:
        self.headline.setEnabled(not self.state.dimmed)
        for view in self._views.values():
            if isinstance(view, ConfusionView | CurvesView):
                view.card.set_stale(self.state.dimmed)

    def refresh(self) -> None:
        run, task = self.state.run, self.state.task
        two = run is not None and len(run.corpus.classes) == 2
        several = bool(run and facets_of(run))
        two = two and not (run and run.learner.tags_sentences)
        shown = {"Threshold": two or several, "Together": several, "Pairs": not several}
        for title, wanted in (shown | {"Entities": self._has_entities()}).items():
            # Qt forgets to lay the tabs out again if its last call here changed nothing.
            if self.bar.isTabVisible(at := list(VIEWS).index(title)) != wanted:
                self.bar.setTabVisible(at, wanted)
                self.bar.updateGeometry()
        self.headline.clear()
        if run:
            self.compute("Scoring", lambda _: _headline(run, task), self.headline.setText)

    def show_problem(self, message: str) -> None:
        """The view below says why."""
        self.headline.clear()
