"""The import preview, of files or of typed text."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import counted, listed
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.pool import wants_labels
from workbench.engine.corpus.splitting.splits import FEWEST_TO_SCORE
from workbench.engine.reading.proposing import Proposal, propose, with_option, with_role, without_sealed
from workbench.engine.reading.read import Preview, ReadOptions, preview, preview_pasted
from workbench.engine.runs.project import Project
from workbench.engine.workflows.starting import start_project
from workbench.gui.dialogs.preview_table import PreviewTable
from workbench.gui.dialogs.reading_form import ReadingForm
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import button, delayed, having, label, monospaced_box
from workbench.gui.widgets.layouts import Item, boxed, grow, row
from workbench.gui.widgets.wording import tally, with_controls

TYPING_MS = 250
_NOTE_LINE, _MOST_NOTE_LINES = 140, 5
EXAMPLE = """\
label, text
sport, the keeper saved a late penalty
sport, a late goal won the match
sport, the match went to extra time
politics, the minister lost the vote
politics, a late vote saved the bill
"""
Previewer = Callable[[ReadOptions, Progress], Preview]


class _PreviewDialog(WorkDialog):
    def __init__(
        self,
        parent: QWidget,
        state: AppState,
        title: str,
        text: str,
        sources: Sequence[str],
        options: ReadOptions,
        *above: Item,
    ) -> None:
        form, table = ReadingForm(pasted=not sources), PreviewTable()
        notes = having(QPlainTextEdit(readOnly=True), accessibleName="Notes on the reading", visible=False)
        loss = label(_what_is_lost(state.project, sources), "bad", wrap=True)
        accept = "Open without the edits" if loss.text() else "Open"
        super().__init__(parent, state, title, text, accept, *above, form, grow(table), notes, loss)
        self.form, self.table, self.notes, self.loss = form, table, notes, loss
        self._sources, self._options = tuple(sources), options
        self._shown = Preview()
        self._project: Project | None = None
        loss.setVisible(bool(loss.text()))
        self.resize(QSize(980, 620).boundedTo(parent.size() - QSize(40, 40)))
        form.show_options(options, self._shown)
        form.changed.connect(self._set_option)
        table.role_chosen.connect(self._set_role)

    def previewer(self) -> Previewer:
        """What previews the source as it is now, on a worker."""
        raise NotImplementedError

    def _set_option(self, name: str, value: object) -> None:
        try:
            self._options = with_option(self._options, name, value)
        except WorkbenchError as error:
            self.refuse(error)
        else:
            self.read()

    def _set_role(self, name: str, role: str) -> None:
        self._options = with_role(self._options, self._shown.roles, name, role)
        self.read()

    def read(self) -> None:
        look, options, sources = self.previewer(), self._options, self._sources

        def work(progress: Progress) -> tuple[Proposal, Project | str]:
            proposal = propose(lambda tried: look(tried, progress), options)
            if (corpus := proposal.preview.corpus) is None:
                return proposal, proposal.preview.problem or ""
            chosen = dataclasses.asdict(proposal.options).items()
            try:
                _ = corpus.labelled
                given = {name: value for name, value in chosen if value not in (None, {})}
                return proposal, start_project(corpus, sources, given, progress)
            except WorkbenchError as error:
                return proposal, str(error)

        self.work("Reading", work, lambda made: self.show_proposal(*made))

    def show_proposal(self, proposal: Proposal, result: Project | str) -> None:
        self._shown = proposal.preview
        self.form.show_options(self._options, self._shown)
        self.table.show_preview(self._shown)
        # A doubt that was settled comes again as a warning.
        settled = {doubt.cause for doubt in proposal.doubts if isinstance(doubt, Message)}
        warnings = (line for line in self._shown.warnings if getattr(line, "cause", line) not in settled)
        notes = [with_controls(line) for line in (*proposal.faults, *warnings)]
        self.notes.setPlainText("\n".join(notes))
        lines = min(sum(1 + len(note) // _NOTE_LINE for note in notes), _MOST_NOTE_LINES)
        self.notes.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 18)
        self.notes.setVisible(bool(notes))
        if isinstance(result, str):
            self.refuse(result)
            return
        self._project = result
        unscored = len(result.corpus.labelled) < FEWEST_TO_SCORE
        aside = (
            " That is too few to keep some aside for a score, so the model will learn from them all."
            if unscored
            else ""
        )
        if wants_labels(result.corpus):
            aside = (
                " You can label the texts next. If they have labels already, choose “label” above that "
                "column."
            )
        self.say(f"{_columns_used(self._shown)}{tally(result.corpus)}.{aside}", "good", ready=True)

    def submit(self) -> None:
        if project := self._project:
            self.state.open_project(lambda _: project)
            self.finish()


def _columns_used(shown: Preview) -> str:
    """Said in words, since those columns may be scrolled out of view."""
    texts, labels = (
        " joined with ".join(f"“{name:.40}”" for name, its in shown.roles.items() if its == role)
        for role in ("text", "label")
    )
    return (
        f"The model will learn {labels} from {texts or 'the fields'}. " if shown.is_table and labels else ""
    )


def _what_is_lost(project: Project | None, sources: Sequence[str]) -> str:
    """Only for the open corpus read again: whoever opens another expects it to start afresh."""
    # Every edit sets the strata, and they outlast the history of edits.
    if project is None or project.corpus.strata is None or not sources or tuple(sources) != project.sources:
        return ""
    edits = f"your {counted(len(project.undo), 'edit')}" if project.undo else "your edits"
    return (
        f"Opening this starts afresh, without {edits} of {project.corpus.name} or its runs. "
        "To keep them, cancel and first save the project or export the corpus."
    )


class ImportDialog(_PreviewDialog):
    def __init__(self, parent: QWidget, state: AppState, paths: Sequence[str], options: ReadOptions) -> None:
        names = listed([Path(path).name for path in paths[:3]], len(paths))
        text = f"Check how Workbench reads {names}. Your files are never changed."
        project, sealed = state.project, state.split.hidden if state.split else None
        own = None
        if project and project.sources == tuple(paths) and sealed is not None and len(sealed):
            own = (project.corpus, sealed)
            text += " Rows that are kept aside for the final test are not shown."
        super().__init__(parent, state, "Import preview", text, paths, options)
        self._own = own
        self.read()

    def previewer(self) -> Previewer:
        paths, own = self._sources, self._own

        def look(options: ReadOptions, progress: Progress) -> Preview:
            shown = preview(paths, options, progress, may_lack_labels=True)
            return without_sealed(shown, *own) if own else shown

        return look


class PasteDialog(_PreviewDialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        editor = monospaced_box("The corpus", "label, text")
        example = button("Fill in an example", lambda: editor.insertPlainText(EXAMPLE), "link")
        offer = boxed(row(example, None))
        text = (
            "Type a label, a comma or tab, and a text on each line, or paste "
            "from a spreadsheet. Mark a target word as [[word]]."
        )
        super().__init__(
            parent, state, "Type or paste a corpus", text, (), ReadOptions(), grow(editor), offer
        )
        self.editor, self.example, self._offer = editor, example, offer
        self._typing = delayed(self, TYPING_MS, self.read)
        editor.textChanged.connect(self._text_changed)
        editor.setFocus()
        self._text_changed()

    def _text_changed(self) -> None:
        empty = self.editor.document().isEmpty()
        self.stop_work()
        self._offer.setVisible(empty)
        self.accept_button.setEnabled(False)
        if empty:
            self._typing.stop()
            self.show_proposal(Proposal(Preview(), self._options), "")
            self.say("The documents appear above as you type.", "muted", ready=False)
        else:
            self._typing.start()

    def previewer(self) -> Previewer:
        text = self.editor.toPlainText()
        return lambda options, _: preview_pasted(text, options)

    def done(self, result: int) -> None:
        self._typing.stop()
        super().done(result)
