"""What a table is given: its columns, and the values of their cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from workbench.engine.base.number_format import interval, percent, signed
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.evaluation.evaluation import Evaluation

_Align = Qt.AlignmentFlag
LEFT, CENTRE, RIGHT = (
    side | _Align.AlignVCenter for side in (_Align.AlignLeft, _Align.AlignHCenter, _Align.AlignRight)
)
EXCERPT = 300
_SPACE = re.compile(r"[\s\x00-\x1f]+")


@dataclass(frozen=True)
class Value:
    """A cell. With a number, it stands to the right and sorts by that number."""

    text: str
    number: float | None = None
    colour: str = ""
    # The share of the cell that is filled in its colour; without one, the colour is a small swatch.
    bar: float | None = None
    bold: bool = False
    # Names of the theme's colours.
    foreground: str = ""
    background: str = ""
    icon: QIcon | None = None
    checked: bool | None = None


Row = Sequence[Value | str]


@dataclass(frozen=True)
class Column:
    """Its functions are given the number of a row, which sorting does not change."""

    title: str
    cell: Callable[[int], Value | str]
    # In pixels at the usual size of text. Without one it fits its first cells, up to `widest`.
    width: int = 0
    widest: int = 140
    # It shares the room that the others leave.
    stretch: bool = False
    align: Qt.AlignmentFlag | None = None
    elide: Qt.TextElideMode | None = None
    # The tooltips of the heading and of a cell, if not their own text.
    help: str = ""
    tooltip: Callable[[int], str] | None = None
    # Takes what was typed, or whether a cell with a check box is ticked.
    edit: Callable[[int, Any], object] | None = None
    # Makes a widget that edits the cell, and itself acts on what is entered.
    editor: Callable[[int], QWidget] | None = None


def excerpt(text: str) -> str:
    return _SPACE.sub(" ", text[:EXCERPT])


def in_context(corpus: Corpus, row: int, reach: int = 50) -> str:
    """A text's opening, or else its target among the words round it."""
    text, target = corpus.texts[row], corpus.target(row)
    if target is None:
        return excerpt(text)
    start, end = target
    before = text[max(0, start - reach) : start]
    return excerpt(f"{'…' if start > reach else ''}{before}‹{text[start:end]}›{text[end : end + EXCERPT]}")


def percent_cell(share: float) -> Value:
    return Value(percent(share), share)


def count_cell(count: int) -> Value:
    return Value(f"{count:,}", count)


def signed_cell(number: float, decimals: int = 3) -> Value:
    return Value(signed(number, decimals), number)


def accuracy_cells(evaluation: Evaluation) -> tuple[Value, Value]:
    """The accuracy and its 95% interval."""
    ends = evaluation.interval
    return percent_cell(evaluation.accuracy), Value(interval(ends), ends[0])
