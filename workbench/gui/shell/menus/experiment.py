"""Training, and what can be done with the run in view."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QRadioButton

from workbench.engine.base.progress import Progress
from workbench.engine.model.file import MODEL_SUFFIX, save_model
from workbench.engine.runs.project import Record
from workbench.gui.dialogs.prompts import Question, ask_save_path
from workbench.gui.widgets.basic import having, label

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
        on_run(partial(_export_model, window)),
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


def _export_model(window: "MainWindow", record: Record) -> None:
    run, state = record.run, window.state
    learnt, total = len(run.split.train), len(run.corpus.labelled)
    as_scored = having(
        QRadioButton(f"As it is: learnt from {learnt:,} documents"), checked=True, objectName="as-scored"
    )
    refit = having(QRadioButton(f"Refit on all {total:,} labelled documents"), objectName="refit")
    note = label(
        "A refit usually does a little better, but nothing is left to score it on.", "muted", wrap=True
    )

    def export(on_all: bool) -> None:
        path = ask_save_path(
            window, "Export model", Path(run.corpus.name).stem, {MODEL_SUFFIX: "Workbench model"}
        )
        if path is None:
            return

        def work(progress: Progress) -> str:
            model = (run.full_model if on_all else run.model)(progress.part(0, 0.3))
            save_model(model, path, progress.part(0.3, 1))
            return f"Saved {path}. It learnt from {model.learnt_from}."

        state.jobs.start(("export", path), "Exporting the model", work, state.notify)

    if learnt == total:
        export(False)
        return
    text = f"Run {record.number} learnt from {learnt:,} of the {total:,} labelled documents."
    Question(
        window, "Export model", text, "Export…", lambda: export(refit.isChecked()), as_scored, refit, note
    ).open()
