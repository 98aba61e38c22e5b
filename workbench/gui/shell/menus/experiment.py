"""Training, and what can be done with the run in view."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from workbench.engine.runs.project import Record
from workbench.gui.dialogs.prompts import Question

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def install(window: "MainWindow") -> None:
    add, state = window.commands.add, window.state

    def on_run(act: Callable[[Record], None]) -> Callable[[], None]:
        return lambda: act(state.record) if state.record else None

    def pin() -> None:
        if state.project:
            state.pin(None if state.project.pinned is state.record else state.record)

    add(("Experiment", 0), "train", "&Train", state.train, "Ctrl+R", lambda: state.project)
    add(("Experiment", 0), "cancel", "&Cancel", state.cancel, "Esc", lambda: state.jobs.busy)
    add(
        ("Experiment", 2),
        "pin",
        "&Pin or unpin this run",
        pin,
        enabled=lambda: state.record,
        help="Measure every other run against this one.",
    )
    add(
        ("Experiment", 2),
        "restore",
        "&Restore this run's recipe",
        on_run(state.restore),
        enabled=lambda: state.run and state.run.recipe != state.recipe,
        help="Set the recipe back to that of this run.",
    )
    add(
        ("Experiment", 3),
        "open-test",
        "&Open the test set…",
        on_run(partial(_open_test, window)),
        enabled=lambda: state.run and len(state.run.split.test),
        help="Score this run on the sealed documents.",
    )
    add(
        ("File", 3),
        "export-model",
        "Export &model…",
        lambda: window.exports.model(),
        # Under X11, text boxes keep Ctrl+E for themselves.
        "Ctrl+Shift+M",
        enabled=lambda: state.record,
        help="Save this run's model as one file that labels raw text.",
    )


def _open_test(window: "MainWindow", record: Record) -> None:
    state = window.state
    earlier = len(state.project.openings) if state.project else 0
    text = (
        f"Run {record.number} will be refitted on all unsealed documents and scored on the "
        f"{len(record.run.split.test):,} sealed ones.\n\nDo this once, when you have made your choices: "
        "anything that you change after seeing the test score makes that score too kind. Each opening is "
        f"counted and printed in reports ({earlier or 'none'} so far)."
    )
    Question(window, "Open the test set", text, "Open the test set", lambda: state.open_test(record)).open()
