"""Claimed probabilities against how often they came true."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.evaluation.calibration import Reliability
from workbench.engine.runs.facets import facet
from workbench.engine.runs.held_out import held_out_probabilities, scored
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import Figure, FigureTable, Hit, PickedDocuments
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.marks import Key
from workbench.plots.canvas.style import class_colour
from workbench.plots.kinds.class_choice import chosen_class_ids


@dataclass(frozen=True, eq=False)
class CalibrationData:
    reliability: Reliability
    rows: Rows
    scored_on: str
    # The class whose probability is judged, with its style; None for each document's predicted class.
    subject: tuple[str, int] | None


def calibration_data(run: Run, choices: Choices, progress: Progress) -> CalibrationData:
    """The first named class; else the second of two, or whichever is predicted."""
    run = facet(run, choices.label, progress)
    evaluation, classes = scored(run, task_of(run, choices)), run.corpus.classes
    class_id = next(iter(chosen_class_ids(run.corpus, choices).tolist()), 1 if len(classes) == 2 else None)
    class_ids = evaluation.before_vote if class_id is None else np.full(len(evaluation), class_id)
    claimed = held_out_probabilities(run, evaluation, progress)[np.arange(len(evaluation)), class_ids]
    subject = None if class_id is None else (classes[class_id], run.corpus.styles[class_id])
    reliability = Reliability.of(claimed, evaluation.is_right(class_ids), evaluation.unit_numbers)
    return CalibrationData(reliability, evaluation.rows, run.scored_on, subject)


class CalibrationFigure(Figure):
    data: CalibrationData
    usual_size = (620, 560)

    def draw(self) -> None:
        bins, subject = self.data.reliability, self.data.subject
        name = subject[0] if subject else "the predicted class"
        colour = class_colour(subject[1]) if subject else self.theme.accent
        plot = self.axes("predicted probability (%)", "how often it was right (%)")
        plot.vb.setRange(xRange=(0, 100), yRange=(0, 100), padding=0.03)
        x, y = 100 * bins.claimed, 100 * bins.observed
        self.line(plot, (0, 100), (0, 100), self.theme.faint, 1, dashed=True)
        whiskers = np.column_stack([100 * bins.intervals, np.full(len(x), np.nan)])
        self.line(plot, x.repeat(3), whiskers.ravel(), self.theme.faint, 1)
        self.line(plot, x, y, colour)
        self.markers(plot, x, y, colour, size=9)
        self.legend([Key(name, colour, "o"), Key("perfect", self.theme.faint, dashed=True)])

        def describe(at: int) -> Hit:
            rows = self.data.rows[bins.members[at]]
            found = PickedDocuments(rows, f"given about {x[at]:.0f}% for {name}")
            return Hit(
                f"{len(rows):,} documents\npredicted {x[at]:.1f}%, right in {y[at]:.1f}% of them", found
            )

        self.hover_points(plot, x, y, describe)

    def title(self) -> str:
        return "Calibration"

    def caption(self) -> str:
        gap = 100 * self.data.reliability.error
        return (
            f"The probabilities {'can' if gap < 5 else 'should not'} be trusted: on average they are "
            f"{gap:.1f} points from the truth. Below the diagonal, the model is too confident. The "
            f"{len(self.data.rows):,} documents ({self.data.scored_on}) are grouped by probability, and "
            "each group has a 95% interval."
        )

    def table(self) -> FigureTable:
        bins = self.data.reliability
        numbers = np.column_stack([bins.claimed, bins.observed, bins.intervals]).tolist()
        rows = ((len(members), *row) for members, row in zip(bins.members, numbers, strict=True))
        return ("documents", "claimed", "observed", "low", "high"), rows


CALIBRATION = PlotKind(
    "calibration",
    "Whether answers given with 80% probability are right 80% of the time, and so on.",
    calibration_data,
    CalibrationFigure,
    ("word", "label", "classes"),
)
