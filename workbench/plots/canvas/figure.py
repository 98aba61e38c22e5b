"""What every plot has: a theme, labelled axes, a legend, hover, clicks and its numbers."""

import atexit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar

import numpy as np
import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPen
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from workbench.engine.base.arrays import Array, Rows
from workbench.plots.canvas.choices import Page
from workbench.plots.canvas.greys import Greys
from workbench.plots.canvas.marks import Grid, Key, Legend, Markers, NameTags, mapped
from workbench.plots.canvas.plot_area import PlotArea
from workbench.plots.canvas.style import ColourScheme, application_theme, tint
from workbench.plots.canvas.text import as_html

FigureTable = tuple[Sequence[str], Iterable[Sequence[Any]]]
Coordinates = Sequence[float] | Array
REACH = 12
_EMPTYING_MS = 300


@dataclass(frozen=True)
class Hit:
    """What is under the pointer: its tooltip, and what `Figure.picked` sends if it is clicked."""

    text: str
    payload: object = None


@dataclass(frozen=True, eq=False)
class PickedDocuments:
    """The payload of a click or a lasso that stands for some documents."""

    rows: Rows
    title: str


class Figure(pg.GraphicsView):
    """Shows one result. A subclass gives `draw` and `table`, and `title` and `caption` if its data has none.

    An export draws the same data in a new figure of the same class, so they may use only `self.data`.
    """

    picked = Signal(object)
    drawn = Signal()
    usual_size: ClassVar[tuple[int, int]] = (800, 520)

    def __init__(self, theme: ColourScheme | None = None, *, pen_scale: float | None = None) -> None:
        """With no theme, it follows the application's palette; with no `pen_scale`, the screen's density."""
        self.data: Any = None
        self._legend: Legend | None = None
        self._fixed_theme = theme
        self._undrawn = False
        self._zooms: list[QRectF | None] = []
        # What an export changes.
        self.page = Page()
        self._inks = Greys()
        # For the export dialog: the axes' and the legend's own words, as last drawn.
        self.axis_names: tuple[str, str] | None = None
        self.legend_names: list[str] = []
        self.theme = theme or application_theme()
        super().__init__(background=self.theme.card)
        self._pen_scale = pen_scale
        self._plots: dict[tuple[int, int], PlotArea] = {}
        self._finders: list[Callable[[QPointF], Hit | None]] = []
        self._pressed = QPointF()
        self._page = pg.GraphicsLayout()
        self._page.setContentsMargins(2, 1, 14, 1)
        self._page.setSpacing(0)
        self._legend = Legend()
        self._page.addItem(self._legend, 0, 0)
        self.body = self._page.addLayout(1, 0)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(12)
        self.setCentralItem(self._page)
        self.setAntialiasing(True)
        # pyqtgraph would keep a picture of the plain background, and a figure of many classes is very tall.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def draw(self) -> None:
        raise NotImplementedError

    def title(self) -> str:
        return self.data.title

    def caption(self) -> str:
        """How to read the plot, and which documents it shows."""
        return getattr(self.data, "caption", "")

    def table(self) -> FigureTable:
        """The header and rows of the numbers drawn."""
        raise NotImplementedError

    def height_needed(self, width: int) -> int:
        """For a figure that grows with its data: a card scrolls, and an export is taller."""
        return 0

    def set_data(self, data: Any) -> None:
        self.data = data
        if data is None and not self.isVisible():
            # A new corpus empties every hidden figure, which would add to the pause in which it is shown.
            self.drawn.emit()
            QTimer.singleShot(_EMPTYING_MS, self, lambda: self.redraw() if self.data is None else None)
        else:
            self.redraw()

    def redraw(self) -> None:
        if self._undrawn:
            return
        self.setBackground(self.theme.card)
        self._finders.clear()
        self._inks, self.axis_names = Greys(), None
        for plot in self._plots.values():
            plot.clear()
        self.body.currentRow = self.body.currentCol = 0
        for item in list(self.body.items):
            if item in self._plots.values():
                item.hide()
            else:
                self.body.removeItem(item)
        self.legend(())
        if self.data is not None:
            self.draw()
            self.setAccessibleName(self.title())
            self.setAccessibleDescription(self.caption())
        for position, plot in list(self._plots.items()):
            if not plot.isVisible():
                self.body.removeItem(self._plots.pop(position))
        self.drawn.emit()

    @classmethod
    def holding(cls, data: Any) -> "Figure":
        """A figure that is only to be exported. An export draws afresh, so this one never does."""
        figure = cls()
        figure.data, figure._undrawn = data, True
        return figure

    def copier(self, parent: QWidget) -> Callable[[], "Figure"]:
        """Gives a hidden figure that holds what this one shows now. It is made when first wanted."""
        kind, data, names, zooms = type(self), self.data, (self.axis_names, self.legend_names), self.zooms()

        @cache
        def copy() -> Figure:
            twin = kind.holding(data)
            twin.setParent(parent)
            twin.hide()
            (twin.axis_names, twin.legend_names), twin._zooms = names, zooms
            return twin

        return copy

    def zooms(self) -> list[QRectF | None]:
        """What each plot shows, if the user can zoom it."""
        if self._undrawn:
            return self._zooms
        return [plot.vb.targetRect() if any(plot.vb.mouseEnabled()) else None for plot in self.plots()]

    def take_from(self, other: "Figure") -> None:
        """Show another figure's data, zoomed as the user has zoomed it."""
        self.set_data(other.data)
        for plot, zoom in zip(self.plots(), other.zooms(), strict=False):
            if zoom is not None:
                plot.vb.setRange(zoom, padding=0)

    def settle(self) -> None:
        """Lay everything out now, as the event loop would."""
        # The ranges follow the sizes, and the axes' widths follow the ranges.
        for _ in range(3):
            for holder in (self._page, self.body, *self._plots.values()):
                holder.layout.activate()
            self.scene().prepareForPaint()

    def axes(
        self, x: str, y: str, *, title: str = "", row: int = 0, column: int = 0, grid: bool = True
    ) -> Any:
        """An empty, themed `PlotArea`, which ranges itself and ignores the mouse until told otherwise."""
        plot = self._plots.get((row, column))
        if plot is None:
            plot = self._plots[row, column] = PlotArea(self.view_box())
            self.body.addItem(plot, row, column)
        plot.show()
        # Where panels measure different things, a new label is for those that share the first one's.
        first = self.axis_names = self.axis_names or (x, y)
        x, y = (x == first[0] and self.page.x_label) or x, (y == first[1] and self.page.y_label) or y
        for side, label in (("bottom", x), ("left", y)):
            plot.getAxis(side).reset(label, self.font(), self.theme.muted, self.theme.faint)
        plot.heading.show_text(title, self.font(), self.theme.text)
        plot.vb.setMouseEnabled(False, False)
        plot.vb.enableAutoRange()
        if grid:
            plot.addItem(Grid(plot.getAxis("left"), self.theme.border), ignoreBounds=True)
        return plot

    def view_box(self) -> Any:
        return pg.ViewBox(enableMenu=False)

    def plots(self) -> list[Any]:
        return list(self._plots.values())

    def ink(self, colour: str) -> str:
        """A colour as it is to be painted. Pass through here whatever is not of the theme."""
        return self._inks.shade(colour) if self.page.greyscale else colour

    def _dashes(self, colour: str, dashed: bool) -> list[float]:
        own = self._inks.dashes(colour) if self.page.greyscale else []
        return own or [6, 3] * dashed

    def pen(self, colour: str, width: float = 2, *, dashed: bool = False) -> QPen:
        """Make every pen here, or it comes out too thin in a PNG of high resolution."""
        pen = pg.mkPen(self.ink(colour), width=width * (self._pen_scale or self.devicePixelRatioF()))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dashes := self._dashes(colour, dashed):
            pen.setDashPattern([length / width for length in dashes])
        return pen

    def line(
        self,
        plot: Any,
        x: Coordinates,
        y: Coordinates,
        colour: str,
        width: float = 2,
        *,
        dashed: bool = False,
    ) -> Any:
        """A NaN leaves a gap."""
        pen = self.pen(colour, width, dashed=dashed)
        curve = pg.PlotCurveItem(
            np.asarray(x, float), np.asarray(y, float), pen=pen, antialias=True, connect="finite"
        )
        curve.setSegmentedLineMode("off")
        plot.addItem(curve)
        return curve

    def area(self, plot: Any, x: Coordinates, y: Coordinates, colour: str) -> None:
        """A filled polygon, behind the lines."""
        path = pg.arrayToQPath(np.asarray(x, float), np.asarray(y, float))
        shape = pg.QtWidgets.QGraphicsPathItem(path)
        shape.setPen(QPen(Qt.PenStyle.NoPen))
        shape.setBrush(tint(self.ink(colour), 0.15))
        shape.setZValue(-20)
        plot.addItem(shape, ignoreBounds=True)

    def markers(
        self,
        plot: Any,
        x: Coordinates,
        y: Coordinates,
        colour: str,
        symbol: str = "o",
        size: float = 7,
        *,
        hollow: bool = False,
    ) -> Markers:
        """Points of one style. They do not affect the range."""
        xy = np.column_stack([x, y]).astype(float)
        item = Markers(xy, np.zeros(len(xy), np.intp), [(self.ink(colour), symbol)], size, hollow=hollow)
        plot.addItem(item)
        return item

    def tags(self, plot: Any, tags: Sequence[tuple[float, float, str]], colour: str = "") -> None:
        """Plain text centred at each (x, y), the most important first."""
        plot.addItem(NameTags(tags, self.font(), colour or self.theme.text, self.theme.card))

    def legend(self, keys: Sequence[Key]) -> None:
        assert self._legend is not None
        self.legend_names = [key.label for key in keys]
        self._legend.keys = [
            replace(
                key,
                label=self.page.legend_names.get(key.label, key.label),
                colour=self.ink(key.colour),
                dashes=self._dashes(key.colour, key.dashed),
            )
            for key in keys
            if self.page.legend
        ]
        self._legend.colour = self.theme.muted
        self._arrange_legend()

    def _arrange_legend(self) -> None:
        assert self._legend is not None
        self._legend.setFont(self.font())
        self._legend.arrange(self.width() - 18, min(max(self.height() // 130, 1), 5))

    def hover(self, find: Callable[[QPointF], Hit | None]) -> None:
        """Ask `find` what is at a point of the scene. Earlier finders come first."""
        self._finders.append(find)

    def hover_points(self, plot: Any, x: Coordinates, y: Coordinates, describe: Callable[[int], Hit]) -> None:
        """Describe the nearest of these points, by its index, when the pointer is close."""
        xy = np.nan_to_num(np.column_stack([x, y]).astype(float), nan=1e30, posinf=1e30, neginf=-1e30)

        def find(at: QPointF) -> Hit | None:
            if not len(xy) or not plot.vb.sceneBoundingRect().contains(at):
                return None
            gaps = mapped(plot.vb.childGroup.sceneTransform(), xy) - (at.x(), at.y())
            distances = np.einsum("ij,ij->i", gaps, gaps)
            nearest = int(distances.argmin())
            return describe(nearest) if distances[nearest] <= REACH**2 else None

        self.hover(find)

    def hover_area(self, plot: Any, describe: Callable[[float, float], Hit | None]) -> None:
        """Describe any (x, y) of a plot."""

        def find(at: QPointF) -> Hit | None:
            inside = plot.vb.mapSceneToView(at)
            return describe(inside.x(), inside.y()) if plot.vb.sceneBoundingRect().contains(at) else None

        self.hover(find)

    def hit_at(self, position: QPointF) -> Hit | None:
        at = self.mapToScene(position.toPoint())
        return next((hit for find in self._finders if (hit := find(at))), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        hit = self.hit_at(event.position()) if event.buttons() == Qt.MouseButton.NoButton else None
        QToolTip.showText(event.globalPosition().toPoint(), as_html(hit.text) if hit else "", self)
        clickable = hit is not None and hit.payload is not None
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (event.position() - self._pressed).manhattanLength() < 5
        ):
            hit = self.hit_at(event.position())
            if hit and hit.payload is not None:
                self.picked.emit(hit.payload)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if self._legend is not None:
            self._arrange_legend()

    def close(self) -> bool:
        # pyqtgraph's own empties the scene under its layouts, which crashes.
        return QWidget.close(self)

    def sizeHint(self) -> QSize:
        return QSize(320, 160)

    def event(self, event: QEvent) -> bool:
        changes = (QEvent.Type.PaletteChange, QEvent.Type.ApplicationPaletteChange, QEvent.Type.Show)
        if event.type() in changes and self._legend is not None and self._fixed_theme is None:
            theme = application_theme()
            if theme is not self.theme and (self.isVisible() or event.type() == QEvent.Type.Show):
                self.theme = theme
                self.redraw()
        if event.type() == QEvent.Type.FontChange and self._legend is not None and self.data is not None:
            self.redraw()
        return super().event(event)


class Drawing(pg.GraphicsWidget):
    """Fills a figure that has no axes. A subclass paints it in pixels, from the figure's data."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self._data, self._theme, self._ink, self._pen = figure.data, figure.theme, figure.ink, figure.pen
        self.setFont(figure.font())
        figure.body.addItem(self, 0, 0)
        figure.hover(lambda at: self.hit(self.mapFromScene(at)))

    def hit(self, at: QPointF) -> Hit | None:
        """What is at a point of the drawing."""
        return None


@atexit.register
def _delete_windows() -> None:
    """Left to Qt, a figure is laid out once more after Python has begun to shut down, which crashes."""
    for window in QApplication.topLevelWidgets():
        if shiboken6.isValid(window) and (isinstance(window, Figure) or window.findChild(Figure)):
            shiboken6.delete(window)
