"""Training every learner, searching for the best model, and where that search runs."""

from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QLineEdit

from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.settings import chosen_scheduler, settings
from workbench.gui.widgets.basic import label

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def install(window: "MainWindow") -> None:
    add, state, place = window.commands.add, window.state, ("Experiment", 1)

    def compare_tab() -> Any:
        return window.show_tab("compare")

    add(
        place,
        "train-all",
        "Train &all learners",
        lambda: compare_tab().train_all(),
        enabled=lambda: state.project,
    )
    add(place, "tune", "&Find the best model", lambda: compare_tab().tune(), enabled=lambda: state.project)
    add(place, "cluster", "C&luster…", lambda: _ask_for_cluster(window))


def _ask_for_cluster(window: "MainWindow") -> None:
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
        window,
        "Cluster",
        '"Find the best model" can run its trials on a Dask cluster whose machines have this version of '
        "Workbench. Give the scheduler's address, or leave it empty to use this computer.",
        "Save",
        lambda: settings().setValue("scheduler", address.text().strip()),
        address,
        label(missing or warning, "muted", wrap=True),
    ).open()
