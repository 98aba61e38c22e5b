"""A listing of documents as a table. A cell is made only when it is drawn, from a bounded stretch of text."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from workbench.engine.analysis.document_list import DocumentList, Order
from workbench.engine.corpus.corpus import Corpus
from workbench.gui.widgets import theme
from workbench.gui.widgets.basic import tip
from workbench.gui.widgets.swatches import swatch

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_CELL_CHARACTERS = 300
_CHARACTERS_SEARCHED = 20_000
_LEAD_IN = 30
_MOST_EXTRA_COLUMNS = 60
_SPACE = re.compile(r"[\s\x00-\x1f]+")
_HELP = {
    "label": "The right answer. Double-click one to correct it.",
    "predicted": "What the selected run predicted without learning from the document. ✗ marks an error.",
    "part": "What the document is used for. Each fold is scored by a model of the other folds.",
}


def one_line(text: str) -> str:
    return _SPACE.sub(" ", text[:_CELL_CHARACTERS])


@dataclass(frozen=True)
class Column:
    title: str
    # As in `listing.Order`.
    kind: str
    cell: Callable[[int], str]


def _in_context(corpus: Corpus, piece: int, row: int) -> str:
    text = corpus.texts[row]
    start, end = corpus.target(row) or (0, 0)
    bounds = (max(0, start - _CELL_CHARACTERS), start, end, end + _CELL_CHARACTERS)
    return one_line(text[bounds[piece] : bounds[piece + 1]]).strip()


def _opening(corpus: Corpus, sought: re.Pattern[str] | None, row: int) -> str:
    """The start of a text, or the place where it has what was searched for."""
    text = corpus.texts[row]
    match = sought and sought.search(text, 0, _CHARACTERS_SEARCHED)
    if match and match.start() > _LEAD_IN + 10:
        start = match.start() - _LEAD_IN
        start = max(start, text.find(" ", start, match.start()) + 1)
        return "…" + one_line(text[start : start + _CELL_CHARACTERS])
    return one_line(text).strip()


def number_text(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.10g}"


def _columns(listing: DocumentList, sought: re.Pattern[str] | None) -> Iterator[Column]:
    corpus = listing.corpus

    def prediction(row: int) -> str:
        return ("✗ " if listing.wrong[row] else "") + one_line(listing.prediction(row))

    yield Column("id", "id", lambda row: one_line(corpus.ids[row]))
    yield Column("label", "label", lambda row: one_line(", ".join(corpus.labels[row])) or "no label")
    yield Column("predicted", "predicted", prediction)
    yield Column("part", "part", listing.part)
    if corpus.targets is not None:
        for piece, kind in enumerate(("before", "target", "after")):
            yield Column(kind, kind, partial(_in_context, corpus, piece))
    elif corpus.has_text:
        yield Column("text", "text", partial(_opening, corpus, sought))
    for name in list(corpus.fields)[:_MOST_EXTRA_COLUMNS]:
        yield Column(name, "field", partial(_field, corpus, name))
    for place, name in enumerate(corpus.numbers.names[:_MOST_EXTRA_COLUMNS] if corpus.numbers else ()):
        yield Column(name, "number", partial(_number, corpus, place))


def _field(corpus: Corpus, name: str, row: int) -> str:
    return one_line(corpus.fields[name][row])


def _number(corpus: Corpus, place: int, row: int) -> str:
    assert corpus.numbers is not None
    return number_text(corpus.numbers.values[row, place])


def _alignment(kind: str) -> Qt.AlignmentFlag:
    flag = Qt.AlignmentFlag
    sideways = {"before": flag.AlignRight, "number": flag.AlignRight, "target": flag.AlignHCenter}
    return sideways.get(kind, flag.AlignLeft) | flag.AlignVCenter


class DocumentModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.listing: DocumentList | None = None
        self.columns: list[Column] = []
        self.order: Order | None = None

    def show(self, listing: DocumentList | None, sought: re.Pattern[str] | None, *, same_rows: bool) -> None:
        """With the same rows, the view keeps its place, its selection and any open editor."""
        if not same_rows:
            self.beginResetModel()
        self.listing, self.columns = listing, list(_columns(listing, sought)) if listing else []
        if not same_rows:
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.listing.rows) if self.listing else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        editable = index.isValid() and self.columns[index.column()].kind == "label"
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _Role.DisplayRole:
            return one_line(column.title) + self._arrow(column)
        if role == _Role.ToolTipRole:
            return tip(f"{_HELP.get(column.kind, column.title)}\nClick to sort.")
        return _alignment(column.kind) if role == _Role.TextAlignmentRole else None

    def _arrow(self, column: Column) -> str:
        if self.order and (self.order.kind, self.order.name) == (column.kind, column.title):
            return " ▾" if self.order.descending else " ▴"
        return ""

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if (listing := self.listing) is None or not index.isValid():
            return None
        row, column = int(listing.rows[index.row()]), self.columns[index.column()]
        if role == _Role.DisplayRole:
            return column.cell(row)
        if role == _Role.TextAlignmentRole:
            return _alignment(column.kind)
        if role == _Role.ForegroundRole:
            return _colour(listing, column.kind, row)
        if role == _Role.DecorationRole and column.kind == "label" and listing.corpus.y[row] >= 0:
            return swatch(int(listing.corpus.y[row]))
        if role == _Role.FontRole and column.kind == "target":
            font = QFont()
            font.setBold(True)
            return font
        if role == _Role.ToolTipRole and column.kind in ("id", "label", "predicted", "field"):
            return tip(column.cell(row))
        return None


def _colour(listing: DocumentList, kind: str, row: int) -> QColor | None:
    colours = theme.current()
    if kind == "predicted" and listing.wrong[row]:
        return QColor(colours.bad)
    if kind in ("id", "predicted", "part") or (kind == "label" and listing.corpus.y[row] < 0):
        return QColor(colours.muted)
    return QColor(colours.accent) if kind == "target" else None
