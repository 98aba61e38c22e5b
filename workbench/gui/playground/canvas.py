"""One learner's plot of the plane, in which points are added, dragged and deleted."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy

from workbench.gui.playground.latest import Latest
from workbench.gui.playground.state import PlaygroundState
from workbench.gui.plot_card import PlotCard
from workbench.gui.widgets import ElidedLabel, label, set_role, tip
from workbench.plots.playground.plane import Picture, PlaneFigure
from workbench.plots.playground.scene import Scene, scene_of

_PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class Canvas(PlotCard):
    def __init__(self, state: PlaygroundState, side: int) -> None:
        super().__init__("", PlaneFigure(), compact=True)
        self.setObjectName(f"playground-canvas:{side}")
        self._state, self._side = state, side
        self._scene: Scene | None = None
        self._dragged: int | None = None
        # Whether the drag has already made its entry for Undo.
        self._moved = False
        self.painter = Latest(state.app.jobs, "Drawing the boundary", self._say, self)
        self.score = ElidedLabel(role="heading")
        self.story = label(wrap=True)
        self.story.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.story.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # These take the caption's place, at a fixed height so that the plot holds still under the pointer.
        self.caption.setFixedHeight(0)
        self.column.addWidget(self.score)
        self.column.addWidget(self.story)
        self.figure.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.figure.viewport().installEventFilter(_Mouse(self))
        state.points_changed.connect(self._draw)
        state.side_changed.connect(self._follow)
        state.choices_changed.connect(self._show_choices)
        self._show_choices()

    def _show_choices(self) -> None:
        self.heading.setText(self._state.title(self._side))
        self.story.setFixedHeight((3 + self._state.comparing) * self.fontMetrics().lineSpacing() + 4)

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
        self._tell("", problem, "bad")

    def _show_scene(self, scene: Scene) -> None:
        self._scene = scene
        between = "\n" if len(scene.lines) <= 3 else "  "
        self._tell(f"{scene.position.capitalize()}: {scene.score}", between.join(scene.lines), "")

    def _tell(self, score: str, story: str, role: str) -> None:
        self.score.setText(score)
        self.story.setText(story)
        self.story.setToolTip(tip(story))
        set_role(self.story, role)
        self._draw()

    def _draw(self) -> None:
        points, scene = self._state.points, self._scene
        if scene and (scene.training.points.name, scene.training.points.classes) != (
            points.name,
            points.classes,
        ):
            scene = None
        if self.isVisible():
            self.show_data(Picture(points, scene))

    def _place(self, position: QPointF) -> tuple[float, float, bool]:
        """The nearest x and y in the plot, and whether the position is in it."""
        view, at = self.figure.plots()[0].vb, self.figure.mapToScene(position.toPoint())
        (left, right), (low, high) = view.viewRange()
        found = view.mapSceneToView(at)
        x, y = min(max(found.x(), left), right), min(max(found.y(), low), high)
        return round(x, 2), round(y, 2), view.sceneBoundingRect().contains(at)

    def take_mouse(self, event: QMouseEvent) -> bool:
        state = self._state
        if event.type() in _PRESSES:
            self._press(event)
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._dragged = None
        elif self._dragged is not None and self._dragged < len(state.points):
            x, y, _ = self._place(event.position())
            state.edit(state.points.moved(self._dragged, x, y), continuing=self._moved)
            self._moved = True
        else:
            return False
        return True

    def _press(self, event: QMouseEvent) -> None:
        state, hit = self._state, self.figure.hit_at(event.position())
        at = hit.payload if hit and isinstance(hit.payload, int) else None
        x, y, inside = self._place(event.position())
        self._dragged = None
        if event.button() == Qt.MouseButton.RightButton or state.brush is None:
            if at is not None:
                state.edit(state.points.without(at))
        elif event.button() != Qt.MouseButton.LeftButton:
            return
        elif at is not None:
            self._dragged, self._moved = at, False
        elif inside and state.add_point(x, y):
            self._dragged, self._moved = len(state.points) - 1, True


class _Mouse(QObject):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._take = canvas.take_mouse

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return isinstance(event, QMouseEvent) and self._take(event)
