"""Reading files as the corpus of a new project, in the background."""

from collections.abc import Sequence

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.pool import wants_labels
from workbench.engine.corpus.splitting.splits import FEWEST_TO_SCORE
from workbench.engine.reading.read import Ambiguous, ReadOptions, read_corpus, without_lack
from workbench.engine.runs.project import Project
from workbench.gui.state.app_state import AppState


def start_project(
    corpus: Corpus, sources: tuple[str, ...], reading: dict[str, object], progress: Progress
) -> Project:
    if not wants_labels(corpus):
        project = Project.start(corpus, sources, reading, progress)
        # A few typed lines are a worked example, whose sums must be short enough to check by hand.
        if not sources and len(corpus) < FEWEST_TO_SCORE and corpus.kind == "texts":
            project.recipe = project.recipe.with_templates(["words"])
        return project
    from workbench.engine.labelling.text_map import with_vectors_at_hand

    project = Project.start(without_lack(corpus), sources, reading, progress)
    project.recipe = with_vectors_at_hand(project.recipe, corpus)
    return project


def open_corpus(state: AppState, paths: Sequence[str]) -> None:
    def read(progress: Progress) -> Project:
        corpus = read_corpus(paths, ReadOptions(), progress, may_lack_labels=True)
        return start_project(corpus, tuple(paths), {}, progress)

    def failed(error: WorkbenchError) -> None:
        state.complain(error)
        if isinstance(error, Ambiguous):
            state.ambiguous.emit(list(paths))

    state.open_project(read, failed)
