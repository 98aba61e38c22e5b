"""The confusion matrix. With many classes it shows those of the most confused pairs, as many as fit."""

from dataclasses import dataclass
from string import ascii_letters
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import percent
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.confusion import ClassPair, Confusion
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.runs.facets import facet
from workbench.engine.runs.held_out import scored
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import Drawing, Figure, FigureTable, Hit
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.style import class_colour, tint
from workbench.plots.canvas.text import one_line, paint_text, paint_upright
from workbench.plots.kinds.class_choice import chosen_class_ids

_MOST_SHOWN = 30
_ALWAYS_FIT = 8
_LARGEST_CELL = (150.0, 110.0)


@dataclass(frozen=True, eq=False)
class ConfusionData:
    confusion: Confusion
    evaluation: Evaluation
    scored_on: str
    # Positions in the matrix, in the order in which they are given room.
    ranked: Array


@dataclass(frozen=True)
class PickedCell:
    cell: ClassPair


def confusion_data(run: Run, choices: Choices, progress: Progress) -> ConfusionData:
    run = facet(run, choices.label, progress)
    evaluation = scored(run, task_of(run, choices))
    confusion = Confusion.of(evaluation)
    named = np.flatnonzero(np.isin(confusion.class_ids, chosen_class_ids(run.corpus, choices)))
    ranked = named if len(named) else confusion.most_confused(_MOST_SHOWN)
    return ConfusionData(confusion, evaluation, run.scored_on, ranked)


