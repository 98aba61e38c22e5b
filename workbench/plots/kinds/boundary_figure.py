"""Documents as points over the regions of their classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.analysis.plane import Plane
from workbench.engine.base.arrays import Array
from workbench.engine.corpus.corpus import Corpus
from workbench.plots.canvas.figure import Documents, Figure, Hit, Table
from workbench.plots.canvas.lasso import LassoView, inside
from workbench.plots.canvas.marks import Key, Markers
from workbench.plots.canvas.regions import Regions
from workbench.plots.canvas.style import class_colour, class_symbol
from workbench.plots.canvas.text import excerpt

MOST_TAGS = 8


@dataclass(frozen=True)
class Document:
    """The payload of a click on one point."""

    row: int


@dataclass(frozen=True, eq=False)
class Boundary:
    title: str
    caption: str
    corpus: Corpus
    plane: Plane
    regions: Regions
    margins: tuple[Array, Array] | None
    # The training points of a refit, drawn faintly when few are held out.
    backdrop: Plane | None
    tags: list[tuple[float, float, str]]


class BoundaryFigure(Figure):
    data: Boundary
    usual_size = (800, 600)

    def title(self) -> str:
        return self.data.title

    def caption(self) -> str:
        return self.data.caption

    def table(self) -> Table:
        plane, corpus = self.data.plane, self.data.corpus
        columns = (plane.rows, *plane.xy.T, plane.truth, plane.predicted)
        rows = (
            [corpus.ids[row], x, y, corpus.classes[truth], corpus.classes[predicted]]
            for row, x, y, truth, predicted in zip(*(each.tolist() for each in columns), strict=True)
        )
        return ["id", *plane.axis_names, "label", "predicted"], rows

    def view_box(self) -> Any:
        view = LassoView()
        view.lassoed.connect(self._list_documents)
        return view

    def draw(self) -> None:
        data, plane, theme = self.data, self.data.plane, self.theme
        plot = self.axes(*plane.axis_names, grid=False)
        plot.vb.colour = theme.accent
        plot.vb.show_whole(data.regions.x_range, data.regions.y_range)
        data.regions.add_to(self, plot)
        styles = [
            (class_colour(class_id), class_symbol(class_id)) for class_id in range(len(data.corpus.classes))
        ]
        keys, (x, y) = [], plane.xy.T
        if data.backdrop:
            faint = Markers(data.backdrop.xy, data.backdrop.truth, styles, 5)
            faint.setOpacity(0.35)
            plot.addItem(faint)
            keys.append(Key("small: train", theme.faint, "o", line=False))
        plot.addItem(Markers(plane.xy, plane.truth, styles, 7.5))
        if data.margins and len(data.margins[0]):
            self.line(plot, *data.margins, theme.muted, 1, dashed=True)
            keys.append(Key("margin", theme.muted, dashed=True))
        if plane.support is not None:
            self.markers(
                plot, x[plane.support], y[plane.support], theme.faint, "s", 13, hollow=True
            ).setZValue(-5)
            label = f"support vector ({plane.support.sum():,})"
            keys.append(Key(label, theme.faint, "s", line=False, hollow=True))
        wrong = plane.truth != plane.predicted
        self.markers(plot, x[wrong], y[wrong], theme.text, "o", 13, hollow=True)
        keys.insert(0, Key(f"error ({wrong.sum():,})", theme.text, "o", line=False, hollow=True))
        if 0 < len(data.tags) <= MOST_TAGS:
            self.tags(plot, data.tags)
        class_ids = np.union1d(plane.class_ids, np.flatnonzero(np.bincount(plane.truth)))
        self.legend(
            keys
            + [
                Key(data.corpus.classes[class_id], class_colour(class_id), class_symbol(class_id), line=False)
                for class_id in class_ids
            ]
        )
        self.hover_points(plot, x, y, self._describe)
        self.hover_area(plot, self._describe_region)

    def _describe(self, at: int) -> Hit:
        plane, corpus = self.data.plane, self.data.corpus
        row, truth, predicted = int(plane.rows[at]), plane.truth[at], plane.predicted[at]
        verdict = corpus.classes[truth] + (
            f", taken for {corpus.classes[predicted]}" if truth != predicted else ""
        )
        return Hit(
            f"{verdict}\n{excerpt(corpus.texts[row], corpus.target(row)) or corpus.ids[row]}", Document(row)
        )

    def _describe_region(self, x: float, y: float) -> Hit | None:
        plane = self.data.plane
        if len(plane.class_ids) <= MOST_TAGS:
            return None
        class_id = plane.class_ids[plane.scores_at(np.array([[x, y]])).argmax()]
        return Hit(f"The region of {self.data.corpus.classes[class_id]}")

    def _list_documents(self, loop: Array) -> None:
        rows = self.data.plane.rows[inside(loop, self.data.plane.xy)] if self.data else ()
        if len(rows):
            self.picked.emit(Documents(np.asarray(rows), "Lassoed in the boundary plot"))
