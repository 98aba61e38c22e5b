"""The Playground tab: points in a plane, and the real learners at work on them."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QCheckBox, QStackedLayout, QWidget

from workbench.engine.teaching.lessons import CurveLesson, Lesson, PointLesson
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.playground.canvas import Canvas
from workbench.gui.tabs.playground.controls import LearnerCard, PointsCard
from workbench.gui.tabs.playground.detail import Detail
from workbench.gui.tabs.playground.regression import RegressionPage
from workbench.gui.tabs.playground.state import PlaygroundState
from workbench.gui.tabs.playground.transport import Transport
from workbench.gui.widgets.basic import button
from workbench.gui.widgets.layouts import ScrollPage, boxed, column, grow, row
from workbench.gui.widgets.text_size import follow_font
from workbench.plots.playground.views import VIEWS

_CONTROLS_CHARACTERS = 40


class PlaygroundTab(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.playground = PlaygroundState(state, self)
        self.learners: list[LearnerCard] = []
        self.canvases: list[Canvas] = []
        self.details: list[Detail] = []
        self.built = False
        self._regression: RegressionPage | None = None
        self._lay_out()
        for signal in (state.corpus_changed, state.recipe_changed, state.run_changed):
            signal.connect(self._follow_corpus)
        # All at once, the parts would hold the window for a quarter of a second.
        self._steps = self._add_parts()
        self._builder = QTimer(self, interval=1)
        self._builder.timeout.connect(lambda: next(self._steps, None))
        self._builder.start()

    def _lay_out(self) -> None:
        self._controls, self._added, scroll = column(None), 0, ScrollPage()
        scroll.setWidget(boxed(self._controls))
        follow_font(
            self,
            lambda: scroll.setFixedWidth(_CONTROLS_CHARACTERS * self.fontMetrics().horizontalAdvance("x")),
        )
        self._planes = row(spacing=6)
        self._middle = column(grow(self._planes))
        self._details = column()
        self._beside = boxed(self._details)
        self._whole = row(scroll, self._middle, self._beside, spacing=6)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(boxed(self._whole))
        self._share_width(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _share_width(self, large: bool) -> None:
        self._whole.setStretch(1, 45 if large else 64)
        self._whole.setStretch(2, 55 if large else 36)

    def _add_parts(self) -> Iterator[None]:
        playground = self.playground
        self.points = PointsCard(playground)
        self._add_control(self.points)
        self.transport = Transport(playground)
        self._middle.addWidget(self.transport)
        yield
        self._add_learner()
        self.compare = QCheckBox("Compare with a second learner")
        self.compare.clicked.connect(lambda: playground.set_comparing(self.compare.isChecked()))
        self._add_control(self.compare)
        self.to_curve = button(
            "Fit a curve to points",
            self.show_regression,
            "link",
            "Fit a polynomial to noisy points, and see it overfit.",
        )
        self._controls.addWidget(self.to_curve)
        yield
        self._add_canvas()
        for index in (0, 1):
            yield
            self.details.append(Detail(playground, index))
            self._details.addWidget(self.details[index], 1)
        yield
        playground.choices_changed.connect(self._arrange)
        self._arrange()
        self._builder.stop()
        self.built = True

    def _add_control(self, control: QWidget) -> None:
        self._controls.insertWidget(self._added, control)
        self._added += 1

    def _add_learner(self) -> None:
        self.learners.append(LearnerCard(self.playground, len(self.learners)))
        self._add_control(self.learners[-1])

    def _add_canvas(self) -> None:
        self.canvases.append(Canvas(self.playground, len(self.canvases)))
        self._planes.addWidget(self.canvases[-1], 1)

    def _arrange(self) -> None:
        comparing = self.playground.comparing
        if comparing and len(self.canvases) == 1:
            self._add_learner()
            self._add_canvas()
        self.compare.setChecked(comparing)
        for second in (*self.learners[1:], *self.canvases[1:]):
            second.setVisible(comparing)
        self._beside.setHidden(comparing)
        large = [VIEWS[name].large for name in self.playground.views]
        self._share_width(any(large))
        for index, detail in enumerate(self.details):
            detail.setVisible(not any(large) or index == large.index(True))

    def show_regression(self) -> RegressionPage:
        if self._regression is None:
            self._regression = RegressionPage(lambda: self._pages.setCurrentIndex(0))
            self._pages.addWidget(self._regression)
        self.playground.pause()
        self._pages.setCurrentWidget(self._regression)
        return self._regression

    def start_lesson(self, lesson: PointLesson | CurveLesson) -> None:
        if isinstance(lesson, CurveLesson):
            self.show_regression().show_model(lesson.regression)
        else:
            self._pages.setCurrentIndex(0)
            self.playground.start_lesson(lesson)

    def as_lesson(self, outline: Lesson) -> PointLesson | CurveLesson:
        if self._regression is not None and self._pages.currentWidget() is self._regression:
            return CurveLesson(outline.title, outline.steps, self._regression.model)
        return self.playground.as_lesson(outline)

    def _follow_corpus(self) -> None:
        if self.isVisible():
            self.playground.follow_corpus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.playground.follow_corpus()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.playground.finish_drawing()
        self.playground.pause()

    def event(self, event: QEvent) -> bool:
        """Here Undo is of the points, and not of the corpus."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo):
            if event.type() == QEvent.Type.KeyPress:
                self.playground.undo()
            event.accept()
            return True
        return super().event(event)
