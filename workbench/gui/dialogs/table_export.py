"""One dialog that saves or copies any table."""

import time
from collections.abc import Callable, Sequence
from itertools import islice

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from workbench.engine.base.phrases import counted
from workbench.engine.workflows.reproduction import file_stem
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import table_text, write_table
from workbench.gui.dialogs.prompts import ToolDialog, ask_save_path
from workbench.gui.widgets.basic import Choice, Note, button, having, label, monospaced_box
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.table_copying import COPIES, Contents

_FORMATS = EXPORTS["table"].formats
_PREVIEW_ROWS = 20
_SLICE_SECONDS = 0.02
_Lines = list[list[object]]


class TableDialog(ToolDialog):
    def __init__(self, tables: Sequence[Contents], parent: QWidget, suffix: str = ".csv") -> None:
        super().__init__(parent, "table-dialog", "Export table")
        self._tables = tables
        self.table = Choice("Table", ((each.name, at) for at, each in enumerate(tables))).shrinkable(24)
        self.format = Choice("Format", ((title, each) for each, title in _FORMATS.items()))
        self.format.show_value(suffix)
        self.preview, self.note = having(monospaced_box("Preview"), readOnly=True), Note()
        self.copy_button = button("Copy to clipboard", self._copy)
        self.save_button = button("Save…", self._save, "primary")
        buttons = self.button_box(QDialogButtonBox.StandardButton.Close, self.copy_button, self.save_button)
        choices = row(label("Table"), self.table, label("Format"), self.format, None)
        self.lay_out(choices, self.preview, self.note, buttons)
        self.resize(760, 480)
        # Cells may be made from what only this thread may touch, so they are read here, a slice at a time.
        self._reader = QTimer(self, interval=0)
        self._reader.timeout.connect(lambda: self._read_on())
        self._read_on: Callable[[], None] = self._reader.stop
        for choice in (self.table, self.format):
            choice.currentIndexChanged.connect(self._show_preview)
        self._show_preview()

    @property
    def _contents(self) -> Contents:
        return self._tables[self.table.currentData()]

    @property
    def _copied_as(self) -> str:
        return suffix if (suffix := self.format.currentData()) in COPIES else ".tsv"

    def _show_preview(self) -> None:
        self._reader.stop()
        contents, suffix = self._contents, self._copied_as
        first = islice(contents.rows(suffix), _PREVIEW_ROWS)
        self.preview.setPlainText(table_text(suffix, contents.header, first))
        more = f" The first {_PREVIEW_ROWS} are shown." * (len(contents.order) > _PREVIEW_ROWS)
        self.note.say(f"{counted(len(contents.order), 'row')}.{more}")

    def _read(self, suffix: str, then: Callable[[list[str], _Lines], object]) -> None:
        contents, found = self._contents, _Lines()
        rows = contents.rows(suffix)

        def read_on() -> None:
            until = time.monotonic() + _SLICE_SECONDS
            for each in rows:
                found.append(each)
                if time.monotonic() > until:
                    self.note.say(f"Reading row {len(found):,} of {len(contents.order):,}…")
                    return
            self._reader.stop()
            then(contents.header, found)

        self._read_on = read_on
        self._reader.start()

    def _copy(self) -> None:
        suffix = self._copied_as

        def copied(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self.note.say(f"Copied, as {COPIES[suffix]}.")

        self._read(
            suffix, lambda *table: self.jobs.start("copy", "", lambda _: table_text(suffix, *table), copied)
        )

    def _save(self) -> None:
        kinds = {suffix: _FORMATS[suffix] for suffix in (self.format.currentData(), *_FORMATS)}
        if (
            path := ask_save_path(self, "Export table", file_stem(self._contents.name.lower()), kinds)
        ) is None:
            return

        def write(header: list[str], rows: _Lines) -> None:
            self.note.say("Saving…")
            self.jobs.start(
                "save",
                "",
                lambda _: write_table(path, header, rows),
                lambda _: self.accept(),
                self.note.refuse,
            )

        self._read(path.suffix.lower(), write)

    def done(self, result: int) -> None:
        self._reader.stop()
        super().done(result)
