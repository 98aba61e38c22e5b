"""Documents as points over the regions of their classes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import compact
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.projection.plane import Plane
from workbench.plots.canvas.axis import round_values
from workbench.plots.canvas.figure import Figure, FigureTable, Hit, PickedDocuments
from workbench.plots.canvas.lasso import LassoView, inside
from workbench.plots.canvas.marks import Key, Markers
from workbench.plots.canvas.regions import Regions
from workbench.plots.canvas.style import class_colour, class_symbol
from workbench.plots.canvas.text import excerpt
from workbench.plots.kinds.placement import Placement

MOST_TAGS = 8


@dataclass(frozen=True)
class ClickedPoint:
    """The payload of a click on one point."""

    row: int


@dataclass(frozen=True, eq=False)
class Boundary:
    corpus: Corpus
    plane: Plane
    placed: Placement
    regions: Regions
    margins: tuple[Array, Array] | None
    # The training points of a refit, drawn faintly when few are held out.
    backdrop: Plane | None
    tags: list[tuple[float, float, str]]
    # For each axis, what lies at its low and its high end. Empty when the axes are named features.
    ends: list[tuple[str, str]]
    # By point: the prediction, whether it is wrong, and whether the point lies in another class's region.
    predictions: Array
    wrong: Array
    misplaced: Array
    # The positions of the points that are drawn. Counts, the lasso and the table are of them all.
    drawn: Array
    title: str = ""
    caption: str = ""
    # Of learners side by side: this one's name and score, and the others on the same plane.
    heading: str = ""
    beside: Sequence["Boundary"] = ()
    # Of a learnt representation, those that can be shown.
    epochs: Sequence[int] = ()


class BoundaryFigure(Figure):
    data: Boundary
    usual_size = (800, 600)

    def table(self) -> FigureTable:
        plane, corpus = self.data.plane, self.data.corpus
        columns = (plane.rows, *plane.xy.T, plane.truth, plane.predicted)
        others = [each.plane.predicted for each in self.data.beside]
        rows = (
            [corpus.ids[row], x if np.isfinite(x) else str(x), y, *(corpus.classes[at] for at in class_ids)]
            for row, x, y, *class_ids in zip(*(each.tolist() for each in (*columns, *others)), strict=True)
        )
        return [
            "id",
            *plane.axis_names,
            "label",
            "predicted",
            *(each.heading for each in self.data.beside),
        ], rows

    def view_box(self) -> Any:
        view = LassoView()
        view.lassoed.connect(self._list_documents)
        return view

    def draw(self) -> None:
        data, corpus = self.data, self.data.corpus
        pictures = [data, *data.beside]
        drawn = {*data.plane.class_ids.tolist(), *data.plane.truth.tolist()}
        # Only the classes in the pictures, since an all-words corpus has tens of thousands.
        used = {at for each in pictures for at in (*each.plane.class_ids, *np.unique(each.plane.truth))}
        used |= {at for each in pictures if each.backdrop for at in np.unique(each.backdrop.truth)}
        styles = [
            (self.ink(class_colour(style)), class_symbol(style)) if at in used else ("", "")
            for at, style in enumerate(corpus.styles)
        ]
        keys: dict[str, Key] = {}
        for at, picture in enumerate(pictures):
            plot = self._axes_for(picture, *divmod(at, 2))
            keys |= {key.label: key for key in self._draw_picture(plot, picture, styles)}
        across, up = (self.plots()[0].getAxis(side).title_within(math.inf) for side in ("bottom", "left"))
        self.axis_names = (across, up)
        classes = [Key(corpus.classes[at], *styles[at], line=False) for at in corpus.listed if at in drawn]
        # Many classes would push the marks' meaning out of the legend, and their regions are named.
        self.legend([*classes, *keys.values()] if len(classes) <= 2 else [*keys.values(), *classes])

    def _axes_for(self, picture: Boundary, row: int, column: int) -> Any:
        placed = picture.placed
        across, up = picture.plane.axis_names
        # With ends only for left and right, the height merely spreads the points out.
        up = "height does not matter" if len(picture.ends) == 1 else up
        plot = self.axes(across, up, title=picture.heading, row=row, column=column, grid=False)
        plot.vb.colour = self.theme.accent
        plot.vb.show_whole(placed.x_range, (placed.floor, placed.y_range[1]))
        for side, ends, given in zip(
            ("bottom", "left"), picture.ends, (self.page.x_label, self.page.y_label), strict=False
        ):
            if not given:
                plot.getAxis(side).set_ends(*ends)
        if placed.infinities:
            finite = placed.xy[np.isfinite(picture.plane.xy[:, 0]), 0]
            values = round_values(finite.min(initial=0), finite.max(initial=0), 5) or [0]
            plot.getAxis("bottom").set_marks([*((at, compact(at)) for at in values), *placed.infinities])
        if placed.undefined.any():
            marks = [(at, compact(round(at, 12))) for at in round_values(*placed.y_range, 4)]
            strip = float(placed.xy[placed.undefined, 1][0])
            clear = 2 * placed.y_range[0] - strip
            plot.getAxis("left").set_marks(
                [(strip, "no score"), *(mark for mark in marks if mark[0] > clear)]
            )
        return plot

    def _draw_picture(self, plot: Any, picture: Boundary, styles: list[tuple[str, str]]) -> list[Key]:
        plane, placed, theme = picture.plane, picture.placed, self.theme
        drawn = picture.drawn
        keys, (x, y) = [], placed.xy[drawn].T

        def mark(which: Array | None, name: str, colour: str, symbol: str, size: int, depth: int = 0) -> None:
            if which is not None and which.any():
                self.markers(
                    plot, x[which[drawn]], y[which[drawn]], colour, symbol, size, hollow=True
                ).setZValue(depth)
                count = "" if self.data.beside else f" ({which.sum():,})"
                keys.append(Key(name + count, colour, symbol, line=False, hollow=True))

        picture.regions.add_to(self, plot)
        if picture.backdrop:
            faint = Markers(picture.backdrop.xy, picture.backdrop.truth, styles, 5)
            faint.setOpacity(0.35)
            plot.addItem(faint)
        plot.addItem(Markers(placed.xy[drawn], plane.truth[drawn], styles, 7.5))
        mark(picture.wrong, "error", theme.text, "o", 13)
        mark(picture.misplaced, "misplaced", theme.muted, "d", 15)
        mark(placed.pinned, "off the edge", theme.muted, "h", 17)
        if plane.infinite is not None and not placed.infinities:
            mark(plane.infinite & ~placed.undefined, "infinite score", theme.muted, "star", 15)
        mark(plane.support, "support vector", theme.faint, "s", 13, -5)
        if picture.margins and len(picture.margins[0]):
            self.line(plot, *picture.margins, theme.muted, 1, dashed=True)
            keys.append(Key("margin", theme.muted, dashed=True))
        if picture.backdrop:
            keys.append(Key("faint: training", theme.faint, "o", line=False))
        self.tags(plot, picture.tags if len(picture.tags) <= MOST_TAGS else [])
        self.hover_points(plot, x, y, lambda at: self._describe(picture, int(drawn[at])))
        self.hover_area(plot, partial(self._describe_region, plane))
        return keys

    @staticmethod
    def _describe(picture: Boundary, at: int) -> Hit:
        corpus, row = picture.corpus, int(picture.plane.rows[at])
        lines = [corpus.classes[picture.plane.truth[at]]]
        if picture.wrong[at]:
            lines[0] += f", predicted as {corpus.classes[picture.predictions[at]]}"
        if picture.misplaced[at]:
            lines.append("This picture does not put it in the region that the model chose.")
        lines.append(excerpt(corpus.texts[row], corpus.target(row)) or corpus.ids[row])
        return Hit("\n".join(lines), ClickedPoint(row))

    def _describe_region(self, plane: Plane, x: float, y: float) -> Hit | None:
        if len(plane.class_ids) <= MOST_TAGS:
            return None
        class_id = plane.class_ids[plane.scores_at(np.array([[x, y]])).argmax()]
        return Hit(f"The region of {self.data.corpus.classes[class_id]}")

    def _list_documents(self, loop: Array) -> None:
        rows = self.data.plane.rows[inside(loop, self.data.placed.xy)] if self.data else ()
        if len(rows):
            self.picked.emit(PickedDocuments(np.asarray(rows), "Circled in the boundary plot"))
