"""MaxEnt's optimisers racing on one objective."""

import numpy as np

from workbench.engine.base.number_format import compact
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.maxent_studies import RACE_EPOCHS, compare_optimisers
from workbench.engine.runs.facets import facet
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Chart, Panel, Series, WideChartFigure
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.style import class_style
from workbench.plots.kinds.score_series import titled

# Weights are single precision, so a smaller gap than this is noise.
CLOSEST = 1e-4


def race_chart(run: Run, choices: Choices, progress: Progress) -> Chart:
    run = facet(run, choices.label, progress)
    task = task_of(run, choices)
    found = compare_optimisers(run, task, progress)
    best = min(float(lap.objective.min()) for lap in found.laps)
    panels = []
    for x_name, field in (("passes over the data", "passes"), ("seconds", "seconds")):
        series = []
        for at, lap in enumerate(found.laps):
            gap = np.maximum(100 * (lap.objective / best - 1), CLOSEST)
            series.append(Series(lap.optimizer, getattr(lap, field), gap, *class_style(at)))
        panels.append(Panel(x_name, "objective above the best (%)", series, log_x=True, log_y=True))
    caption = (
        f"Each line trains MaxEnt with L2 and C = {compact(found.cost)} on {found.documents:,} training "
        f"documents, for at most {RACE_EPOCHS} epochs. All optimisers look for the same weights. A line "
        "that falls sooner is better."
    )
    if found.absent:
        caption += f" These features do not suit {' or '.join(found.absent)}."
    return Chart(titled("Optimisers", task), caption, panels)


OPTIMISERS = PlotKind(
    "optimisers",
    "How fast each of MaxEnt's optimisers finds the best weights.",
    race_chart,
    WideChartFigure,
    ("word", "label"),
)
