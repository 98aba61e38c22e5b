"""The score as the training part grows."""

from dataclasses import replace

import numpy as np

from workbench.engine.base.number_format import fixed
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.curves import REPEATS, size_curve
from workbench.engine.model.metrics import LOG_LOSS, Metric
from workbench.engine.runs.checks import NO_ESTIMATE
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Chart, ChartFigure, Series
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import PickedDocuments
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.kinds.score_series import (
    NOTHING_HELD,
    Others,
    curve_series,
    factor,
    metric_of,
    named,
    overlays,
    score_panel,
    titled,
)

# What a doubling of the texts must gain: points of a share, hundredths of kappa, or per cent of a loss.
WORTHWHILE = 1.0
FEWEST_TO_JUDGE = 40


def _verdict(held: Series, metric: Metric, scored: int) -> str:
    """Whether more texts would help, from what the last doubling gained."""
    x, y = (each[np.isfinite(held.y)] for each in (held.x, held.y * 100 / factor(metric)))
    if len(x) < 2 or scored < FEWEST_TO_JUDGE:
        return "Too few texts to tell whether more would help."
    half = float(np.interp(np.log(x[-1] / 2), np.log(x), y))
    loss = metric.direction < 0
    gain = 100 * (1 - y[-1] / half) if loss and half else y[-1] - half
    change = f"{abs(gain):.1f} points" if metric.is_share else fixed(abs(gain) / 100, 2)
    last = f"The last doubling {'gained' if gain > -0.05 else 'lost'} {change}."
    if loss:
        last = (
            f"The last doubling {'cut' if gain > -0.05 else 'raised'} the {metric.title} by {abs(gain):.0f}%."
        )
    # Near 100%, less than a point may be many of the errors, provided that it is more than a few texts.
    if gain >= (WORTHWHILE if loss else min(WORTHWHILE, max((100 - half) / 5, 300 / scored))):
        return f"Still {'falling' if loss else 'rising'}: more texts should help. {last}"
    if gain <= -WORTHWHILE:
        return f"No steady gain: more texts may not help. {last}"
    return f"Nearly level: more texts will help little. {last}"


def learning_curve(run: Run, choices: Choices, progress: Progress, others: Others = ()) -> Chart:
    task, share = task_of(run, choices), 1 / (1 + len(others))
    metric = metric_of(choices.metric, run.scheme, run.corpus.classes)
    curve = size_curve(run, task, metric, progress.part(0, share))
    held, train = curve_series(run, curve, metric)
    if run.evaluation is None:
        notes = [NOTHING_HELD]
    else:
        judged = run.evaluation.for_task(task)
        errors = PickedDocuments(judged.rows[~judged.correct], "Errors with all the training documents")
        held = replace(held, payloads=[*[None] * (len(curve.x) - 1), errors])
        scored = f"{len(judged):,} {held.label} documents"
        over = (
            f"{len(curve.shares)} folds"
            if run.split.folds
            else f"{REPEATS} random choices of the training texts"
        )
        verdict = _verdict(held, metric, len(judged))
        if run.split.chosen:
            verdict = "Only the fit to labels that were chosen. "
            verdict += run.estimate.in_words() if run.estimate else NO_ESTIMATE
        notes = [verdict, f"Scored on {scored}."]
        if held.band is not None:
            notes.append(f"The shading runs from the worst to the best of {over}.")

    def line_of(other: Run, progress: Progress) -> Series:
        lines = curve_series(other, size_curve(other, task_of(other, choices), metric, progress), metric)
        return lines[other.evaluation is None]

    level = np.full(len(curve.x), factor(metric) * curve.baseline[metric])
    baseline = Series(
        "class shares" if metric == LOG_LOSS else "guessing", curve.x, level, "faint", None, True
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
