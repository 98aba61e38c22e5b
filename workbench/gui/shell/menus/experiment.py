"""The Experiment menu: training, and what can be done with the run in view."""

from PySide6.QtWidgets import QLineEdit

from workbench.engine.cluster.opening import cluster_unavailable
from workbench.gui.dialogs.install_offer import offer_install
from workbench.gui.dialogs.prompts import Question
from workbench.gui.shell.services import Services
from workbench.gui.state.settings import choose_scheduler, chosen_scheduler
from workbench.gui.widgets.actions import Action, MenuEntry, Separator
from workbench.gui.widgets.basic import Note
from workbench.gui.widgets.wording import with_controls


def _ask_for_cluster(app: Services) -> None:
    # An address that was saved earlier can be cleared without the extra.
    missing = cluster_unavailable()
    if not chosen_scheduler() and offer_install(
        app.window, app.state, missing, lambda: _ask_for_cluster(app)
    ):
        return
    address = QLineEdit(chosen_scheduler(), placeholderText="tcp://HOST:8786")
    address.setObjectName("scheduler")
    address.setAccessibleName("Scheduler address")
    warning = (
        "Your texts and models are sent to the cluster, and Dask lets a scheduler run code on this computer. "
        "Use only one that you trust, on a network that you trust."
    )
    Question(
        app.window,
        "Cluster",
        "A Dask cluster can do the heavy work: finding the best model, filling the ablation grid, labelling "
        "texts in Apply, and reading many texts for Meaning. Its machines need this version of Workbench. "
        "Give the scheduler's address, or leave it empty to use this computer.",
        "Save",
        lambda: choose_scheduler(address.text().strip()),
        address,
        Note(with_controls(missing or warning)),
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
        f"Run {record.number} will be trained again on all the documents outside the test set. It will "
        f"then be scored on the {len(record.run.split.test):,} documents of the test set.\n\nDo this "
        "once, when you have made all your choices. If you change anything after you see the test score, "
        "the next test score will probably be too high. Reports say how many times the test set has been "
        f"opened ({earlier or 'none'} so far)."
    )
    Question(
        app.window, "Open the test set", text, "Open the test set", lambda: state.open_test(record)
    ).open()


ENTRIES: list[MenuEntry[Services]] = [
    Action("train", "&Train", lambda app: app.state.train(), shortcut="Ctrl+R", enabled=Services.has_project),
    Action(
        "cancel",
        "&Cancel",
        lambda app: app.state.cancel(),
        shortcut="Esc",
        enabled=lambda app: app.state.jobs.busy,
    ),
    Separator(),
    Action(
        "train-all",
        "Train &all learners",
        lambda app: app.navigation.show_tab("compare").start("all_learners"),
        enabled=Services.has_project,
    ),
    Action(
        "ablate",
        "A&blate the templates",
        lambda app: app.navigation.show_tab("compare").start("ablation"),
        enabled=Services.has_project,
    ),
    Action(
        "tune",
        "&Find the best model",
        lambda app: app.navigation.show_tab("compare").start("tuner"),
        enabled=Services.has_project,
    ),
    Action("cluster", "C&luster…", _ask_for_cluster),
    Separator(),
    Action(
        "pin",
        "&Pin or unpin this run",
        _toggle_pin,
        enabled=Services.has_run,
        help="Compare every other run with this one.",
    ),
    Action(
        "restore",
        "&Restore this run's recipe",
        lambda app: app.state.restore(app.state.record) if app.state.record else None,
        enabled=lambda app: app.state.run and app.state.run.recipe != app.state.recipe,
        help="Go back to the features, learner and settings of this run.",
    ),
    Separator(),
    Action(
        "open-test",
        "&Open the test set…",
        _open_test,
        enabled=lambda app: app.state.run and len(app.state.run.split.test),
        help="Score this run on the documents that were kept aside for the final test.",
    ),
    Action(
        "label-texts",
        "&Label texts with this run",
        lambda app: app.applying.label_the_corpus(),
        shortcut="Ctrl+L",
        enabled=Services.has_run,
        help="Label the corpus's unlabelled documents, or files that you drop.",
    ),
]
