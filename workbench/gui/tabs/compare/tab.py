"""The Compare tab: two runs, all the learners, an ablation, or a search for the best model."""

from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.compare.ablation import Ablation
from workbench.gui.tabs.compare.all_learners import AllLearners
from workbench.gui.tabs.compare.tuner import Tuner
from workbench.gui.tabs.compare.two_runs import TwoRuns
from workbench.gui.widgets.basic import tab_bar
from workbench.gui.widgets.layouts import column, row

# Each page's attribute, with its title.
_PAGES = {"two_runs": "Two runs", "all_learners": "All learners", "ablation": "Ablation", "tuner": "Tuning"}
_QUESTIONS = {
    "two_runs": "Is one run really better than another, or was it lucky?",
    "all_learners": "Which learner is best with these features?",
    "ablation": "How much is lost if one template is left out?",
    "tuner": "Can a search find a better recipe?",
}


class CompareTab(QWidget):
    """A page is made when it is first wanted."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._stack = QStackedWidget()
        self.bar = tab_bar("Ways to compare", _PAGES.values(), self._switch)
        for at, page in enumerate(_PAGES):
            self.bar.setTabToolTip(at, _QUESTIONS[page])
        self.setLayout(column(row(self.bar, None), self._stack, spacing=4))
        self.two_runs = TwoRuns(state)
        self._switch(0)

    @cached_property
    def all_learners(self) -> AllLearners:
        return AllLearners(self._state)

    @cached_property
    def ablation(self) -> Ablation:
        return Ablation(self._state)

    @cached_property
    def tuner(self) -> Tuner:
        return Tuner(self._state, self.two_runs.set_reference)

    def _switch(self, index: int) -> None:
        page = getattr(self, list(_PAGES)[index])
        if self._stack.indexOf(page) < 0:
            self._stack.addWidget(page)
        self._stack.setCurrentWidget(page)

    def start(self, name: str) -> None:
        """Show one of the pages that train, such as "ablation", and set it to work."""
        self.bar.setCurrentIndex(list(_PAGES).index(name))
        getattr(self, name).start()
