"""Editing the open corpus in the background."""

from collections.abc import Callable
from typing import TypeVar

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.relabelling import Relabelling
from workbench.gui.state.app_state import AppState

EDIT_JOB = "edit"
CHANGED = "The corpus changed before that edit was ready, so it was not made. Make it again."
BUSY = "The last edit is still being made. Make this one again in a moment."


Failed = Callable[[WorkbenchError], object]
Result = TypeVar("Result")


def _start(
    state: AppState,
    corpus: Corpus,
    title: str,
    work: Callable[[Progress], Result],
    apply: Callable[[Result], object],
    failed: Failed | None,
) -> None:
    """Run one edit at a time, and apply its result only if `corpus` is still the open corpus."""
    # Not `complain`, whose notice the next run would take away.
    refuse = failed or (lambda error: state.notify(str(error), level="error"))

    def landed(result: Result) -> object:
        return apply(result) if state.corpus is corpus else refuse(WorkbenchError(CHANGED))

    if state.jobs.running(EDIT_JOB):
        refuse(WorkbenchError(BUSY))
    else:
        state.jobs.start(EDIT_JOB, title, work, landed, refuse)


def start_edit(
    state: AppState,
    corpus: Corpus,
    description: str,
    change: Callable[[Progress], Corpus],
    done: Callable[[], object] = lambda: None,
    failed: Failed | None = None,
    before: Callable[[], object] = lambda: None,
) -> None:
    """Replace `corpus` with what `change` makes of it, provided that it is still the open corpus by then."""

    def work(progress: Progress) -> Corpus:
        edited = change(progress)
        # Cached here, so that the window does not have to count a large corpus.
        _ = edited.labelled, edited.kind, edited.task_names
        return edited

    def landed(edited: Corpus) -> None:
        before()
        if edited is not corpus:
            state.edit_corpus(edited, description)
        fresh = [line for line in edited.warnings if line not in corpus.warnings]
        state.notify(*fresh, level="warning", topic=EDIT_JOB)
        done()

    _start(state, corpus, "Editing the corpus", work, landed, failed)


def start_relabelling(
    state: AppState,
    corpus: Corpus,
    description: str,
    work: Callable[[Progress], Relabelling],
    failed: Failed | None = None,
) -> None:
    """As `start_edit`, for labels that take time to work out."""
    _start(state, corpus, "Labelling", work, lambda change: state.relabel(change, description), failed)
