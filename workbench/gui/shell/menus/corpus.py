"""The Corpus menu: checking, mending and exporting the open corpus."""

from workbench.engine.corpus.edits import (
    can_allow_several,
    can_be_ordered,
    with_several_labels,
)
from workbench.engine.workflows.starting import start_from_scratch
from workbench.gui.dialogs.corpus_export import ask_export
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.shell.services import Services
from workbench.gui.widgets.actions import Action, MenuEntry, Separator


def _export_codebook(app: Services) -> None:
    from workbench.gui.dialogs.codebooks import export_codebook

    export_codebook(app.window, app.state)


def _edit_classes(app: Services) -> None:
    from workbench.gui.dialogs.classes import ClassesDialog

    if (corpus := app.state.corpus) is not None:
        ClassesDialog(app.window, app.state, corpus).open()


def _order_classes(app: Services) -> None:
    from workbench.gui.dialogs.ordering import OrderDialog

    if (corpus := app.state.corpus) is not None:
        OrderDialog(app.window, app.state, corpus).open()


def _allow_several(app: Services) -> None:
    if (corpus := app.state.corpus) is not None:
        app.state.edit_corpus(with_several_labels(corpus), "allow several labels per text")


def _add_documents(app: Services) -> None:
    from workbench.gui.dialogs.adding import AddDialog

    if (corpus := app.state.corpus) is not None:
        AddDialog(app.window, app.state, corpus).open()


def _bring_labels_back(app: Services) -> None:
    from workbench.gui.dialogs.returning import ReturnDialog

    if (corpus := app.state.corpus) is not None and (
        paths := ask_files(app.window, "Choose the edited sheet")
    ):
        ReturnDialog(app.window, app.state, corpus, paths[0]).open()


def _name_target(app: Services) -> None:
    from workbench.gui.dialogs.targeting import TargetDialog

    if (corpus := app.state.corpus) is not None:
        TargetDialog(app.window, app.state, corpus).open()


def _label_from_scratch(app: Services) -> None:
    if (project := app.state.project) is not None:
        app.state.open_project(lambda progress: start_from_scratch(project, progress), afresh=True)


ENTRIES: list[MenuEntry[Services]] = [
    Action(
        "import-options",
        "&Import options…",
        lambda app: app.imports.read_again(),
        enabled=lambda app: app.state.project and app.state.project.sources,
        help="See how the file was read, and change it.",
    ),
    Action(
        "health",
        "&Health",
        lambda app: app.navigation.show_tab("health"),
        enabled=lambda app: app.state.split,
        help="Look for duplicates, conflicting labels, very small classes and other problems.",
    ),
    Separator(),
    Action(
        "classes",
        "&Classes…",
        _edit_classes,
        enabled=Services.has_project,
        help="Rename, merge or drop classes.",
    ),
    Action(
        "order-classes",
        "&Order the classes…",
        _order_classes,
        enabled=lambda app: app.state.corpus and can_be_ordered(app.state.corpus),
        help="Put ratings, such as 1 to 5 stars, in order. A small mistake then counts less than a large "
        "one.",
    ),
    Action(
        "several-labels",
        "Allow &several labels per text",
        _allow_several,
        enabled=lambda app: app.state.corpus and can_allow_several(app.state.corpus),
    ),
    Action("add-documents", "&Add documents…", _add_documents, enabled=Services.has_project),
    Action(
        "bring-labels-back",
        "&Bring labels back…",
        _bring_labels_back,
        enabled=lambda app: app.state.split,
        help="Read the labels from a spreadsheet that you edited elsewhere. Its rows are matched by id or "
        "by text.",
    ),
    Action(
        "name-target",
        "Name a &target word…",
        _name_target,
        enabled=lambda app: app.state.corpus is not None and app.state.corpus.has_standalone_texts,
    ),
    Action(
        "label-from-scratch",
        "&Label from scratch",
        _label_from_scratch,
        enabled=lambda app: (
            app.state.corpus and app.state.corpus.has_standalone_texts and app.state.corpus.classes
        ),
        help="Start a project on these texts with no labels. The present labels are kept as a field.",
    ),
    Separator(),
    Action(
        "export-corpus",
        "&Export the corpus…",
        lambda app: ask_export(app.window, app.state),
        enabled=lambda app: app.state.split,
    ),
    Action(
        "export-codebook",
        "Export the codeboo&k…",
        _export_codebook,
        enabled=lambda app: app.state.corpus and app.state.corpus.classes,
    ),
]
