"""The controls for how a file is read."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from workbench.engine.reading.files import SENSE_FORMATS
from workbench.engine.reading.options import NO_LABELS, WHOLE_CELLS
from workbench.engine.reading.read import Preview, ReadOptions, formats
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.widgets.basic import Choice, having, label, tip
from workbench.gui.widgets.layouts import boxed, column
from workbench.gui.widgets.wording import CONTROLS, NO_LABELS_YET, join_title

_ENCODINGS = {
    "utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western (Windows)", "latin-1": "Western (Latin-1)",
    "mac-roman": "Western (Mac)", "cp850": "Western (DOS)", "cp1250": "Central European (Windows)",
    "iso8859-2": "Central European (ISO)", "cp1251": "Cyrillic (Windows)", "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek", "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic", "cp1257": "Baltic",
    "cp1258": "Vietnamese", "cp874": "Thai", "gb18030": "Chinese, simplified", "big5": "Chinese, traditional",
    "cp932": "Japanese (Shift JIS)", "euc-jp": "Japanese (EUC)", "cp949": "Korean",
}  # fmt: skip
_DELIMITERS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar |", " ": "space"}
_DELIMITERS |= {mark: f"the mark {mark}" for mark in ":~^#$@/"}
_QUOTES = {'"': 'double "', "'": "single '", "": "none"}
_HEADERS = {0: "none"} | {number: f"row {number}" for number in range(1, 101)}
_HELP = {
    "format": "The kind of file.",
    "sheet": "The sheet, or the list, that holds the documents.",
    "encoding": "How the file stores its letters. Change this if letters with accents look wrong.",
    "delimiter": "The character that separates the cells of a row.",
    "quote": "The mark around a cell that contains a delimiter or a line break.",
    "header": "The row that names the columns. Rows above it are left out.",
    "key": "A separate file that gives the correct answer for each document's id.",
    "join": "If one file has the texts and the other has their labels, this says how their rows are matched.",
    "multi_label": "What the model should learn when a text has several labels.",
}
_PER_LINE = 5
_BROWSE = "\0browse"


class ReadingForm(QWidget):
    """Shows only what applies to the file. Each control starts as Automatic, with the guess beside it."""

    # The name of one of the ReadOptions, and its value or None.
    changed = Signal(str, object)

    def __init__(self, *, pasted: bool) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {}
        self._boxes: dict[str, QWidget] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        for name, help in _HELP.items():
            caption = CONTROLS[name]
            if not (pasted and name == "encoding"):
                choice = self.choices[name] = Choice(caption).shrinkable(12)
                choice.setToolTip(tip(help))
                choice.activated.connect(partial(self._choose, name))
                self._boxes[name] = boxed(column(label(caption, "muted"), choice, spacing=2))
                self._boxes[name].setParent(self)
        self.no_labels = having(QCheckBox(NO_LABELS_YET, self), objectName="no-labels")
        self.no_labels.setToolTip(tip("No column is used as the label. You can label the texts afterwards."))
        self.no_labels.clicked.connect(
            lambda on: self.changed.emit("label_column", NO_LABELS if on else None)
        )
        for index in range(_PER_LINE):
            self._grid.setColumnStretch(index, 3 if index < 2 else 2)

    def show_options(self, options: ReadOptions, preview: Preview) -> None:
        against = {name: f"{name} against the rest" for name in preview.label_choices}
        offered: dict[str, dict] = {
            "format": formats(),
            "sheet": {name: name for name in preview.sheets},
            "encoding": _ENCODINGS,
            "delimiter": _DELIMITERS,
            "quote": _QUOTES,
            "header": _HEADERS,
            "key": {_BROWSE: "Choose a file…"},
            "join": {how: join_title(how) for how in preview.join_choices},
            "multi_label": against | {"first": "Keep the first label", WHOLE_CELLS: "Each cell is one label"},
        }
        applies = {
            "format": True,
            "sheet": bool(preview.sheets),
            "key": preview.format in SENSE_FORMATS,
            "join": bool(preview.join_choices),
            "multi_label": bool(against),
        }
        shown = 0
        for name, choice in self.choices.items():
            given, guess = getattr(options, name), getattr(preview, name, None)
            titles = (
                offered[name] if name != "multi_label" else {"first": "", WHOLE_CELLS: "", **offered[name]}
            )
            if name == "key" and given:
                given = str(given)
                titles = {given: Path(given).name} | titles
            first = {"key": "None", "multi_label": "Learn them all"}.get(name, "Automatic")
            if given is None and guess is not None:
                first = f"Auto: {titles.get(guess, guess)}"
            elif name == "sheet" and given is None:
                first = "Choose…"
            if given is not None and given not in titles:
                titles = {given: str(given)} | titles
            choice.fill([(first, None), *((title, value) for value, title in titles.items())])
            choice.setCurrentIndex(0 if given is None else 1 + list(titles).index(given))
            wanted = given is not None or applies.get(name, guess is not None)
            self._grid.removeWidget(self._boxes[name])
            self._boxes[name].setVisible(wanted)
            if wanted:
                self._grid.addWidget(self._boxes[name], *divmod(shown, _PER_LINE))
                shown += 1
        self._grid.removeWidget(self.no_labels)
        self._grid.addWidget(self.no_labels, 1 + (shown - 1) // _PER_LINE, 0, 1, _PER_LINE)
        # It is also ticked when no labels were found, and then there is nothing to choose.
        chosen, corpus = options.label_column == NO_LABELS, preview.corpus
        found_none = corpus is not None and not corpus.classes
        self.no_labels.setChecked(chosen or found_none)
        self.no_labels.setEnabled(chosen or not found_none)

    def _choose(self, name: str, index: int) -> None:
        value = self.choices[name].itemData(index)
        if value == _BROWSE:
            value = next(iter(ask_files(self, "Choose the key file")), None)
        self.changed.emit(name, value)
