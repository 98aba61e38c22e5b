"""The usual losses as functions of the margin, with the training points' margins on them."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import compact
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import union
from workbench.engine.learners.linear.margins import MARGIN_LOSSES
from workbench.engine.teaching.playground.training import Training
from workbench.plots.canvas.figure import Figure, FigureTable, Hit
from workbench.plots.canvas.marks import Key, Markers
from workbench.plots.canvas.style import class_colour
from workbench.plots.playground.plane import class_styles

# In bits, so that the logistic loss is 1 at a margin of 0, as the hinge is.
LOSSES = MARGIN_LOSSES | {"logistic": lambda margin: MARGIN_LOSSES["logistic"](margin) / np.log(2)}
_LEFT, _RIGHT, _TOP = -3.0, 4.0, 4.2


@dataclass(frozen=True, eq=False)
class Losses:
    training: Training
    margins: Array
    # The loss on whose curve the points are drawn.
    own: str


def losses_at(training: Training, step: int, progress: Progress) -> Losses:
    return Losses(training, training.margins(step), training.setup.learner.margin_loss)


class LossFigure(Figure):
    data: Losses

    def title(self) -> str:
        return f"Losses: {self.data.training.setup.learner.title} on {self.data.training.points.name}"

    def caption(self) -> str:
        return (
            "The higher a dot, the worse the model does. Each line is one formula for the loss, shown for "
            "comparison. A point's score for its correct class is also called its margin. "
            "The dots are the training points. "
            f"They lie on the {self.data.own} loss. Those left of 0 are mistakes, and "
            "those out of range are drawn at the edge. The logistic loss is in bits."
        )

    def table(self) -> FigureTable:
        dataset, margins = self.data.training.dataset, self.data.margins
        values = np.column_stack([margins, *(loss(margins) for loss in LOSSES.values())]).tolist()
        return ["label", "margin", *LOSSES], (
            [dataset.classes[y], *row] for y, row in zip(dataset.y, values, strict=True)
        )

    def draw(self) -> None:
        data, theme = self.data, self.theme
        plot = self.axes("score for the correct class", "loss")
        plot.vb.setRange(xRange=(_LEFT, _RIGHT), yRange=(-0.2, _TOP), padding=0.02)
        x = union(np.linspace(_LEFT, _RIGHT, 71), [0, 1e-6, 1])
        colours = (theme.text, theme.bad, theme.good, class_colour(8), theme.accent)
        keys = []
        for (name, loss), colour in zip(LOSSES.items(), colours, strict=True):
            own = name == data.own
            if own or name != "squared hinge":
                self.line(plot, x, loss(x), colour, 2.5 if own else 1.2)
                keys.append(Key("1 per mistake" if name == "0-1" else name, colour))
        shown = np.clip(data.margins, -1 if data.own == "squared hinge" else _LEFT, _RIGHT)
        xy, points = np.column_stack([shown, LOSSES[data.own](shown)]), data.training.points
        plot.addItem(Markers(xy, points.labels[data.training.rows], class_styles(points), 9))
        self.legend(keys)
        self.hover_points(plot, xy[:, 0], xy[:, 1], self._describe)

    def _describe(self, at: int) -> Hit:
        margin = self.data.margins[at : at + 1]
        losses = (f"{name}: {compact(loss(margin)[0])}" for name, loss in LOSSES.items())
        return Hit("\n".join([f"margin: {compact(margin[0])}", *losses]))
