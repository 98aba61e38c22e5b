"""The left column: corpus, features, model, and the Train button."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.engine.teaching.lessons import LessonStep
from workbench.gui.panels.corpus import CorpusPanel
from workbench.gui.panels.features import FeaturesPanel
from workbench.gui.panels.learner import LearnerPanel
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import having
from workbench.gui.widgets.layouts import ScrollPage, boxed, column, grow
from workbench.gui.widgets.text_size import follow_font, scaled

_WIDTH = 312


class RecipePanel(QWidget):
    def __init__(self, state: AppState, commands: Actions) -> None:
        super().__init__()
        self._state = state
        self._wanted: list[str] = []
        self._features = FeaturesPanel(state, commands)
        follow_font(self, self._fit)
        self._learner = LearnerPanel(state)
        scroll = ScrollPage()
        scroll.setWidget(boxed(column(CorpusPanel(state, commands), self._features, None)))
        self._features.reveal_wanted.connect(scroll.ensureWidgetVisible)
        state.project_changed.connect(lambda: scroll.verticalScrollBar().setValue(0))
        self._live = having(QCheckBox("Retrain on every change"), objectName="live")
        self._live.toggled.connect(lambda live: state.set_live(live) if live != state.live else None)
        train = commands.button("train", f"Train    {commands['train'].shortcut().toString()}", "primary")
        # The model stays in view however long the list of templates is.
        self.setLayout(column(grow(scroll), self._learner, self._live, train))
        state.status_changed.connect(self._show_state)
        self._show_state()

    def _fit(self) -> None:
        self.setMinimumWidth(scaled(_WIDTH))
        self._features.reveal(self._wanted)

    def point_at(self, step: LessonStep | None) -> None:
        """Keep in view the templates that a lesson's step says to tick."""
        self._wanted = step.templates if step else []
        self._features.reveal(self._wanted)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._features.reveal(self._wanted)

    def _show_state(self) -> None:
        self._live.setChecked(self._state.live)
        for panel in (self._features, self._learner):
            panel.setEnabled(self._state.project is not None)
