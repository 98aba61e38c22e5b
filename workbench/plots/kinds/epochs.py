"""The scores, the objective and the mistakes after each pass over the training data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.model.metrics import LOG_LOSS, Metric
from workbench.engine.runs.history import MOST_WATCHED_ROWS, Epoch, record_history
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Chart, Panel, Series, WideChartFigure
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.kinds.score_series import (
    NOTHING_HELD,
    Others,
    factor,
    held_name,
    metric_of,
    named,
    overlays,
    score_panel,
    titled,
)

NOTICEABLE = 1.0
LOSS = "training loss"


def _series(label: str, history: Sequence[Epoch], values: Iterable[float | None]) -> Series:
    return Series(label, np.array([each.epoch for each in history], float), np.array(list(values), float))


def _score_series(history: Sequence[Epoch], metric: Metric, held: str) -> list[Series]:
    lines = []
    for label, parts in ((held, [each.dev for each in history]), ("train", [each.train for each in history])):
        values = (part.to_json().get(metric.key) if part else None for part in parts)
        line = _series(label, history, values)
        lines.append(replace(line, y=factor(metric) * line.y))
    return [lines[0], replace(lines[1], symbol=None, dashed=True)]


def _verdict(lines: Sequence[Series], metric: Metric, held: str) -> str:
    line = next((each for each in lines if each.label == held), None)
    if line is None:
        return ""
    # Higher is better, in hundredths or in per cent of the least loss.
    y = 100 * line.y / (-(np.nanmin(line.y) or 1) if metric.direction < 0 else factor(metric))
    peak = int(np.nanargmax(y))
    if y[peak] - y[-1] > NOTICEABLE:
        return (
            f"The score was best at epoch {line.x[peak]:.0f} and then got worse. The model may be "
            "overfitting."
        )
    settled = int(np.flatnonzero(y >= y[peak] - NOTICEABLE)[0])
    if settled == len(y) - 1 > 0:
        return "Still improving: more passes over the texts (epochs) may help."
    return f"Near its best from epoch {line.x[settled]:.0f}: more passes over the texts change little."


def _as_it_stands(history: Sequence[Epoch], metric: Metric) -> str:
    """A costly learner holds out some of its own training documents, and is not watched on the dev part."""
    best, now = history[-1].best_epoch, history[-1]
    if now.dev is None:
        return "There are too few training documents to hold any out."
    at = next((each for each in history if each.epoch == best), now)
    score = metric.written((at.dev or now.dev).to_json()[metric.key])
    return (
        f"{f'Epoch {best} was kept, with' if best else 'So far,'} {score} on the held-out documents. Those "
        "are training documents that were set aside to choose the epoch, so the run's own score may "
        "differ. The train line and the loss are measured on the batches that the model has just been "
        "trained on."
    )


def history_chart(
    history: Sequence[Epoch],
    metric: Metric,
    held: str = "held-out",
    extra: Sequence[Series] = (),
    costly: bool = False,
) -> Chart:
    """Quick enough to call as each epoch of a training arrives."""
    scores = score_panel("epoch", metric, [*_score_series(history, metric, held), *extra])
    best = history[-1].best_epoch
    panels = [replace(scores, rule=(best, "kept" if costly else "early stop") if best else None)]
    for name, field, colour in (
        (LOSS if costly else "objective", "objective", "muted"),
        ("training mistakes", "mistakes", "bad"),
    ):
        line = replace(_series("", history, (getattr(each, field) for each in history)), colour=colour)
        if len(known := line.y[np.isfinite(line.y)]):
            steep = field == "objective" and 0 < 30 * known.min() < known.max()
            panels.append(
                Panel("epoch", name, [line], log_y=steep, y_limits=(-np.inf if steep else 0, np.inf))
            )
    return Chart(
        "Training by epoch",
        _as_it_stands(history, metric) if costly else _verdict(scores.series, metric, held),
        [replace(panel, whole_x=True) for panel in panels],
    )


def _history(run: Run, choices: Choices, metric: Metric, progress: Progress) -> Sequence[Epoch]:
    learner, task = run.recipe.learner, task_of(run, choices)
    if "epochs" not in learner.options():
        raise WorkbenchError(
            f"{learner.title} learns in one pass, so it has no epochs. Try the perceptron, MaxEnt or an SVM."
        )
    if learner.costly:
        if not run.history:
            raise WorkbenchError("This run's epochs were not recorded.")
        return run.history
    if metric == LOG_LOSS and not learner.probabilistic:
        raise WorkbenchError(
            f"{learner.title} has no probabilities until it is trained. Choose another measure."
        )
    if run.history and metric.key in run.history[0].train.to_json():
        return run.history
    return record_history(run.experiment, run.recipe, *run.first_pair(task), progress)


def _held_name(run: Run) -> str:
    return "held-out" if run.learner.costly else held_name(run)


def epochs(run: Run, choices: Choices, progress: Progress, others: Others = ()) -> Chart:
    task, share, notes = task_of(run, choices), 1 / (1 + len(others)), list[str]()
    metric = metric_of(choices.metric, run.scheme, run.corpus.classes)
    history = _history(run, choices, metric, progress.part(0, share))

    def line_of(other: Run, progress: Progress) -> Series:
        lines = _score_series(_history(other, choices, metric, progress), metric, _held_name(other))
        return lines[other.evaluation is None]

    extra = list(overlays(others, line_of, progress.part(share, 1), notes))
    chart = history_chart(history, metric, _held_name(run), extra, run.learner.costly)
    scores, *rest = chart.panels
    lines = [*(named(own, run, others) for own in scores.series[:1]), *scores.series[1:]]
    chart = replace(chart, panels=[replace(scores, series=lines), *rest])
    if run.learner.costly:
        return replace(chart, caption=" ".join([chart.caption, *notes]))
    held = len(run.first_pair(task)[1])
    scored = f"{min(held, MOST_WATCHED_ROWS):,} {held_name(run)} documents"
    where = f"{chart.caption} Scored on {scored}{' of the first part' if run.split.folds else ''}."
    notes.insert(0, where if held else NOTHING_HELD)
    return replace(chart, title=titled(chart.title, task), caption=" ".join(notes))


EPOCHS = PlotKind(
    "epochs",
    "The scores, objective and mistakes after each epoch.",
    epochs,
    WideChartFigure,
    ("word", "metric"),
)
