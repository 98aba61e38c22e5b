"""Asking a language model in the background, and giving the corpus its answers."""

from functools import partial

from workbench.engine.asking.requests import Replies
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.labelling.language_model import Asking
from workbench.gui.state.app_state import ASK_JOB, AppState, Send

_READ_JOB, _TOPIC = "read replies", "language model"
_RESUME = "The answers that arrived are stored, so if you ask again, only the other texts are sent."


def start_asking_model(state: AppState, asking: Asking, send: Send) -> None:
    """The user may go on labelling meanwhile. If it stops early, the answers so far are still taken."""
    project = state.project

    def work(progress: Progress) -> Replies:
        send(progress)
        return _read(asking, progress)

    def take(replies: Replies, stopped: str = "") -> None:
        if project is None or state.project is not project:
            return
        lines = [stopped, _RESUME] if stopped else []
        # A few answers must not take the place of a whole earlier set.
        replaces = asking.replaces(project.corpus)
        if any(replies.replies) and not (stopped and replaces):
            state.edit_corpus(asking.applied(replies, project.corpus), f"ask {asking.asked_with.model:.30}")
            lines += [
                f"The language model answered for {counted(replies.labelled, 'text')}.",
                *replies.warnings,
            ]
            lines += ["These answers replace its earlier ones. Edit > Undo brings those back."] * replaces
        is_fault = stopped not in ("", "Cancelled.")
        state.notify(*lines, level="error" if is_fault else "warning" if lines[1:] else "info", topic=_TOPIC)

    def take_so_far(why: WorkbenchError | str = "Cancelled.") -> None:
        state.jobs.start(_READ_JOB, "", partial(_read, asking), partial(take, stopped=str(why)), silent=True)

    state.notify(topic=_TOPIC)
    state.jobs.start(ASK_JOB, "Asking the language model", work, take, take_so_far, stopped=take_so_far)


def _read(asking: Asking, progress: Progress) -> Replies:
    replies = asking.replies(progress)
    # Cached here, so that the window does not have to parse them.
    _ = replies.labels
    return replies
