"""The Edit menu: undoing and redoing edits of the corpus."""

from functools import partial

from PySide6.QtGui import QKeySequence

from workbench.engine.runs.project import Revision
from workbench.gui.shell.services import Services
from workbench.gui.state.edits import EDIT_JOB
from workbench.gui.widgets.actions import Action, MenuEntry


def _step(app: Services, *, back: bool) -> None:
    app.state.notify(topic=EDIT_JOB)
    app.state.step_edits(back)


def _latest(revisions: list[Revision]) -> str:
    return " ".join(revisions[-1].edit.split()) if revisions else ""


ENTRIES: list[MenuEntry[Services]] = [
    Action(
        "undo",
        "&Undo",
        partial(_step, back=True),
        shortcut=QKeySequence.StandardKey.Undo,
        enabled=lambda app: app.state.project and app.state.project.undo,
        detail=lambda app: _latest(app.state.project.undo if app.state.project else []),
    ),
    Action(
        "redo",
        "&Redo",
        partial(_step, back=False),
        shortcut=QKeySequence.StandardKey.Redo,
        enabled=lambda app: app.state.project and app.state.project.redo,
        detail=lambda app: _latest(app.state.project.redo if app.state.project else []),
    ),
]
