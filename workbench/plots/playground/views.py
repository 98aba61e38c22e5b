"""The playground's plots by name, for its tab and for `workbench plot`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from workbench.engine.base.progress import Progress
from workbench.engine.base.registry import Registry
from workbench.engine.runs.run import Run
from workbench.engine.teaching.playground.sources import corpus_points
from workbench.engine.teaching.playground.training import Setup, Training, train
from workbench.plots.canvas.chart import ChartFigure
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import Figure
from workbench.plots.canvas.kind import PlotKind, task_of
from workbench.plots.playground.charts import degree_curve, history_at, lambda_curve
from workbench.plots.playground.hidden import HiddenSpaceFigure, UnitsFigure, hidden_space_at, units_at
from workbench.plots.playground.losses import LossFigure, losses_at
from workbench.plots.playground.network import DiagramFigure, diagram_at
from workbench.plots.playground.plane import PlaneFigure, PlanePicture
from workbench.plots.playground.scene import scene_of
from workbench.plots.playground.weight_plane import PenaltiesFigure, SurfaceFigure, penalties_at, surface_at

Compute = Callable[[Training, int, Progress], Any]


@dataclass(frozen=True)
class View:
    name: str
    title: str
    compute: Compute
    figure: type[Figure]
    # Whether it shows one step of training. Otherwise it trains many models, and is slow.
    stepwise: bool = True
    # Whether `compute` takes a `point`.
    pointwise: bool = False
    # Whether it takes the room of both small plots.
    large: bool = False

    def about(self, point: int) -> Compute:
        compute: Callable[..., Any] = self.compute
        return partial(compute, point=point) if self.pointwise else compute


VIEWS: Registry[View] = Registry(
    "view",
    [
        View("training", "Error during training", history_at, ChartFigure),
        View("losses", "Losses", losses_at, LossFigure),
        View("units", "Hidden units", units_at, UnitsFigure),
        View("hidden", "Hidden space", hidden_space_at, HiddenSpaceFigure),
        View("network", "Network diagram", diagram_at, DiagramFigure, pointwise=True, large=True),
        View("penalties", "L1 against L2", penalties_at, PenaltiesFigure, stepwise=False, large=True),
        View("surface", "Optimisers' paths", surface_at, SurfaceFigure, stepwise=False, large=True),
        View("degree", "Error by degree", degree_curve, ChartFigure, stepwise=False),
        View("lambda", "Error by λ", lambda_curve, ChartFigure, stepwise=False),
    ],
)


def _picture(training: Training, step: int, progress: Progress) -> PlanePicture:
    return PlanePicture(training.points, scene_of(training, step))


def _from_run(view: View, run: Run, choices: Choices, progress: Progress) -> Any:
    points = corpus_points(run.experiment, run.recipe, task_of(run, choices), choices.features, progress)
    training = train(points, Setup(run.recipe.learner, choices.degree), progress)
    return view.about(choices.point - 1)(training, training.clamp(choices.step), progress)


def _kind(name: str, help: str, view: View) -> PlotKind:
    reads = ("word", "features", "degree", *["step"] * view.stepwise, *["point"] * view.pointwise)
    return PlotKind(name, help, partial(_from_run, view), view.figure, reads, routine=False)


PLAYGROUND_KINDS = [
    _kind(
        "playground",
        "The learner on points in a plane, such as preset:xor.",
        View("", "", _picture, PlaneFigure),
    ),
    *(_kind(f"playground-{view.name}", f"{view.title}, in the playground.", view) for view in VIEWS),
]
