"""The Experiment menu: training, and what can be done with the run in view."""

from PySide6.QtWidgets import QLineEdit

from workbench.gui.dialogs.prompts import Question
from workbench.gui.shell.services import Services
from workbench.gui.state.settings import chosen_scheduler, settings
from workbench.gui.widgets.actions import Action, Entry, Separator
from workbench.gui.widgets.basic import Note


def _ask_for_cluster(app: Services) -> None:
    from workbench.engine.tuning.tune import cluster_unavailable

    missing = cluster_unavailable()
    address = QLineEdit(chosen_scheduler(), placeholderText="tcp://HOST:8786")
    address.setObjectName("scheduler")
    address.setAccessibleName("Scheduler address")
    address.setEnabled(not missing or bool(address.text()))
    warning = (
        "Training documents are sent to the cluster, and Dask lets a scheduler run code on this computer. "
        "Use only one that you trust, on a network that you trust."
    )
    Question(
        app.window,
        "Cluster",
        '"Find the best model" can run its trials on a Dask cluster whose machines have this version of '
        "Workbench. Give the scheduler's address, or leave it empty to use this computer.",
        "Save",
        lambda: settings().setValue("scheduler", address.text().strip()),
        address,
        Note(missing or warning),
    ).open()


def _toggle_pin(app: Services) -> None:
    state = app.state
    if state.project:
        state.pin(None if state.project.pinned is state.record else state.record)


def _open_test(app: Services) -> None:
    state, record = app.state, app.state.record
    assert record is not None
    earlier = len(state.project.openings) if state.project else 0
    text = (
        f"Run {record.number} will be refitted on all unsealed documents and scored on the "
        f"{len(record.run.split.test):,} sealed ones.\n\nDo this once, when you have made your choices: "
        "anything that you change after seeing the test score makes that score too kind. Each opening is "
        f"counted and printed in reports ({earlier or 'none'} so far)."
    )
    Question(
        app.window, "Open the test set", text, "Open the test set", lambda: state.open_test(record)
    ).open()


ENTRIES: list[Entry[Services]] = [
    Action(
        name="train",
        text="&Train",
        run=lambda app: app.state.train(),
        shortcut="Ctrl+R",
        enabled=lambda app: app.state.project,
    ),
    Action(
        name="cancel",
        text="&Cancel",
        run=lambda app: app.state.cancel(),
        shortcut="Esc",
        enabled=lambda app: app.state.jobs.busy,
    ),
    Separator(),
    Action(
        name="train-all",
        text="Train &all learners",
        run=lambda app: app.navigation.show_tab("compare").start("all_learners"),
        enabled=lambda app: app.state.project,
    ),
    Action(
        name="ablate",
        text="A&blate the templates",
        run=lambda app: app.navigation.show_tab("compare").start("ablation"),
        enabled=lambda app: app.state.project,
    ),
    Action(
        name="tune",
        text="&Find the best model",
        run=lambda app: app.navigation.show_tab("compare").start("tuner"),
        enabled=lambda app: app.state.project,
    ),
    Action(name="cluster", text="C&luster…", run=_ask_for_cluster),
    Separator(),
    Action(
        name="pin",
        text="&Pin or unpin this run",
        run=_toggle_pin,
        enabled=lambda app: app.state.record,
        help="Measure every other run against this one.",
    ),
    Action(
        name="restore",
        text="&Restore this run's recipe",
        run=lambda app: app.state.restore(app.state.record) if app.state.record else None,
        enabled=lambda app: app.state.run and app.state.run.recipe != app.state.recipe,
        help="Set the recipe back to that of this run.",
    ),
    Separator(),
    Action(
        name="open-test",
        text="&Open the test set…",
        run=_open_test,
        enabled=lambda app: app.state.run and len(app.state.run.split.test),
        help="Score this run on the sealed documents.",
    ),
    Action(
        name="label-texts",
        text="&Label texts with this run",
        run=lambda app: app.applying.label_the_corpus(),
        shortcut="Ctrl+L",
        enabled=lambda app: app.state.record,
        help="Label the corpus's unlabelled documents, or files that you drop.",
    ),
]
