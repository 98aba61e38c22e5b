"""The Playground tab: points in a plane, and the real learners at work on them."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QWidget

from workbench.gui.playground.canvas import Canvas
from workbench.gui.playground.controls import LearnerCard, PointsCard
from workbench.gui.playground.detail import Detail
from workbench.gui.playground.state import PlaygroundState
from workbench.gui.playground.transport import Transport
from workbench.gui.state import AppState
from workbench.gui.widgets import column, row

_CONTROLS_CHARACTERS = 40


class PlaygroundTab(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.playground = playground = PlaygroundState(state, self)
        self.points = PointsCard(playground)
        self.learners = [LearnerCard(playground, side) for side in (0, 1)]
        self.compare = QCheckBox("Compare with a second learner")
        self.compare.clicked.connect(lambda: playground.set_comparing(self.compare.isChecked()))
        self.canvases = [Canvas(playground, side) for side in (0, 1)]
        self.details = [Detail(playground, place) for place in (0, 1)]
        self.transport = Transport(playground)
        self._lay_out()
        playground.choices_changed.connect(self._arrange)
        for signal in (state.corpus_changed, state.recipe_changed, state.run_changed):
            signal.connect(self._follow_corpus)
        self._arrange()

    def _lay_out(self) -> None:
        controls = QWidget()
        controls.setLayout(column(self.points, self.learners[0], self.compare, self.learners[1], None))
        scroll = QScrollArea()
        scroll.setWidget(controls)
        scroll.setWidgetResizable(True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFixedWidth(_CONTROLS_CHARACTERS * self.fontMetrics().horizontalAdvance("x"))
        planes = row(*self.canvases, spacing=6)
        middle = column(planes, self.transport)
        middle.setStretch(0, 1)
        self._beside = QWidget()
        self._beside.setLayout(beside := column(*self.details))
        self.setLayout(whole := row(scroll, middle, self._beside, spacing=6))
        for layout in (planes, beside):
            layout.setStretch(0, 1)
            layout.setStretch(1, 1)
        whole.setStretch(1, 64)
        whole.setStretch(2, 36)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _arrange(self) -> None:
        comparing = self.playground.comparing
        self.compare.setChecked(comparing)
        self.learners[1].setVisible(comparing)
        self.canvases[1].setVisible(comparing)
        self._beside.setHidden(comparing)

    def _follow_corpus(self) -> None:
        if self.isVisible():
            self.playground.follow_corpus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.playground.follow_corpus()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.playground.pause()

    def event(self, event: QEvent) -> bool:
        """Here Undo is of the points, and not of the corpus."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo):
            if event.type() == QEvent.Type.KeyPress:
                self.playground.undo()
            event.accept()
            return True
        return super().event(event)
