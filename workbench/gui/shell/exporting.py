"""Writing what the run in view has made to files of the user's choice, in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QRadioButton, QWidget

from workbench.engine.applying.returning import final_labels
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.learners.cost import Consent
from workbench.engine.model.file import save_model
from workbench.engine.model.model import Model
from workbench.engine.runs.project import Project, RunRecord
from workbench.engine.storage.project_file import snapshot
from workbench.engine.workflows.exports import write_matrix, write_weights
from workbench.engine.workflows.predict import PredictionStream, unlabelled
from workbench.engine.workflows.reproduction import Reproduction
from workbench.engine.workflows.sheets import write_predictions
from workbench.engine.writing.atomic import write_text
from workbench.gui.dialogs.destinations import after_copy_warning, ask_destination, start_writing
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.state.drawing import drawing
from workbench.gui.state.project_store import ProjectStore
from workbench.gui.widgets.basic import Note, having
from workbench.gui.widgets.wording import with_controls
from workbench.plots.canvas.steps import Draw

GetModel = Callable[[Progress], Model]


@dataclass(frozen=True)
class _RunInView:
    """A snapshot, which later changes in the window leave alone."""

    project: Project
    record: RunRecord
    task: str
    how: Reproduction
    reminder: str

    @property
    def name(self) -> str:
        return self.project.corpus.name


class Exports:
    def __init__(self, window: QWidget, state: AppState, store: ProjectStore) -> None:
        self._window, self._state, self._store = window, state, store

    def _run_in_view(self) -> _RunInView:
        state, store = self._state, self._store
        assert state.project and state.record
        project = snapshot(state.project)
        record = project.records[state.project.records.index(state.record)]
        how = Reproduction.of(project, record, str(store.path) if store.path else None)
        reminder = ""
        if how.project_file and (store.unsaved or not store.path):
            reminder = f" To reproduce the run, save the project too, as {how.project_file}."
        return _RunInView(project, record, state.task, how, reminder)

    def _ask(self, kind: str, name: str) -> Path | None:
        return ask_destination(self._window, self._state, kind, name)

    def _export(self, kind: str, name: str, write: Callable[[Path, Progress], str | None]) -> None:
        """Ask for a path, and write there in the background. `write` may give the notice that follows."""
        if path := self._ask(kind, name):
            start_writing(self._state, path, partial(write, path))

    def weights_of(self, name: str, model: GetModel) -> None:
        def write(path: Path, progress: Progress) -> None:
            write_weights(model(progress.part(0, 0.2)), path, progress.part(0.2, 1))

        self._export("weights", name, write)

    def model(self) -> None:
        window, record = self._window, self._state.record
        assert record is not None
        run = record.run
        learnt, total = len(run.split.train), len(run.corpus.learnable)
        as_scored = having(
            QRadioButton(f"Export it as it is, trained on {learnt:,} documents"),
            checked=True,
            objectName="as-scored",
        )
        refit = having(
            QRadioButton(f"First train it again on all {total:,} labelled documents"), objectName="refit"
        )
        sealed = len(run.split.test)
        cost = " It also learns from the test set, which counts as opening that set." if sealed else ""
        note = Note(
            "A model that is trained on all the documents is usually a little better, but no documents "
            f"are left to score it on.{cost}"
        )

        def write(on_all: bool, path: Path, progress: Progress, consent: Consent) -> str:
            share = 0.95 if run.learner.costly else 0.3
            model = (run.full_model if on_all else run.model)(progress.part(0, share), consent)
            save_model(model, path, progress.part(share, 1))
            return f"Saved {path}. It was trained on {model.learnt_from}."

        def saved(line: str) -> None:
            self._state.notify(topic="error")
            self._state.notify(line)

        def export(on_all: bool) -> None:
            if path := self._ask("model", run.corpus.name):
                purpose, work = "The model to export has not been trained yet.", partial(write, on_all, path)
                self._state.start_asking(("export", path), f"Writing {path.name}", purpose, work, saved)

        if learnt == total:
            export(False)
            return
        text = f"Run {record.number} was trained on {learnt:,} of the {total:,} labelled documents."
        Question(
            window, "Export model", text, "Export…", lambda: export(refit.isChecked()), as_scored, refit, note
        ).open()

    def weights(self) -> None:
        shown = self._run_in_view()
        self.weights_of(shown.name, shown.record.run.model)

    def predictions(self) -> None:
        shown = self._run_in_view()
        documents = unlabelled(shown.project.corpus, self._state.split)

        def write(path: Path, progress: Progress) -> str:
            labelling = PredictionStream(shown.record.run.model(progress), documents, progress)
            (found,) = labelling
            record = final_labels(found, shown.project.corpus, progress)
            write_predictions(path, [found], progress, record=record)
            saved = f"Labelled {counted(labelling.count, 'document')} and saved {path}."
            return " ".join([saved, *map(with_controls, labelling.warnings)])

        after_copy_warning(
            self._window, shown.project.corpus, partial(self._export, "predictions", shown.name, write)
        )

    def matrix(self) -> None:
        shown = self._run_in_view()

        def write(path: Path, progress: Progress) -> str:
            _, *beside = write_matrix(shown.record.run, shown.task, path, progress)
            names = " and ".join(each.name for each in beside)
            return f"Saved the training set as {path}, with {names} beside it."

        self._export("matrix", shown.name, write)

    def script(self) -> None:
        shown = self._run_in_view()

        def write(path: Path, _: Progress) -> str:
            write_text(path, [shown.how.script()])
            return f"Saved {path}.{shown.reminder}"

        self._export("script", shown.name, write)

    def report(self) -> None:
        from workbench.plots.output.report import gather, picture, write_report

        shown = self._run_in_view()

        def write(path: Path, progress: Progress, draw: Draw) -> str:
            report = gather(shown.project, shown.record, shown.how, shown.task, progress)
            progress.update("Drawing the report's plots")
            write_report(report, [picture(*plot, draw) for plot in report.plots], path)
            return f"Saved {path}.{shown.reminder}"

        if path := self._ask("report", shown.name):
            start_writing(self._state, path, drawing(partial(write, path)))
