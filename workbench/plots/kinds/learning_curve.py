"""The score as the training part grows."""

from dataclasses import replace

import numpy as np

from workbench.engine.analysis.curves import REPEATS, size_curve
from workbench.engine.base.progress import Progress
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Chart, ChartFigure, Series
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import Documents
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.kinds.score_series import (
    Others,
    curve_series,
    factor,
    named,
    overlays,
    score_panel,
    titled,
)


def learning_curve(run: Run, choices: Choices, progress: Progress, others: Others = ()) -> Chart:
    task, metric, share = task_of(run, choices), choices.metric, 1 / (1 + len(others))
    curve = size_curve(run, task, metric, progress.part(0, share))
    held, train = curve_series(run, curve, metric)
    if run.evaluation is None:
        notes = ["Nothing is held out, so only the training score is drawn."]
    else:
        judged = run.evaluation.for_task(task)
        errors = Documents(judged.rows[~judged.correct], "Errors with all the training documents")
        held = replace(held, payloads=[*[None] * (len(curve.x) - 1), errors])
        scored = f"{len(judged):,} {held.label} documents"
        over = f"{len(curve.shares)} folds" if run.split.folds else f"{REPEATS} draws"
        notes = [
            f"Scored on {scored}. The band spans {over}. If the line still improves, more data will help."
        ]

    def line_of(other: Run, progress: Progress) -> Series:
        lines = curve_series(other, size_curve(other, task_of(other, choices), metric, progress), metric)
        return lines[other.evaluation is None]

    level = np.full(len(curve.x), factor(metric) * curve.baseline[metric])
    baseline = Series(
        "class shares" if metric == "log-loss" else "majority", curve.x, level, "faint", None, True
    )
    series = [
        named(held, run, others),
        train,
        *overlays(others, line_of, progress.part(share, 1), notes),
        baseline,
    ]
    panel = replace(score_panel("training documents", metric, series), log_x=True, x_ticks=curve.x.tolist())
    return Chart(titled("Learning curve", task), " ".join(notes), [panel])


LEARNING_CURVE = PlotKind(
    "learning-curve", "The score as the training part grows.", learning_curve, ChartFigure, ("word", "metric")
)
