"""Editing the open corpus in the background."""

from collections.abc import Callable

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.relabelling import Relabelling
from workbench.gui.state.app_state import AppState

EDIT_JOB = "edit"
CHANGED = "The corpus changed before that edit was ready, so it was not made. Make it again."
BUSY = "The last edit is still being made. Make this one again in a moment."


def start_edit(
    state: AppState,
    corpus: Corpus,
    description: str,
    change: Callable[[Progress], Corpus],
    done: Callable[[], object] | None = None,
    failed: Callable[[WorkbenchError], object] | None = None,
    before: Callable[[], object] = lambda: None,
) -> None:
    """Replace `corpus` with what `change` makes of it, provided that it is still the open corpus by then."""
    # Not `complain`, whose notice the next run would take away.
    refuse = failed or (lambda error: state.notify(str(error), level="error"))

    def work(progress: Progress) -> Corpus:
        edited = change(progress)
        # Cached here, so that the window does not have to count a large corpus.
        _ = edited.labelled, edited.kind, edited.task_names
        return edited

    def landed(edited: Corpus) -> None:
        if state.corpus is not corpus:
            refuse(WorkbenchError(CHANGED))
            return
        before()
        if edited is not corpus:
            state.edit_corpus(edited, description)
        fresh = [line for line in edited.warnings if line not in corpus.warnings]
        state.notify(*fresh, level="warning", topic=EDIT_JOB)
        if done:
            done()

    if state.jobs.running(EDIT_JOB):
        refuse(WorkbenchError(BUSY))
    else:
        state.jobs.start(EDIT_JOB, "Editing the corpus", work, landed, refuse)


def start_relabelling(
    state: AppState,
    corpus: Corpus,
    description: str,
    work: Callable[[Progress], Relabelling],
    failed: Callable[[WorkbenchError], object] | None = None,
    done: Callable[[], object] = lambda: None,
) -> None:
    """As `start_edit`, for labels that take time to work out."""
    refuse = failed or (lambda error: state.notify(str(error), level="error"))

    def landed(change: Relabelling) -> None:
        if state.corpus is corpus:
            state.relabel(change, description)
            done()
        else:
            refuse(WorkbenchError(CHANGED))

    if state.jobs.running(EDIT_JOB):
        refuse(WorkbenchError(BUSY))
    else:
        state.jobs.start(EDIT_JOB, "Labelling", work, landed, refuse)
