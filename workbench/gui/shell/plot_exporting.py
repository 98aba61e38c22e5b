"""Exporting the plots in view, or every plot of a run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.runs.run import Run
from workbench.engine.writing.exports import EXPORTS
from workbench.gui.dialogs.prompts import Question, ask_folder, unused_path
from workbench.gui.state.app_state import AppState
from workbench.gui.state.drawing import drawing
from workbench.gui.widgets.basic import Choice
from workbench.plots.canvas.choices import Choices

if TYPE_CHECKING:
    from workbench.plots.canvas.kind import PlotKind


def export_plot(window: QWidget, state: AppState) -> None:
    from workbench.gui.dialogs.plot_export import ExportDialog
    from workbench.gui.views.plot_card import PlotCard

    cards = [card for card in window.findChildren(PlotCard) if card.isVisible() and card.has_plot]
    if cards:
        ExportDialog([card.figure for card in cards], window).open()
    else:
        state.notify("No plot is in view. Open a corpus, then choose a tab that has one, such as Overview.")


def export_all_plots(window: QWidget, state: AppState) -> None:
    kind = Choice("Format", ((title, suffix[1:]) for suffix, title in EXPORTS["plot"].formats.items()))
    run, task = state.run, state.task

    def choose_folder() -> None:
        if run and (folder := ask_folder(window, "Export all plots to")):
            _AllPlots(state, run, task, Path(folder), kind.currentData()).advance()

    text = "Every plot of the run in view is saved in a folder of your choice. No file there is replaced."
    Question(window, "Export all plots", text, "Choose a folder…", choose_folder, kind).open()


class _AllPlots:
    """Computes one plot at a time in the background, and saves each as it arrives."""

    def __init__(self, state: AppState, run: Run, task: str, folder: Path, suffix: str) -> None:
        from workbench.plots.registry import PLOTS

        self._state, self._run, self._choices = state, run, Choices(word=task, label=state.label)
        self._folder, self._suffix = folder, suffix
        self._kinds: Iterator[PlotKind] = (kind for kind in PLOTS if kind.routine)
        self._saved, self._skipped = 0, list[str]()

    def advance(self) -> None:
        kind = next(self._kinds, None)
        if kind is None:
            self._report()
            return
        self._state.jobs.start(
            self,
            f"Exporting {kind.name}",
            partial(kind.compute, self._run, self._choices),
            partial(self._save, kind),
            partial(self._skip, kind),
            stopped=self._report,
        )

    def _save(self, kind: "PlotKind", data: Any) -> None:
        from workbench.plots.output.export import save_new

        path = unused_path(self._folder / f"{kind.name}.{self._suffix}")
        work = drawing(lambda _, draw: save_new(kind.figure, data, path, draw))
        self._state.jobs.start(
            self, f"Saving {path.name}", work, self._count, partial(self._skip, kind), stopped=self._report
        )

    def _count(self, _: None) -> None:
        self._saved += 1
        self.advance()

    def _skip(self, kind: "PlotKind", error: WorkbenchError) -> None:
        self._skipped.append(f"No {kind.name}: {error}")
        self.advance()

    def _report(self) -> None:
        self._state.notify(f"Plots saved in {self._folder}: {self._saved}.", *self._skipped)
