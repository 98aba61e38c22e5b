"""Adding documents to the open corpus, typed or from files."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QRadioButton, QWidget

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import joined
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import add_documents
from workbench.engine.reading.proposing import Proposal, propose, with_option, with_role, without_sealed
from workbench.engine.reading.read import Preview, ReadOptions, preview, read_pasted, without_lack
from workbench.gui.dialogs.importing import TYPING_MS
from workbench.gui.dialogs.preview_table import PreviewTable
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.dialogs.reading_form import ReadingForm
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import button, delayed, having, monospaced_box
from workbench.gui.widgets.cells import excerpt
from workbench.gui.widgets.label_box import LabelBox
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.wording import documents, tally


class AddDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, corpus: Corpus) -> None:
        editor, labels = monospaced_box("The new documents", "Type or paste here"), LabelBox("Their label")
        lines = QRadioButton("Each line is a text, with the label")
        table = QRadioButton("Each line has its own label, as in a table")
        files = button("Add from files instead…", self._choose_files, "link")
        marking = " Mark the target as [[word]] if a text has it twice." if corpus.has_senses else ""
        text = f"Documents to add to {corpus.name}. Your file is not changed.{marking}"
        form, rows = having(ReadingForm(pasted=False), visible=False), having(PreviewTable(), visible=False)
        content = (editor, form, rows, row(lines, labels, None), row(table, None, files))
        super().__init__(parent, state, "Add documents", text, "Add", *content)
        self._corpus, self._extended = corpus, corpus
        self.editor, self.labels, self.lines, self.table, self.files = editor, labels, lines, table, files
        self.form, self.rows = form, rows
        self._paths, self._options, self._shown = list[str](), ReadOptions(), Preview()
        form.changed.connect(lambda name, value: self._read_files(with_option(self._options, name, value)))
        rows.role_chosen.connect(
            lambda name, role: self._read_files(with_role(self._options, self._shown.roles, name, role))
        )
        labels.offer(corpus, "", word=state.task)
        lines.setEnabled(corpus.has_standalone_texts)
        (lines if lines.isEnabled() else table).setChecked(True)
        self._typing = delayed(self, TYPING_MS, self._read_lines)
        for signal in (editor.textChanged, labels.editTextChanged, lines.toggled):
            signal.connect(self._changed)
        self._changed()
        self.resize(760, 480)

    def _changed(self) -> None:
        self.stop_work()
        self.labels.setEnabled(self.lines.isChecked())
        self.accept_button.setEnabled(False)
        self._typing.start()

    def _read_lines(self) -> None:
        text, plain, name = self.editor.toPlainText(), self.lines.isChecked(), self.labels.value()
        if not text.strip():
            self.say("", ready=False)
            return

        def read(_: Progress) -> tuple[Corpus, Corpus]:
            if not plain:
                return self._joined(read_pasted(text))
            texts = [line.strip() for line in text.split("\n") if line.strip()]
            return self._joined(Corpus(texts, [(name,) if name else ()] * len(texts), texts))

        self.work("Reading", read, self._show)

    def _choose_files(self) -> None:
        if paths := ask_files(self, "Add documents from files"):
            self._typing.stop()
            for typing in (self.editor, self.lines, self.labels, self.table):
                typing.hide()
            self.files.setText("Choose other files…")
            self._paths = paths
            self._read_files(ReadOptions())

    def _read_files(self, options: ReadOptions) -> None:
        self._options = options
        paths, like, split = self._paths, self._corpus, self.state.split

        def look(tried: ReadOptions, progress: Progress) -> Preview:
            shown = preview(paths, tried, progress, like=like, may_lack_labels=True)
            return without_sealed(shown, like, split.hidden) if split else shown

        def read(progress: Progress) -> tuple[Proposal, tuple[Corpus, Corpus] | str]:
            proposal = propose(lambda tried: look(tried, progress), options)
            if (added := proposal.preview.corpus) is None:
                return proposal, proposal.preview.problem or ""
            try:
                return proposal, self._joined(without_lack(added))
            except WorkbenchError as error:
                return proposal, str(error)

        self.work("Reading", read, lambda made: self._show_files(*made))

    def _show_files(self, proposal: Proposal, result: tuple[Corpus, Corpus] | str) -> None:
        self._shown = proposal.preview
        self.form.show()
        self.rows.show()
        self.form.show_options(self._options, self._shown)
        self.rows.show_preview(self._shown)
        if isinstance(result, str):
            self.refuse(result)
        else:
            self._show(result, proposal.faults)

    def _joined(self, added: Corpus) -> tuple[Corpus, Corpus]:
        """The corpus with the new documents, and those alone as they are in it."""
        extended = add_documents(self._corpus, added)
        return extended, replace(
            extended.take(range(len(self._corpus), len(extended))), warnings=added.warnings
        )

    def _show(self, made: tuple[Corpus, Corpus], doubts: Sequence[str] = ()) -> None:
        self._extended, added = made
        lines = [f"Adds {tally(added)}.", *doubts]
        if fresh := [name for name in added.classes if name not in self._corpus.class_counts]:
            lines.append(f"New classes: {', '.join(fresh):.100}.")
        if known := len(set(added.texts).intersection(self._corpus.texts) - {""}):
            lines.append(
                f"The corpus has {known:,} of them already. To correct their labels, use Corpus > Bring "
                "labels back."
            )
        if added.texts[0]:
            lines.append(f"The first text is “{excerpt(added.texts[0]):.70}”.")
        self.say(joined([*lines, *added.warnings]), "good", ready=True)

    def submit(self) -> None:
        state, before, extended = self.state, self._corpus, self._extended
        rows = range(len(before), len(extended))
        self.edit(
            before,
            f"add {documents(extended, len(rows))}",
            lambda _: extended,
            lambda: state.show_documents(rows, "just added", extended),
        )

    def done(self, result: int) -> None:
        self._typing.stop()
        super().done(result)
