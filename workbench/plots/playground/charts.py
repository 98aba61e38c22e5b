"""The playground's line charts: training as it went, and error by degree and by λ."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.teaching.playground.sweeps import by_degree, by_penalty, sweep
from workbench.engine.teaching.playground.training import Setup, Training
from workbench.plots.canvas.chart import Chart, Panel, Series

_MOST_SCORED = 60
# A bound further than this above the mistakes would flatten them.
_FARTHEST_BOUND = 30


def _errors(x: Array, errors: Array, payloads: list[Setup] | None = None) -> list[Series]:
    both = [
        Series("held out", x, 100 * errors[:, 1], payloads=payloads),
        Series("training", x, 100 * errors[:, 0], "muted", "s", dashed=True, payloads=payloads),
    ]
    return [series for series in both if np.isfinite(series.y).any()]


def _subject(training: Training) -> str:
    return f"{training.setup.learner.title} on {training.points.name}"


def history_at(training: Training, step: int, progress: Progress) -> Chart:
    if training.by_example:
        return _mistakes(training, step)
    indices = np.unique(np.linspace(0, len(training.steps) - 1, _MOST_SCORED).round().astype(int))
    epochs = np.array([training.steps[at].epoch for at in indices], float)
    series = _errors(epochs, np.array([training.errors(at) for at in indices]))
    rule = (training.steps[step].epoch, "now")
    panel = Panel(
        "epoch", "error (%)", series, log_x=epochs[-1] > 50, whole_x=True, rule=rule, y_limits=(0, 100)
    )
    return Chart(
        f"Training: {_subject(training)}",
        "The share of wrong points after each epoch.",
        [panel],
    )


def _mistakes(training: Training, step: int) -> Chart:
    count = len(training.rows)
    seen = np.array([at if each.visit else each.epoch * count for at, each in enumerate(training.steps)])
    mistakes = np.array([each.mistakes for each in training.steps], float)
    series = [Series("mistakes", seen, mistakes, symbol=None)]
    caption = (
        "Training ends after an epoch with no mistake. If a line separates the classes, there are "
        "at most (R/γ)² mistakes."
    )
    if bound := training.bound:
        near = bound.bound <= _FARTHEST_BOUND * max(mistakes[-1], 1)
        level = np.full(2, bound.bound if near else np.nan)
        name = f"bound {bound.bound:,.1f}{'' if near else ', far above'}"
        series.append(Series(name, seen[[0, -1]], level, "bad", None, dashed=True))
    panel = Panel(
        "points visited", "mistakes", series, whole_x=True, rule=(seen[step], "now"), y_limits=(0, np.inf)
    )
    return Chart(f"Mistakes: {_subject(training)}", caption, [panel])


def _swept(
    training: Training, name: str, setups: dict[float, Setup], now: float | None, progress: Progress
) -> Chart:
    tried = list(setups.values())
    series = _errors(np.array(list(setups), float), sweep(training.points, tried, progress), tried)
    rule = (now, "now") if now else None
    panel = Panel(
        name, "error (%)", series, log_x=name == "λ", x_ticks=list(setups), rule=rule, y_limits=(0, 100)
    )
    caption = "Each point is a fully trained model. A wide gap between the curves means that it overfits."
    return Chart(f"Error by {name}: {_subject(training)}", caption, [panel])


def degree_curve(training: Training, step: int, progress: Progress) -> Chart:
    return _swept(training, "degree", by_degree(training.setup), training.setup.degree, progress)


def lambda_curve(training: Training, step: int, progress: Progress) -> Chart:
    cost = training.chosen.get("C") or training.setup.learner.values().get("C")
    return _swept(training, "λ", by_penalty(training.setup), cost and 1 / cost, progress)
