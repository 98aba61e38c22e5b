"""Adding, moving and deleting points, by mouse or by keyboard."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from workbench.gui.tabs.playground.state import PlaygroundState
from workbench.gui.widgets.basic import label
from workbench.plots.canvas.figure import Figure

_PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_KEY_PIXELS = 8


class PointEditor(QObject):
    """The keyboard moves a cross, which stands for the mouse pointer."""

    def __init__(self, state: PlaygroundState, figure: Figure, redraw: Callable[[], None]) -> None:
        super().__init__(figure)
        self._state, self._figure, self._redraw = state, figure, redraw
        self._dragged: int | None = None
        # Whether the drag has already made its entry for Undo.
        self._moved = False
        self._cross = label("+", "title")
        self._cross.setParent(figure)
        self._cross.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._cross.hide()
        figure.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        figure.installEventFilter(self)
        figure.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            return watched is not self._figure and self._mouse(event)
        if isinstance(event, QKeyEvent):
            return event.type() == QEvent.Type.KeyPress and self._key(event)
        if event.type() == QEvent.Type.FocusOut:
            self._dragged = None
            self._cross.hide()
        return False

    def _mouse(self, event: QMouseEvent) -> bool:
        at = event.position().toPoint()
        if event.type() in _PRESSES:
            self._cross.hide()
            if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
                self._press(at, erasing=event.button() == Qt.MouseButton.RightButton)
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._dragged = None
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self._drag(at)
        else:
            return False
        return True

    def _key(self, event: QKeyEvent) -> bool:
        erasing = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if not (erasing or event.key() in (*_ARROWS, Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            return False
        if self._cross.isHidden():
            self._cross.adjustSize()
            origin = self._figure.mapFromScene(self._figure.plots()[0].vb.mapViewToScene(QPointF()))
            self._cross.move(origin - self._cross.rect().center())
            self._cross.show()
        at = self._cross.geometry().center()
        if event.key() not in _ARROWS:
            self._press(at, erasing)
            self._dragged = None
            return True
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._dragged = None
        elif self._dragged is None:
            self._dragged, self._moved = self._point_at(at), False
        move = QPoint(*_ARROWS[event.key()]) * _KEY_PIXELS
        if self._inside(at + move):
            self._cross.move(self._cross.pos() + move)
            self._drag(at + move)
        return True

    def _point_at(self, at: QPoint) -> int | None:
        # The drawing may be a frame behind the points.
        if self._figure.data.points is not self._state.points:
            self._redraw()
        hit = self._figure.hit_at(QPointF(at))
        return hit.payload if hit and isinstance(hit.payload, int) else None

    def _inside(self, at: QPoint) -> bool:
        return self._figure.plots()[0].vb.sceneBoundingRect().contains(self._figure.mapToScene(at))

    def _coordinates(self, at: QPoint) -> tuple[float, float]:
        """The nearest x and y in the plot, to two decimals so that sums can be checked by hand."""
        view = self._figure.plots()[0].vb
        (left, right), (low, high) = view.viewRange()
        found = view.mapSceneToView(self._figure.mapToScene(at))
        return round(min(max(found.x(), left), right), 2), round(min(max(found.y(), low), high), 2)

    def _press(self, at: QPoint, erasing: bool) -> None:
        state, point = self._state, self._point_at(at)
        self._dragged = None
        if erasing or state.brush is None:
            if point is not None:
                state.edit(state.points.without(point))
        elif point is not None:
            self._dragged, self._moved = point, False
        elif self._inside(at) and state.add_point(*self._coordinates(at)):
            self._dragged, self._moved = len(state.points) - 1, True
        if self._dragged is not None:
            state.press(self._dragged)

    def _drag(self, at: QPoint) -> None:
        points = self._state.points
        if self._dragged is not None and self._dragged < len(points):
            self._state.edit(points.moved(self._dragged, *self._coordinates(at)), continuing=self._moved)
            self._moved = True
