"""What a table is given: its columns, and the values of their cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from workbench.engine.base.number_format import in_full, percent, signed
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.score import Score
from workbench.engine.model.metrics import ACCURACY
from workbench.plots.canvas.style import colour_of

_Align = Qt.AlignmentFlag
LEFT, CENTRE, RIGHT = (
    side | _Align.AlignVCenter for side in (_Align.AlignLeft, _Align.AlignHCenter, _Align.AlignRight)
)
EXCERPT = 300
# What stands between the facts about a document.
DOT = "  ·  "
_MOST_FIELDS = 200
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


def written_fields(corpus: Corpus, row: int, between: str = ", ") -> str:
    """A row's fields and numbers, such as "height: 1.5, colour: red"."""
    fields = [(name, cells[row]) for name, cells in corpus.fields.items()]
    if numbers := corpus.numbers:
        values = numbers.values[[row]].toarray()[0]
        # A very wide table is mostly zeros, which are left out.
        shown = range(len(values)) if len(values) <= _MOST_FIELDS else values.nonzero()[0][: _MOST_FIELDS + 1]
        fields += [(numbers.names[at], in_full(values[at])) for at in shown]
    # An empty field matters only where the fields are all that the model has.
    parts = [f"{name}: {excerpt(cell) or 'missing'}" for name, cell in fields if cell or not corpus.has_text]
    return between.join([*parts[:_MOST_FIELDS], "…"] if len(parts) > _MOST_FIELDS else parts)


def in_context(corpus: Corpus, row: int, reach: int = 50) -> str:
    """One line for a list: a text's opening, its target among the words around it, or a row's fields."""
    if not corpus.has_text:
        return written_fields(corpus, row)
    text, target = corpus.texts[row], corpus.target(row)
    if target is None:
        return excerpt(text)
    start, end = target
    before = text[max(0, start - reach) : start]
    return excerpt(f"{'…' if start > reach else ''}{before}‹{text[start:end]}›{text[end : end + EXCERPT]}")


def class_cell(corpus: Corpus, class_id: int) -> Value:
    return labels_cell([corpus.classes[class_id]] if class_id >= 0 else [], corpus.palette)


def labels_cell(names: Sequence[str], palette: Sequence[str]) -> Value:
    """One label with its class's colour, or several without."""
    coloured = len(names) == 1 and names[0] in palette
    return Value("; ".join(names) or "(none)", colour=colour_of(names[0], palette) if coloured else "")


def answer_cell(evaluation: Evaluation, at: int) -> Value:
    """What the model answered at a position of the evaluation."""
    return labels_cell(evaluation.labels_at(at), evaluation.corpus.palette)


def percent_cell(share: float) -> Value:
    return Value(percent(share), share)


def count_cell(count: int) -> Value:
    return Value(f"{count:,}", count)


def signed_cell(number: float, decimals: int = 3) -> Value:
    return Value(signed(number, decimals), number)


def accuracy_cells(evaluation: Evaluation) -> tuple[Value, Value]:
    """The accuracy and its 95% interval."""
    return score_cells(evaluation.score(ACCURACY))


def score_cells(score: Score) -> tuple[Value, Value]:
    """A score and its 95% interval. A better score sorts higher."""
    direction = score.metric.direction
    return Value(score.written, direction * score.value), Value(
        score.written_interval, direction * score.interval[0]
    )
