"""Exporting the mended corpus."""

from PySide6.QtWidgets import QWidget

from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import union
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.workflows.corpus_export import export_revision
from workbench.engine.workflows.reproduction import file_stem
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.inputs import is_within
from workbench.gui.dialogs.prompts import Question, ask_save_path
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.wording import documents


def ask_export(parent: QWidget, state: AppState) -> None:
    if (project := state.project) is None:
        return
    corpus, experiment = project.corpus, project.experiment
    sealed = len(corpus) - len(union(state.visible_rows(), state.split.pool if state.split else NO_ROWS))

    def export() -> None:
        stem = file_stem(corpus.name)
        if (
            path := ask_save_path(parent, "Export the corpus", f"{stem}-mended", EXPORTS["corpus"].formats)
        ) is None:
            return
        # A new file in a folder that was read would join the corpus.
        if any(is_within(path, source) for source in project.sources):
            state.complain(
                f"Saving {path.name} there would change the file or folder that {corpus.name} was read "
                "from. Choose another name or folder."
            )
            return
        included = f", including the {sealed:,} of the test set" if sealed else ""

        def write(progress: Progress) -> str:
            export_revision(experiment, path, progress)
            return f"Exported {documents(corpus, len(corpus))} to {path}{included}."

        state.jobs.start(("export", path), "Exporting the corpus", write, state.notify)

    if sealed:
        text = (
            f"The file will hold all {documents(corpus, len(corpus))} with your edits, including the "
            f"{sealed:,} that are kept aside for the final test. That counts as opening the test set. If "
            "you read or correct those texts in the file, a score on them will no longer be fair."
        )
        Question(parent, "Export the corpus", text, "Export…", export).open()
    else:
        export()
