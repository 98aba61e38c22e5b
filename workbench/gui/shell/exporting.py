"""Writing what the run in view has made to files of the user's choice, in the background."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.model.model import Model
from workbench.engine.storage.project_file import snapshot
from workbench.engine.workflows.exports import write_matrix, write_weights
from workbench.engine.workflows.predict import Documents, Labelling, unlabelled, write_predictions
from workbench.engine.workflows.reproduction import Reproduction, file_stem
from workbench.engine.writing.atomic import check_destination, write_text
from workbench.gui.dialogs.prompts import ask_save_path
from workbench.gui.state.project_store import Keeper
from workbench.gui.widgets.wording import without_flags

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow
    from workbench.plots.output.report import Picture, Report

GetModel = Callable[[Progress], Model]
_TABLES = {".csv": "CSV", ".xlsx": "Excel workbook", ".jsonl": "JSON Lines", ".tsv": "Tab-separated text"}


def _ask(
    window: "MainWindow", what: str, name: str, kinds: dict[str, str], inputs: Sequence[str] = ()
) -> Path | None:
    """Where to write. A file that the window has read from is refused."""
    path = ask_save_path(window, f"Export {what}", f"{file_stem(name)}-{what.split()[-1]}", kinds)
    try:
        if path:
            check_destination(
                path, [*inputs, *(window.state.project.sources if window.state.project else ())]
            )
    except WorkbenchError as error:
        window.state.complain(error)
        return None
    return path


def _start(window: "MainWindow", path: Path, work: Callable[[Progress], str]) -> None:
    def done(line: str) -> None:
        window.state.notify(topic="error")
        window.state.notify(line)

    window.state.jobs.start(("export", path), f"Writing {path.name}", work, done)


def export_weights(window: "MainWindow", name: str, model: GetModel) -> None:
    if path := _ask(window, "weights", name, _TABLES):

        def work(progress: Progress) -> str:
            write_weights(model(progress.part(0, 0.2)), path, progress.part(0.2, 1))
            return f"Saved {path}."

        _start(window, path, work)


def export_predictions(
    window: "MainWindow", name: str, model: GetModel, documents: Documents, inputs: Sequence[str] = ()
) -> None:
    if path := _ask(window, "predictions", name, _TABLES, inputs):

        def work(progress: Progress) -> str:
            labelling = Labelling(model(progress), documents, progress)
            write_predictions(path, labelling, progress)
            saved = f"Labelled {counted(labelling.count, 'document')} and saved {path}."
            return " ".join([saved, *map(without_flags, labelling.warnings)])

        _start(window, path, work)


class Exports:
    """Of the run that is in view when it is made."""

    def __init__(self, window: "MainWindow") -> None:
        state, keeper = window.state, window.findChild(Keeper)
        assert state.project and state.record and keeper
        self._window, self._task, self._run = window, state.task, state.record.run
        self._project = snapshot(state.project)
        self._record = self._project.records[state.project.records.index(state.record)]
        self._name = self._project.corpus.name
        self._how = Reproduction.of(self._project, self._record, str(keeper.path) if keeper.path else None)
        self._reminder = ""
        if self._how.project_file and (keeper.unsaved or not keeper.path):
            self._reminder = f" To reproduce the run, save the project too, as {self._how.project_file}."

    def weights(self) -> None:
        export_weights(self._window, self._name, self._run.model)

    def predictions(self) -> None:
        documents = unlabelled(self._project.corpus, self._window.state.visible_rows())
        export_predictions(self._window, self._name, self._run.model, documents)

    def matrix(self) -> None:
        if path := _ask(self._window, "feature matrix", self._name, {".svm": "SVMlight or LIBSVM"}):

            def work(progress: Progress) -> str:
                _, *beside = write_matrix(self._run, self._task, path, progress)
                names = " and ".join(each.name for each in beside)
                return f"Saved the training part as {path}, with {names} beside it."

            _start(self._window, path, work)

    def script(self) -> None:
        if path := _ask(self._window, "Python script", self._name, {".py": "Python script"}):

            def work(_: Progress) -> str:
                write_text(path, [self._how.script()])
                return f"Saved {path}.{self._reminder}"

            _start(self._window, path, work)

    def report(self) -> None:
        from workbench.plots.output.report import gather

        if path := _ask(self._window, "report", self._name, {".html": "Web page"}):
            self._window.state.jobs.start(
                ("export", path),
                "Preparing the report",
                lambda progress: gather(self._project, self._record, self._how, self._task, progress),
                lambda report: self._draw(report, [], path),
            )

    def _draw(self, report: "Report", pictures: "list[Picture]", path: Path) -> None:
        """Plots are drawn on this thread, so one at a time, with the window's events in between."""
        from workbench.plots.output.report import picture, write_report

        def write(_: Progress) -> str:
            write_report(report, pictures, path)
            return f"Saved {path}.{self._reminder}"

        if len(pictures) == len(report.plots):
            _start(self._window, path, write)
            return
        self._window.state.jobs.start(
            ("export", path),
            "Drawing the report's plots",
            lambda _: None,
            lambda _: self._draw(report, [*pictures, picture(*report.plots[len(pictures)])], path),
        )
