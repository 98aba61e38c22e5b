"""How the top weights grow as the penalty eases, under L1 and under L2."""

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.maxent_studies import weight_path
from workbench.engine.runs.facets import facet
from workbench.engine.runs.run import Run
from workbench.plots.canvas.chart import Chart, Panel, Series, WideChartFigure
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.canvas.style import class_style
from workbench.plots.kinds.score_series import titled


def path_chart(run: Run, choices: Choices, progress: Progress) -> Chart:
    if len(choices.classes) > 1:
        raise WorkbenchError("This plot shows one class against all the others. Give only one class.")
    run = facet(run, "".join(choices.classes) or choices.label, progress)
    task = task_of(run, choices)
    path = weight_path(run, task, "".join(choices.classes), choices.top, progress)
    panels = []
    for penalty, weights in path.weights.items():
        series = [
            Series(name, path.costs, weights[:, at], *class_style(at))
            for at, name in enumerate(path.features)
        ]
        title = f"{penalty}: up to {path.used[penalty].max():,} features"
        panels.append(Panel("C (λ = 1/C)", "weight", series, title, log_x=True))
    caption = (
        f"These are MaxEnt's weights for {path.label} against the rest, on {path.documents:,} training "
        "documents. As C grows, the penalty on weights gets weaker. L1 then adds features one at a time, "
        "while L2 gives every feature some weight."
    )
    return Chart(titled("Regularisation path", task), caption, panels)


WEIGHT_PATH = PlotKind(
    "path",
    "How the top weights change as C grows, with an L1 and with an L2 penalty.",
    path_chart,
    WideChartFigure,
    ("word", "label", "classes", "top"),
)
