"""Previewing, typing, downloading, mending and exporting a corpus, and undoing its edits."""

import importlib
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QKeySequence

from workbench.engine.reading.read import ReadOptions
from workbench.engine.reading.samples import PREFIX
from workbench.gui.dialogs.corpus_export import ask_export
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.state.edits import EDIT_JOB
from workbench.gui.widgets.basic import literal, set_role
from workbench.gui.widgets.wording import without_flags

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow


def _open(window: "MainWindow", module: str, dialog: str, *arguments: Any) -> None:
    """Dialogs are imported when first used, to keep the launch quick."""
    made = getattr(importlib.import_module(f"workbench.gui.dialogs.{module}"), dialog)
    made(window, window.state, *arguments).open()


def install(window: "MainWindow") -> None:
    state, add = window.state, window.commands.add
    _install_opening(window)
    _install_undo(window)

    def on_corpus(module: str, dialog: str) -> Any:
        return lambda: _open(window, module, dialog, state.corpus)

    def has_texts() -> bool:
        return state.corpus is not None and state.corpus.has_standalone_texts

    add(
        ("Corpus", 0),
        "health",
        "&Health…",
        on_corpus("health", "HealthDialog"),
        None,
        lambda: state.split,
        "Check for duplicates, conflicting labels, leaks and imbalance.",
    )
    add(
        ("Corpus", 1),
        "classes",
        "&Classes…",
        on_corpus("classes", "ClassesDialog"),
        None,
        lambda: state.project,
        "Rename, merge or drop classes.",
    )
    add(
        ("Corpus", 1),
        "add-documents",
        "&Add documents…",
        on_corpus("adding", "AddDialog"),
        None,
        lambda: state.project,
    )
    add(
        ("Corpus", 1),
        "name-target",
        "Name a &target word…",
        on_corpus("targeting", "TargetDialog"),
        None,
        has_texts,
    )
    add(
        ("Corpus", 2),
        "export-corpus",
        "&Export the corpus…",
        partial(ask_export, window, state),
        None,
        lambda: state.split,
    )


def _install_opening(window: "MainWindow") -> None:
    state, add = window.state, window.commands.add

    def preview(paths: Sequence[str], options: ReadOptions) -> None:
        if paths:
            _open(window, "importing", "ImportDialog", paths, options)

    def settle(paths: Sequence[str], options: ReadOptions, _question: str) -> None:
        # The preview asks the question in its own words.
        state.notify(topic="error")
        preview(paths, options)

    def reread() -> None:
        if project := state.project:
            reading: dict[str, Any] = project.reading
            preview(project.sources, ReadOptions(**reading))

    add(
        ("File", 0),
        "open-preview",
        "Open with pre&view…",
        lambda: preview(ask_files(window, "Open with preview"), ReadOptions()),
    )
    add(
        ("File", 1),
        "paste-corpus",
        "&Type or paste a corpus…",
        partial(_open, window, "importing", "PasteDialog"),
        QKeySequence.StandardKey.New,
        help="A few lines are enough for a worked example.",
    )
    add(
        ("File", 1),
        "get-corpus",
        "&Get a real corpus…",
        partial(_open, window, "downloading", "DownloadDialog"),
        help="Download a public corpus from its publisher.",
    )
    add(
        ("Corpus", 0),
        "import-options",
        "&Import options…",
        reread,
        None,
        lambda: state.project and state.project.sources,
        "See how the file was read, and change it.",
    )
    state.ambiguous.connect(settle)
    state.project_changed.connect(partial(_say_what_was_assumed, window))


def _say_what_was_assumed(window: "MainWindow") -> None:
    project = window.state.project
    assert project is not None
    corpus = project.corpus
    from_files = any(not source.startswith(PREFIX) for source in project.sources)
    # What was taken for the text and the label matters most, and only the start may fit.
    assumed = sorted(corpus.assumptions, key=lambda line: not line.startswith(("The text", "The label")))
    window.state.notify(topic=EDIT_JOB)
    window.notices.post("corpus", "warning", [without_flags(line) for line in corpus.warnings])
    # Posted as a warning, which starts folded to one line, but coloured as the plain information that it is.
    if notice := window.notices.post(
        "assumed", "warning", [" ".join(assumed)] if assumed and project.sources else []
    ):
        set_role(notice, "info")
    if from_files and (notice := notice or window.notices.shown.get("corpus")):
        notice.buttons.addWidget(window.commands.button("import-options", "Import options…"))


def _install_undo(window: "MainWindow") -> None:
    state, keys = window.state, QKeySequence.StandardKey

    def step(back: bool) -> None:
        state.notify(topic=EDIT_JOB)
        state.step_edits(back)

    undo = window.commands.add(
        ("Edit", 0),
        "undo",
        "&Undo",
        partial(step, True),
        keys.Undo,
        lambda: state.project and state.project.undo,
    )
    redo = window.commands.add(
        ("Edit", 0),
        "redo",
        "&Redo",
        partial(step, False),
        keys.Redo,
        lambda: state.project and state.project.redo,
    )

    def name_steps() -> None:
        if project := state.project:
            for action, verb, edits in ((undo, "&Undo", project.undo), (redo, "&Redo", project.redo)):
                action.setText(f"{verb} {literal(' '.join(edits[-1].edit.split()))}" if edits else verb)

    state.corpus_changed.connect(name_steps)
