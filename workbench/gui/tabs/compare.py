"""The Compare tab: two runs, all the learners, or a search for the best model."""

from PySide6.QtWidgets import QTabWidget

from workbench.gui.state import AppState
from workbench.gui.trust.league import League
from workbench.gui.trust.tuner import Tuner
from workbench.gui.trust.two_runs import TwoRuns


class CompareTab(QTabWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.two_runs = TwoRuns(state)
        self.league = League(state)
        self.tuner = Tuner(state, self.two_runs.set_reference)
        for page, title in (
            (self.two_runs, "Two runs"),
            (self.league, "All learners"),
            (self.tuner, "Tuning"),
        ):
            self.addTab(page, title)

    def train_all(self) -> None:
        self.setCurrentWidget(self.league)
        self.league.start()

    def tune(self) -> None:
        self.setCurrentWidget(self.tuner)
        self.tuner.start()