class _MatrixCells(Drawing):
    """Lays itself out in pixels, since how many classes are shown depends on the room."""

    _data: ConfusionData
    selected: ClassPair | None = None

    def hit(self, at: QPointF) -> Hit | None:
        confusion = self._data.confusion
        for (true, predicted), box in self.boxes().items():
            if box.contains(at):
                cell = (int(confusion.class_ids[true]), int(confusion.class_ids[predicted]))
                count = int(confusion.counts[true, predicted])
                text = f"{confusion.classes[true]}\npredicted as {confusion.classes[predicted]}: {count:,}"
                return Hit(text, PickedCell(cell) if count else None)
        return None

    def arrangement(self) -> tuple[Array, list[str], list[str], QRectF]:
        """The positions shown, their labels as rows and as columns, and the first cell's box."""
        confusion, metrics, size = self._data.confusion, QFontMetricsF(self.font()), self.size()
        line = metrics.height() + 3
        widest = max(metrics.horizontalAdvance(one_line(confusion.classes[at])) for at in self._data.ranked)
        left = line + 14 + min(widest + metrics.horizontalAdvance("00  "), 0.4 * size.width())
        wide, high = size.width() - left, size.height() - 3 * line
        narrowest = metrics.horizontalAdvance(f"{confusion.counts.max():,}") + 6
        count = int(max(2, min(high // line, wide // max(narrowest, line + 4))))
        shown = self._data.ranked[:count]
        if len(shown) == len(confusion.classes):
            listed = self._data.evaluation.corpus.listed
            shown = np.array(sorted(shown, key=lambda at: listed.index(confusion.class_ids[at])))
        cell = QRectF(0, 2 * line, min(wide / len(shown), _LARGEST_CELL[0]), 0)
        cell.setHeight(min(high / len(shown), _LARGEST_CELL[1]))
        cell.moveLeft(left + (wide - cell.width() * len(shown)) / 2)
        cell.moveTop(2 * line + (high - cell.height() * len(shown)) / 2)
        names = [confusion.classes[at] for at in shown]
        if widest + 6 <= cell.width():
            return shown, names, names, cell
        # Letters, since a class may itself be named by a number.
        keys = list(ascii_letters.swapcase()[: len(names)])
        return shown, [f"{key}  {name}" for key, name in zip(keys, names, strict=True)], keys, cell

    def boxes(self) -> dict[tuple[int, int], QRectF]:
        """Each shown cell's box, by its position in the matrix."""
        shown, _, _, cell = self.arrangement()
        return {
            (true, predicted): cell.translated(column * cell.width(), row * cell.height())
            for row, true in enumerate(shown.tolist())
            for column, predicted in enumerate(shown.tolist())
        }

    def paint(self, painter: QPainter, *_: Any) -> None:
        confusion, theme, metrics = self._data.confusion, self._theme, QFontMetricsF(self.font())
        shown, rows, columns, cell = self.arrangement()
        line = metrics.height() + 3
        whole = QRectF(cell.topLeft(), cell.size() * len(shown))
        painter.setFont(self.font())
        room = min(max(metrics.horizontalAdvance(one_line(row)) for row in rows), whole.left() - line - 16)
        edge = whole.left() - room - 14
        above = QRectF(whole.left(), whole.top() - 2 * line, whole.width(), line)
        paint_text(painter, above, "predicted class", theme.muted, 0.5)
        beside = QRectF(edge - line - 2, whole.top(), line, whole.height())
        paint_upright(painter, beside, "true class", theme.muted, 0.5)
        for at, position in enumerate(shown.tolist()):
            top = cell.top() + at * cell.height()
            paint_text(painter, QRectF(edge, top, room, cell.height()), rows[at], theme.text)
            style = self._data.evaluation.corpus.styles[confusion.class_ids[position]]
            colour = QColor(self._ink(class_colour(style)))
            painter.fillRect(QRectF(whole.left() - 7, top + 1, 4, cell.height() - 2), colour)
            box = QRectF(whole.left() + at * cell.width(), above.bottom(), cell.width(), line)
            paint_text(painter, box, columns[at], theme.text, 0.5)
        if hidden := len(confusion.classes) - len(shown):
            note = f"{len(shown)} of {len(confusion.classes)} classes; {hidden} more are not drawn"
            paint_text(painter, QRectF(0, whole.bottom(), whole.right(), line), note, theme.muted, 1)
        totals = confusion.counts.sum(axis=1)
        worst = max((confusion.counts - np.diag(np.diag(confusion.counts))).max(), 1)
        for (true, predicted), box in self.boxes().items():
            count, inner = int(confusion.counts[true, predicted]), box.adjusted(0.5, 0.5, -0.5, -0.5)
            strength = count / (max(totals[true], 1) if true == predicted else worst)
            fill = tint(theme.good if true == predicted else theme.bad, 0.1 + 0.3 * strength)
            painter.fillRect(inner, fill if count else tint(theme.border, 0.35))
            if count and box.height() >= 2.4 * line and box.width() >= 50:
                paint_text(painter, inner.translated(0, -line / 2), f"{count:,}", theme.text, 0.5)
                paint_text(
                    painter, inner.translated(0, line / 2), percent(count / totals[true]), theme.muted, 0.5
                )
            elif count or len(shown) <= 6:
                paint_text(painter, inner, f"{count:,}", theme.text if count else theme.muted, 0.5)
            if self.selected == (confusion.class_ids[true], confusion.class_ids[predicted]):
                painter.setPen(QPen(QColor(theme.accent), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(inner)


class ConfusionFigure(Figure):
    """A click sends a `PickedCell`."""

    data: ConfusionData
    selected: ClassPair | None = None

    def draw(self) -> None:
        self.cells = _MatrixCells(self)
        self.cells.selected = self.selected

    def select(self, cell: ClassPair | None) -> None:
        self.selected = cell
        if self.data is not None:
            self.cells.selected = cell
            self.cells.update()

    def title(self) -> str:
        return "Confusion matrix"

    def caption(self) -> str:
        many = " If not all classes fit, the most confused ones are shown."
        many *= len(self.data.confusion.classes) > _ALWAYS_FIT
        worst, classes = "No errors.", self.data.evaluation.corpus.classes
        for (true, predicted), count in self.data.confusion.mistakes()[:1]:
            worst = f"Commonest error ({count:,}): “{classes[true]}” predicted as “{classes[predicted]}”."
        return (
            f"{worst} Each row is a true class, and each column is a predicted class. Cells off the "
            f"diagonal are errors. The matrix counts {len(self.data.evaluation):,} documents "
            f"({self.data.scored_on}).{many}"
        )

    def table(self) -> FigureTable:
        confusion = self.data.confusion
        rows = (
            [name, *counts] for name, counts in zip(confusion.classes, confusion.counts.tolist(), strict=True)
        )
        return ["true class", *confusion.classes], rows


CONFUSION = PlotKind(
    "confusion",
    "Which classes the model confuses with which.",
    confusion_data,
    ConfusionFigure,
    ("word", "label", "classes"),
)
