"""The score as the training part grows."""

from dataclasses import replace

import numpy as np

from workbench.engine.base.number_format import fixed
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.curves import REPEATS, size_curve
from workbench.engine.model.metrics import LOG_LOSS, Metric
from workbench.engine.runs.checks import NO_ESTIMATE
from workbench.engine.runs.run import Run, run_recipe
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
# With fewer, a real gain is easily missed, so nobody is told to stop.
FEWEST_FOR_NO = 200


def _verdict(held: Series, metric: Metric, scored: int) -> str:
    """Whether more texts would help, from what the last doubling gained."""
    x, y = (each[np.isfinite(held.y)] for each in (held.x, held.y * 100 / factor(metric)))
    if len(x) < 2 or scored < FEWEST_TO_JUDGE:
        return "There are too few texts to tell whether more would help."
    half = float(np.interp(np.log(x[-1] / 2), np.log(x), y))
    loss = metric.direction < 0
    gain = 100 * (1 - y[-1] / half) if loss and half else y[-1] - half
    change = f"{abs(gain):.1f} points" if metric.is_share else fixed(abs(gain) / 100, 2)
    last = f"The last doubling of the training texts {'gained' if gain > -0.05 else 'lost'} {change}."
    if loss:
        last = (
            f"The last doubling of the training texts {'cut' if gain > -0.05 else 'raised'} the "
            f"{metric.title} by {abs(gain):.0f}%."
        )
    # Near 100%, less than a point may be many of the errors, provided that it is more than a few texts.
    if gain >= (WORTHWHILE if loss else min(WORTHWHILE, max((100 - half) / 5, 300 / scored))):
        return f"Still {'falling' if loss else 'rising'}: more texts should help. {last}"
    if scored < FEWEST_FOR_NO:
        return f"No clear gain, but too few texts were scored to be sure. {last}"
    if gain <= -WORTHWHILE:
        return f"No steady gain: more texts may not help. {last}"
    return f"Almost flat: more texts will not help much. {last}"


def _quick_rival(run: Run, progress: Progress) -> Others:
    """The corpus's default learner, on the documents that a costly learner's curve uses."""
    train, held = run.first_pair()
    recipe, split = run.recipe.without_cost(run.corpus), replace(run.split, train=train, dev=held, folds=())
    rival = run_recipe(run.experiment, recipe, progress, split=run.split if run.estimate else split)
    return [(recipe.learner.name, rival)]


def overtaking(own: Series, other: Series, name: str, metric: Metric) -> str:
    """From what size on one line stays ahead of another."""
    known = np.isfinite(other.y)
    ahead = metric.direction * (own.y - np.interp(np.log(own.x), np.log(other.x[known]), other.y[known])) > 0
    if not ahead[-1]:
        return f"With all the training documents, it is not ahead of {name}."
    if ahead.all():
        return f"It is ahead of {name} at every size tried."
    last_behind = int(np.flatnonzero(~ahead)[-1])
    low, high = own.x[last_behind : last_behind + 2]
    return f"It overtakes {name} between {low:,.0f} and {high:,.0f} training documents."


def learning_curve(run: Run, choices: Choices, progress: Progress, others: Others = ()) -> Chart:
    task, costly = task_of(run, choices), run.learner.costly
    share = 0.9 if costly else 1 / (1 + len(others))
    metric = metric_of(choices.metric, run.scheme, run.corpus.classes)
    curve = size_curve(run, task, metric, progress.part(0, share), choices.consent)
    if costly and not others and run.evaluation:
        others = _quick_rival(run, progress.quiet())
    held, train = curve_series(run, curve, metric)
    checks = run.estimate.evaluation.for_task(task) if run.estimate else None
    if not (judged := checks or (run.evaluation and run.evaluation.for_task(task))):
        notes = [NOTHING_HELD]
    else:
        errors = PickedDocuments(judged.rows[~judged.correct], "Errors with all the training documents")
        held = replace(held, payloads=[*[None] * (len(curve.x) - 1), errors])
        verdict, scored = _verdict(held, metric, len(judged)), f"{len(judged):,} {held.label} documents"
        over = f"{REPEATS} random choices of the training texts"
        if checks:
            held, scored = replace(held, label="checks", payloads=None), counted(len(checks), "random check")
        elif run.split.chosen:
            verdict = (
                "This is not the score on new texts. These texts were selected, and not drawn at random. "
                f"{NO_ESTIMATE}"
            )
        notes = [verdict, f"Scored on {scored}."]
        over = (
            f"the {len(curve.shares)} parts of the cross-validation"
            if run.split.folds and not checks
            else over
        )
        if held.band is not None:
            notes.append(f"The shaded band shows the worst and the best score of {over}.")

    def line_of(other: Run, progress: Progress) -> Series:
        lines = curve_series(other, size_curve(other, task_of(other, choices), metric, progress), metric)
        return replace(lines[0], label="checks") if other.estimate else lines[other.evaluation is None]

    level = np.full(len(curve.x), factor(metric) * curve.baseline[metric])
    baseline = Series(
        "class shares" if metric == LOG_LOSS else "guessing", curve.x, level, "faint", None, True
    )
    rivals = list(overlays(others, line_of, progress.part(share, 1), notes))
    if costly and run.evaluation and rivals:
        notes.insert(0, overtaking(held, rivals[0], rivals[0].label.partition(", ")[2], metric))
        notes.append("Each size was trained once, so a small gap may be chance.")
    if run.learner.shares_target_words and run.corpus.tasks:
        notes.append(
            "The models of this curve were trained on this word alone. The run was trained on all the "
            "words together."
        )
    series = [named(held, run, others), train, *rivals, baseline]
    panel = replace(score_panel("training documents", metric, series), log_x=True, x_ticks=curve.x.tolist())
    return Chart(titled("Learning curve", task), " ".join(notes), [panel])


LEARNING_CURVE = PlotKind(
    "learning-curve",
    "How the score changes as the training set grows.",
    learning_curve,
    ChartFigure,
    ("word", "metric"),
)
