"""The File menu: opening, saving and exporting."""

from functools import partial

from PySide6.QtGui import QKeySequence

from workbench.engine.corpus.labels.origins import SAMPLED
from workbench.engine.reading.read import ReadOptions
from workbench.engine.reading.samples import PREFIX, SAMPLES
from workbench.gui.dialogs.prompts import ask_files, ask_folder
from workbench.gui.shell.plot_exporting import export_all_plots, export_plot
from workbench.gui.shell.services import Services
from workbench.gui.state.autosaves import left_behind
from workbench.gui.state.settings import recent_files
from workbench.gui.widgets.actions import Action, MenuEntry, Separator, Submenu
from workbench.gui.widgets.table import Table


def _open_folder(app: Services) -> None:
    if folder := ask_folder(app.window, "Open a folder with a folder or file for each class"):
        app.open([folder])


def _paste(app: Services) -> None:
    from workbench.gui.dialogs.importing import PasteDialog

    PasteDialog(app.window, app.state).open()


def _download(app: Services) -> None:
    from workbench.gui.dialogs.downloading import DownloadDialog

    DownloadDialog(app.window, app.state).open()


def _export_table(app: Services) -> None:
    from workbench.gui.dialogs.table_export import TableDialog

    shown = [each for each in app.window.findChildren(Table) if each.isVisible() and each.columns]
    # The one in use comes first, and the list of runs, which is always there, last.
    shown.sort(key=lambda each: (not each.hasFocus(), each.objectName() == "runs"))
    if shown:
        TableDialog([each.contents() for each in shown], app.window).open()
    else:
        app.state.notify("No table is in view. Choose a tab that has one, such as Errors.")


def _has_results(app: Services) -> bool:
    return app.applies and app.applying.outcome is not None


def _can_export_predictions(app: Services) -> bool:
    corpus = app.state.corpus
    unlabelled = corpus is not None and len(corpus.labelled_by(*SAMPLED)) < len(corpus)
    return _has_results(app) or (unlabelled and app.state.record is not None and not app.saved_model)


def _export_predictions(app: Services, kind: str = "predictions") -> None:
    from workbench.gui.tabs.apply.saving import export_sheet

    if _has_results(app):
        export_sheet(app.window, app.state, kind)
    else:
        app.exports.predictions()


def _export_summary(app: Services) -> None:
    from workbench.gui.tabs.apply.saving import export_summary

    export_summary(app.window, app.state)


def _export_standalone(app: Services) -> None:
    from workbench.gui.tabs.apply.saving import export_standalone

    export_standalone(app.window, app.state)


def _export_weights(app: Services) -> None:
    if saved := app.saved_model:
        app.exports.weights_of(saved[0], lambda _: saved[1])
    else:
        app.exports.weights()


ENTRIES: list[MenuEntry[Services]] = [
    Action(
        "open",
        "&Open…",
        lambda app: app.open(
            ask_files(
                app.window, "Choose texts to label" if app.labels_drops else "Open a corpus, project or model"
            )
        ),
        shortcut=QKeySequence.StandardKey.Open,
    ),
    Action("open-folder", "Open &folder…", _open_folder, shortcut="Ctrl+Shift+O"),
    Submenu(
        name="samples",
        text="Open sa&mple",
        items=lambda app: [(each.title, partial(app.open, [PREFIX + each.name])) for each in SAMPLES],
    ),
    Submenu(
        name="recent",
        text="Open &recent",
        items=lambda app: [(path, partial(app.open, [path])) for path in recent_files()],
    ),
    Action(
        "open-preview",
        "Open with pre&view…",
        lambda app: app.imports.preview(ask_files(app.window, "Open with preview"), ReadOptions()),
    ),
    Separator(),
    Action(
        "paste-corpus",
        "&Type or paste a corpus…",
        _paste,
        shortcut=QKeySequence.StandardKey.New,
        help="A few lines are enough for a worked example.",
    ),
    Action(
        "get-corpus",
        "&Get a real corpus…",
        _download,
        help="Download a public corpus from its publisher.",
    ),
    Separator(),
    Action(
        "save-project",
        "&Save project",
        lambda app: app.saving.save(),
        shortcut=QKeySequence.StandardKey.Save,
        enabled=Services.has_project,
    ),
    Action(
        "save-project-as",
        "Save project &as…",
        lambda app: app.saving.save_as(),
        shortcut="Ctrl+Shift+S",
        enabled=Services.has_project,
    ),
    Submenu(
        name="recover",
        text="Recover &unsaved work",
        items=lambda app: [
            (each.title, partial(app.store.open, str(each.path))) for each, _ in left_behind()
        ],
        empty="There is none",
    ),
    Separator(),
    Action(
        "export-model",
        "Export &model…",
        lambda app: app.exports.model(),
        # Under X11, text boxes keep Ctrl+E for themselves.
        shortcut="Ctrl+Shift+M",
        enabled=Services.has_run,
        help="Save this run's model as one file, which can label new texts.",
    ),
    Action(
        "export-standalone",
        "Export mo&del as Python…",
        _export_standalone,
        enabled=lambda app: app.saved_model or app.state.record,
    ),
    Action(
        "export-plot",
        "Export p&lot…",
        lambda app: export_plot(app.window, app.state),
        shortcut="Ctrl+Shift+E",
    ),
    Action(
        "export-all-plots",
        "Export all plots…",
        lambda app: export_all_plots(app.window, app.state),
        enabled=Services.has_run,
    ),
    Action("export-table", "Export ta&ble…", _export_table, shortcut="Ctrl+Shift+T"),
    Separator(),
    Action("export-report", "Export r&eport…", lambda app: app.exports.report(), enabled=Services.has_run),
    Action(
        "export-predictions",
        "Export &predictions…",
        _export_predictions,
        enabled=_can_export_predictions,
    ),
    Action(
        "export-conll",
        "Export tagged se&ntences…",
        partial(_export_predictions, kind="conll"),
        enabled=lambda app: (
            app.applies and (outcome := app.applying.outcome) and outcome.results.model.has_sequences
        ),
    ),
    Action("export-summary", "Export summar&y…", _export_summary, enabled=_has_results),
    Action(
        "export-weights",
        "Export &weights…",
        _export_weights,
        enabled=lambda app: app.saved_model or app.state.record,
    ),
    Action(
        "export-matrix",
        "Export feature matri&x…",
        lambda app: app.exports.matrix(),
        enabled=Services.has_run,
    ),
    Action(
        "export-script",
        "Export s&cript that repeats this run…",
        lambda app: app.exports.script(),
        enabled=Services.has_run,
    ),
    Separator(),
    Action("quit", "&Quit", lambda app: app.window.close(), shortcut="Ctrl+Q"),
]
