"""One learner's plot of the plane, with its score and the step in words."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy

from workbench.gui.tabs.playground.editor import PointEditor
from workbench.gui.tabs.playground.latest import LatestJob
from workbench.gui.tabs.playground.state import PlaygroundState
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import delayed, set_role, tip
from workbench.gui.widgets.terms import LinkedText, Term
from workbench.gui.widgets.text_size import follow_font
from workbench.plots.playground.plane import PlaneFigure, PlanePicture
from workbench.plots.playground.scene import Scene, scene_of

# Moves of the pointer and new boundaries that come within this time share one redraw.
_FRAME_MS = 15


class Canvas(PlotCard):
    def __init__(self, state: PlaygroundState, side: int) -> None:
        super().__init__("", PlaneFigure(), compact=True)
        self.setObjectName(f"playground-canvas:{side}")
        self._state, self._side = state, side
        self._scene: Scene | None = None
        self.painter = LatestJob(state.app.jobs, "Drawing the boundary", self._say, self)
        self.score = Term(role="heading")
        self.narration = LinkedText()
        self.narration.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.narration.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # These take the caption's place, at a fixed height so that the plot holds still under the pointer.
        self.caption.setFixedHeight(0)
        self.column.addWidget(self.score)
        self.column.addWidget(self.narration)
        self.editor = PointEditor(state, self.figure, self._draw)
        self._frame = delayed(self, _FRAME_MS, self._draw)
        state.points_changed.connect(self._draw_soon)
        state.side_changed.connect(self._follow)
        state.choices_changed.connect(self._show_choices)
        state.choices_changed.connect(self._draw_soon)
        follow_font(self, self._show_choices)

    def _show_choices(self) -> None:
        self.heading.setText(self._state.title(self._side))
        self.export_button.setAccessibleName(f"Export {self.heading.text()}")
        averaged = any(
            self._state.setups[side].learner.values().get("averaged") for side in self._state.sides
        )
        lines = 3 + self._state.comparing + self._state.traceable + averaged
        self.narration.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 4)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()
        self._follow(self._side)

    def _follow(self, side: int) -> None:
        state = self._state
        if side != self._side or not self.isVisible():
            return
        if training := state.trainings[side]:
            step = training.clamp(state.step)
            self.painter.request(lambda _: scene_of(training, step), self._show_scene)
        else:
            self.painter.cancel()
            self._say(state.problems[side])

    def _say(self, problem: str) -> None:
        self._scene = None
        self._narrate("", problem, "bad")

    def _show_scene(self, scene: Scene) -> None:
        self._scene = scene
        self._narrate(f"{scene.position.capitalize()}: {scene.score}", "\n".join(scene.lines), "")

    def _narrate(self, score: str, narration: str, role: str) -> None:
        self.score.setText(score)
        self.narration.setText(narration)
        self.narration.setToolTip(tip(narration))
        set_role(self.narration, role)
        self._draw_soon()

    def _draw_soon(self) -> None:
        if not self._frame.isActive():
            self._frame.start()

    def _draw(self) -> None:
        points, scene = self._state.points, self._scene
        if scene and (scene.training.points.name, scene.training.points.classes) != (
            points.name,
            points.classes,
        ):
            scene = None
        if self.isVisible():
            self.show_data(PlanePicture(points, scene, self._state.focus))
