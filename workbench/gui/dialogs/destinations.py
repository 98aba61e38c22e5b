"""Asking where an export goes, and writing it there in the background."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.workflows.reproduction import file_stem
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.inputs import note_input
from workbench.gui.dialogs.prompts import Question, ask_save_path
from workbench.gui.state.app_state import AppState


def ask_destination(
    parent: QWidget, state: AppState, kind: str, name: str, inputs: Sequence[str] = ()
) -> Path | None:
    """Where to write one of `EXPORTS`. `inputs` may be unread as yet; their format comes first."""
    export = EXPORTS[kind]
    stem = file_stem(name) if kind in ("model", "lesson") else f"{file_stem(name)}-{kind}"
    like = [suffix for each in inputs[:1] if (suffix := Path(each).suffix.lower()) in export.formats]
    formats = {suffix: export.formats[suffix] for suffix in (*like, *export.formats)}
    # Python cannot import a name with a hyphen.
    path = ask_save_path(
        parent, f"Export {export.title}", stem.replace("-", "_") if kind == "standalone" else stem, formats
    )
    for each in inputs:
        note_input(each)
    try:
        return export.to(path).path if path else None
    except WorkbenchError as error:
        state.complain(error)
        return None


def start_writing(state: AppState, path: Path, work: Callable[[Progress], str | None]) -> None:
    """`work` may give the notice that follows it."""

    def done(line: str | None) -> None:
        state.notify(topic="error")
        state.notify(line or f"Saved {path}.")

    state.jobs.start(("export", path), f"Writing {path.name}", work, done)


def after_copy_warning(parent: QWidget, corpus: Corpus, then: Callable[[], object]) -> None:
    """If a copy of the corpus's workbook would lose something, ask first."""
    from workbench.engine.applying.workbook_copy import copy_warning

    if corpus.workbook and (warning := copy_warning(corpus.workbook[0])):
        text = f"As .xlsx, your labels go into a copy of your workbook. {warning}"
        Question(parent, "Export with labels", text, "Export…", then).open()
    else:
        then()
