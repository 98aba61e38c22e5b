"""What the curves of scores share: their axis, their lines and their other runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.curves import Curve
from workbench.engine.corpus.splitting.splits import FIT_TO_CHOSEN
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Panel, Series

# Runs to lay over a curve, each with its name.
Others = Sequence[tuple[str, Run]]

METRIC_NAMES = {"accuracy": "accuracy (%)", "macro-f1": "macro-F1 (%)", "log-loss": "log loss"}
CHOSEN = "chosen"
NOTHING_HELD = "Nothing is held out, so only the training score is drawn."
_OTHER_STYLES = (("#c2571a", "s"), ("#2a9d8f", "t"), ("#a55fc4", "d"), ("#8a8f2a", "t1"), ("#d1568c", "p"))


def factor(metric: str) -> int:
    return 1 if metric == "log-loss" else 100


def held_name(run: Run) -> str:
    if run.split.chosen:
        return CHOSEN
    return "held-out" if run.split.folds else run.split.scored_on


def titled(title: str, task: str) -> str:
    return f"{title}: {task}" if task else title


def score_panel(x_name: str, metric: str, series: Sequence[Series]) -> Panel:
    shown = [each for each in series if np.isfinite(each.y).any()]
    y_name = METRIC_NAMES[metric]
    if metric == "accuracy" and any(each.label.startswith(CHOSEN) for each in series):
        y_name = f"{FIT_TO_CHOSEN} (%)"
    return Panel(x_name, y_name, shown, y_limits=(0, np.inf if metric == "log-loss" else 100))


def curve_series(run: Run, curve: Curve, metric: str) -> tuple[Series, Series]:
    """The held-out line with its band, and the training line."""
    held, train = (factor(metric) * part[metric] for part in (curve.held, curve.train))
    band = (held.min(axis=0), held.max(axis=0)) if len(held) > 1 else None
    return (
        Series(held_name(run), curve.x, curve.mean(held), band=band),
        Series("train", curve.x, curve.mean(train), symbol=None, dashed=True),
    )


def named(line: Series, run: Run, others: Others) -> Series:
    """Among the lines of other learners, a run's own says which learner it is of."""
    learner = run.recipe.learner.name
    mixed = any(other.recipe.learner.name != learner for _, other in others)
    return replace(line, label=f"{line.label}, {learner}") if mixed else line


def overlays(
    others: Others, line_of: Callable[[Run, Progress], Series], progress: Progress, notes: list[str]
) -> Iterator[Series]:
    """Each other run's line in a style of its own. One that has no such line is named in `notes`."""
    for at, (name, run) in enumerate(others):
        try:
            line = line_of(run, progress.part(at / len(others), (at + 1) / len(others)))
        except WorkbenchError:
            notes.append(f"There is no such curve for {name}.")
            continue
        colour, symbol = _OTHER_STYLES[at % len(_OTHER_STYLES)]
        yield replace(line, label=f"{line.label}, {name}", colour=colour, symbol=symbol, band=None)
