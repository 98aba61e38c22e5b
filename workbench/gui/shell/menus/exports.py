"""Labelling texts with a model, and exporting what a run has made."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from workbench.engine.reading.samples import PREFIX
from workbench.engine.writing.archive import kind_of

if TYPE_CHECKING:
    from workbench.gui.shell.exporting import Exports
    from workbench.gui.shell.model_page import ModelPage
    from workbench.gui.shell.window import MainWindow


def install(window: "MainWindow") -> None:
    add, state = window.commands.add, window.state

    @cache
    def page() -> "ModelPage":
        from workbench.gui.shell.model_page import ModelPage

        made = ModelPage(state, window.commands, window.exports)
        window.pages.addWidget(made)
        made.opened.connect(lambda: window.pages.setCurrentWidget(made))
        made.closed.connect(lambda: window.pages.setCurrentWidget(window.workspace))
        return made

    def exports() -> "Exports":
        return window.exports

    def on_page() -> bool:
        return (shown := window.pages.currentWidget()) is not None and shown.objectName() == "model-page"

    def has_unlabelled() -> bool:
        return state.corpus is not None and len(state.corpus.labelled) < len(state.corpus)

    def open_paths(paths: list[str]) -> bool:
        kinds = [kind_of(path) for path in paths]
        texts = [path for path, kind in zip(paths, kinds, strict=True) if kind != "model"]
        if kinds.count("model") > 1:
            state.complain("Open one model at a time.")
        elif "model" in kinds:
            page().open_model(paths[kinds.index("model")], texts)
        elif on_page() and "project" not in kinds and not paths[0].startswith(PREFIX):
            page().label_files(paths)
        else:
            return False
        return True

    def export_predictions() -> None:
        page().labelled.export() if on_page() else exports().predictions()

    def export_weights() -> None:
        page().export_weights() if on_page() else exports().weights()

    entries: list[tuple[str, str, Callable[[], object], Callable[[], object]]] = [
        ("export-report", "Export r&eport…", lambda: exports().report(), lambda: state.record),
        (
            "export-predictions",
            "Export &predictions…",
            export_predictions,
            lambda: page().labelled.ready if on_page() else state.record and has_unlabelled(),
        ),
        ("export-weights", "Export &weights…", export_weights, lambda: on_page() or state.record),
        ("export-matrix", "Export feature matri&x…", lambda: exports().matrix(), lambda: state.record),
        ("export-script", "Export P&ython script…", lambda: exports().script(), lambda: state.record),
    ]
    for name, text, slot, enabled in entries:
        add(("File", 4), name, text, slot, None, enabled)
    add(
        ("Experiment", 3), "label-texts", "&Label texts with this run", lambda: page().open_run(), "Ctrl+L",
        lambda: state.record, "Label the corpus's unlabelled documents, or files that you drop.",
    )  # fmt: skip
    window.openers.insert(0, open_paths)
    window.pages.currentChanged.connect(window.commands.update_enabled)
