"""What labels buy: the estimate as they grow, and useful choices against random ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.labelling.estimate import verdict
from workbench.engine.labelling.simulation import simulate
from workbench.engine.runs.checks import Estimate
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Chart, ChartFigure, Panel, Series
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.kinds.score_series import factor, held_name, score_panel, titled

# Labels for each class, within these bounds and half of the training texts.
_A_CLASS, _FEWEST, _MOST = 10, 200, 1000


def estimate_chart(curve: Sequence[Estimate]) -> Chart:
    x = np.array([each.labels for each in curve], float)
    low, high = 100 * np.array([each.evaluation.interval for each in curve]).T
    line = Series("", x, 100 * np.array([each.evaluation.accuracy for each in curve]), band=(low, high))
    panel = Panel("labels", "right (%)", [line], whole_x=True, y_limits=(0, 100))
    return Chart("Accuracy on the random checks", verdict(curve), [panel])


def labelling_curve(run: Run, choices: Choices, progress: Progress) -> Chart:
    task = task_of(run, choices)
    rows, held = run.first_pair(task)
    if run.split.chosen or not len(held) or len(rows) < 10:
        raise WorkbenchError(
            "To simulate labelling, the corpus needs labels that came with it, and some held-out documents."
        )
    labels = min(int(np.clip(_A_CLASS * len(np.unique(run.corpus.y[rows])), _FEWEST, _MOST)), len(rows) // 2)
    series = []
    for at, (strategy, title) in enumerate((("useful", "most useful"), ("random", "random"))):
        played = simulate(
            run.experiment, run.recipe, rows, held, labels, strategy, progress.part(at / 2, (at + 1) / 2)
        )
        x, y = np.array(played.curve)[:, 0], factor(run.metric) * np.array(played.scores)
        series.append(Series(title, x, y, "muted" if at else "accent", None, dashed=bool(at)))
    useful, chance = (run.metric.written(each.y[-1] / factor(run.metric)) for each in series)
    caption = (
        f"With {labels:,} labels, the score is {useful} if the most useful texts are labelled, and "
        f"{chance} if random ones are. Workbench hid the labels and simulated each way once. The scores "
        f"are from {len(held):,} {held_name(run)} documents."
    )
    panel = replace(score_panel("labels", run.metric, series), whole_x=True)
    return Chart(titled("Labelling useful texts or random ones", task), caption, [panel])


LABELLING = PlotKind(
    "labelling",
    "A simulation that compares labelling the most useful texts with labelling random ones.",
    labelling_curve,
    ChartFigure,
    routine=False,
)
