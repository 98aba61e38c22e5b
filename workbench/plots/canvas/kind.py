"""A kind of plot: how its numbers are computed, and what draws them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import listed
from workbench.engine.base.progress import Progress
from workbench.engine.runs.run import Run
from workbench.plots.canvas.choices import Choices
from workbench.plots.canvas.figure import Figure


@dataclass(frozen=True)
class PlotKind:
    name: str
    help: str
    # Runs on a worker and touches no Qt. Raises `WorkbenchError` when the run has no such plot.
    compute: Callable[[Run, Choices, Progress], Any]
    figure: type[Figure]
    # The names of the `Choices` that it reads.
    reads: tuple[str, ...] = ("word",)
    # Whether "export all" and the report include it.
    routine: bool = True

    def draw(self, data: Any) -> Figure:
        figure = self.figure()
        figure.set_data(data)
        return figure


def task_of(run: Run, choices: Choices) -> str:
    """The chosen target word, or else the first."""
    names = run.corpus.task_names
    if choices.word and choices.word not in names:
        cure = (
            f"Choose from: {listed(list(names), most=60)}."
            if run.corpus.tasks
            else "It has no target words, so leave this choice out."
        )
        raise WorkbenchError(f'{run.corpus.name} has no target word "{choices.word}". {cure}')
    return choices.word or run.corpus.first_task
