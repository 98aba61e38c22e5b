"""The Edit menu: undoing and redoing edits of the corpus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence

from workbench.engine.labelling.bulk import Removal, bulk_actions
from workbench.engine.runs.project import Revision
from workbench.gui.shell.services import Services
from workbench.gui.state.edits import EDIT_JOB
from workbench.gui.widgets.actions import Action, MenuEntry, Submenu


def _step(app: Services, *, back: bool) -> None:
    app.state.notify(topic=EDIT_JOB)
    app.state.step_edits(back)


def _latest(revisions: list[Revision]) -> str:
    return " ".join(revisions[-1].edit.split()) if revisions else ""


def _removals(app: Services) -> list[tuple[str, Callable[[], object]]]:
    project = app.state.project

    def remove(removal: Removal, corpus: object) -> None:
        if app.state.corpus is corpus:
            app.state.relabel(removal.change, f"remove “{removal.title}”", retrain=True)

    return [
        (f"{each.title[:1].upper()}{each.title[1:]}", partial(remove, each, app.state.corpus))
        for each in (bulk_actions(project) if project else ())
    ]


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
    Submenu(name="remove-bulk", text="Remove a &bulk action", items=_removals, empty="There is none"),
]
