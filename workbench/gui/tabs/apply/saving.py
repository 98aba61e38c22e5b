"""The files that Apply writes: the user's sheet with labels, the summary, and the model as Python."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.engine.applying.portable.export import portable_recipe, refusal, write_portable
from workbench.engine.base.progress import Progress
from workbench.engine.model.model import Model
from workbench.engine.runs.run import Run, run_recipe
from workbench.engine.workflows.batch_report import batch_report
from workbench.engine.workflows.sheets import write_predictions
from workbench.gui.dialogs.destinations import after_copy_warning, ask_destination, start_writing
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.state.applying import ApplyingState
from workbench.gui.state.drawing import drawing
from workbench.plots.canvas.steps import Draw
from workbench.plots.output import summary


def export_sheet(
    parent: QWidget, state: AppState, kind: str = "predictions", indicators: bool = False
) -> None:
    applying = state.part(ApplyingState)
    outcome, texts, least = applying.outcome, applying.texts, applying.least
    if outcome is None or texts is None:
        return
    latest = applying.up_to_date()

    def write(path: Path, progress: Progress) -> str:
        notes, record = [f"Saved {path}."], latest(progress).record
        columns: dict[str, Any] = {"least": least, "record": record, "indicators": indicators}
        write_predictions(path, [outcome.results], progress, keep_types=True, warn=notes.append, **columns)
        return " ".join(notes)

    def ask() -> None:
        if path := ask_destination(parent, state, kind, texts.name, texts.paths):
            start_writing(state, path, partial(write, path))

    after_copy_warning(parent, outcome.results.corpus, ask)


def export_summary(parent: QWidget, state: AppState, *, with_shares_tab: bool = True) -> None:
    applying = state.part(ApplyingState)
    outcome, texts, palette = applying.outcome, applying.texts, applying.palette
    if outcome and texts and (path := ask_destination(parent, state, "summary", texts.name, texts.paths)):
        latest, title, margin = applying.up_to_date(), applying.title, applying.margin
        tables = [(with_shares_tab and applying.by) or (), *applying.breakdowns]

        def write(progress: Progress, draw: Draw) -> None:
            summary.save(batch_report(latest(progress), progress, title, tables, margin), palette, path, draw)

        start_writing(state, path, drawing(write))


def export_standalone(parent: QWidget, state: AppState) -> None:
    """A run that cannot be exported as it is may first be trained again without what stands in the way."""
    source = state.part(ApplyingState).source

    def write(name: str, of: Run | Model) -> None:
        def work(path: Path, progress: Progress) -> None:
            write_portable(of.model(progress) if isinstance(of, Run) else of, path, progress)

        if path := ask_destination(parent, state, "standalone", name):
            start_writing(state, path, partial(work, path))

    if not isinstance(source, Run):
        if source and (obstacle := refusal(source[1], source[1].recipe)):
            state.complain(obstacle)
        elif source:
            write(*source)
        return
    recipe, project = portable_recipe(source.recipe)[0], state.project

    def trained(run: Run) -> None:
        if state.project is project:
            state.add_run(run)
            write(run.corpus.name, run)

    def retrain() -> None:
        state.jobs.start("train", "Training", partial(run_recipe, source.experiment, recipe), trained)

    if not (obstacle := refusal(source.corpus, source.recipe)):
        write(source.corpus.name, source)
    elif not source.corpus.has_standalone_texts:
        state.complain(obstacle)
    else:
        text = f"{obstacle}\n\nTrain a new run without that, and export it? It would be: {recipe.describe()}."
        Question(parent, "Export the model as Python", text, "Retrain and export…", retrain).open()
