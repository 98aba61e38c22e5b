"""Reading files as the corpus of a new project, in the background."""

from collections.abc import Sequence

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.reading.read import Ambiguous, ReadOptions, read_corpus
from workbench.engine.runs.project import Project
from workbench.engine.workflows.starting import start_project
from workbench.gui.state.app_state import AppState


def open_corpus(state: AppState, paths: Sequence[str]) -> None:
    def read(progress: Progress) -> Project:
        corpus = read_corpus(paths, ReadOptions(), progress, may_lack_labels=True)
        return start_project(corpus, tuple(paths), {}, progress)

    def failed(error: WorkbenchError) -> None:
        state.complain(error)
        if isinstance(error, Ambiguous):
            state.ambiguous.emit(list(paths))

    state.open_project(read, failed)
