"""What the curves of scores share: their axis, their lines and their other runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.curves import Curve
from workbench.engine.corpus.splitting.splits import FIT_TO_CHOSEN
from workbench.engine.model.metrics import LOG_LOSS, Metric
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Panel, Series

# Runs to lay over a curve, each with its name.
Others = Sequence[tuple[str, Run]]

CHOSEN = "selected"
_NAMES_IN_FILES = {"validation": "dev", CHOSEN: "chosen"}
NOTHING_HELD = "Nothing is held out, so only the training score is drawn."
_OTHER_STYLES = (("#c2571a", "s"), ("#2a9d8f", "t"), ("#a55fc4", "d"), ("#8a8f2a", "t1"), ("#d1568c", "p"))


def metric_of(name: str, scheme: LabelScheme, classes: Sequence[str]) -> Metric:
    """For a value of the choice `metric`."""
    return LOG_LOSS if name == LOG_LOSS.name else scheme.metric_named(name, classes)


def factor(metric: Metric) -> int:
    return 100 if metric.is_share else 1


def held_name(run: Run) -> str:
    if run.split.chosen:
        return CHOSEN
    return "held-out" if run.split.folds else run.split.scored_in_words


def titled(title: str, task: str) -> str:
    return f"{title}: {task}" if task else title


def score_panel(x_name: str, metric: Metric, series: Sequence[Series]) -> Panel:
    shown = [each for each in series if np.isfinite(each.y).any()]
    chosen = metric != LOG_LOSS and any(each.label.startswith(CHOSEN) for each in series)
    y_name = (FIT_TO_CHOSEN if chosen else metric.title) + " (%)" * metric.is_share
    low, high = (factor(metric) * limit for limit in metric.limits)
    return Panel(x_name, y_name, shown, y_limits=(low, high), names_in_files=_NAMES_IN_FILES)


def curve_series(run: Run, curve: Curve, metric: Metric) -> tuple[Series, Series]:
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
