"""Training and held-out scores across the range of one numeric option."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import compact
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.curves import numeric_options, option_curve, present_value
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Chart, ChartFigure, Series
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.kinds.score_series import (
    NOTHING_HELD,
    Others,
    curve_series,
    metric_of,
    named,
    overlays,
    score_panel,
    titled,
)


@dataclass(frozen=True)
class Setting:
    """The payload of a click on a point of the curve."""

    key: str
    value: float


def by_option(run: Run, choices: Choices, progress: Progress, others: Others = ()) -> Chart:
    options, task, metric = (
        numeric_options(run.recipe),
        task_of(run, choices),
        metric_of(choices.metric, run.scheme, run.corpus.classes),
    )
    if not options:
        raise WorkbenchError(f"{run.recipe.learner.title} has no numeric option to vary.")
    key, share = choices.vary or next(iter(options)), 1 / (1 + len(others))
    curve = option_curve(run, task, key, metric, progress.part(0, share), choices.consent)
    settings = [Setting(key, value) for value in curve.x.tolist()]
    held, train = (replace(line, payloads=settings) for line in curve_series(run, curve, metric))
    if np.isfinite(held.y).any():
        best = curve.x[np.nanargmax(metric.direction * held.y)]
        notes = [f"The best {held.label} score is at {key} = {compact(best)}."]
        if held.band is not None:
            notes.append(
                f"The shaded band shows the worst and the best score of the {len(curve.shares)} parts of "
                "the cross-validation."
            )
        notes += [
            "Where the train score is far better, the model overfits. Where both scores are poor, it "
            "underfits."
        ]
    else:
        notes = [NOTHING_HELD]
    if np.isnan(train.y).any():
        notes.append("A gap in the line marks a value with which training failed.")

    def line_of(other: Run, progress: Progress) -> Series:
        found = option_curve(other, task_of(other, choices), key, metric, progress)
        return curve_series(other, found, metric)[other.evaluation is None]

    present, log = present_value(run, key), options[key].log and curve.x[0] > 0
    series = [named(held, run, others), train, *overlays(others, line_of, progress.part(share, 1), notes)]
    panel = replace(
        score_panel("C (λ = 1/C)" if key == "C" else key, metric, series),
        log_x=log,
        x_ticks=curve.x.tolist(),
        rule=None if present is None or (log and present <= 0) else (present, "this run"),
    )
    return Chart(titled(f"Score by {key}", task), " ".join(notes), [panel])


OPTION_CURVE = PlotKind(
    "option-curve",
    "How the score changes with the value of one option.",
    by_option,
    ChartFigure,
    ("word", "metric", "vary"),
)
