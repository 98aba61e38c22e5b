"""The columns of a list of documents. A cell is made from a bounded stretch of text."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt

from workbench.engine.base.number_format import in_full
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.runs.document_list import DocumentList
from workbench.gui.widgets.cells import CENTRE, EXCERPT, LEFT, RIGHT, Column, Value, excerpt
from workbench.gui.widgets.swatches import swatch

_CHARACTERS_SEARCHED = 20_000
_LEFT_CONTEXT = 30
_MOST_EXTRA_COLUMNS = 60
_ALIGN = {"before": RIGHT, "number": RIGHT, "target": CENTRE}
_ELIDE = {"before": Qt.TextElideMode.ElideLeft, "id": Qt.TextElideMode.ElideMiddle}
_HELP = {
    "label": "The correct class. Double-click one to correct it.",
    "predicted": (
        "The answer of the selected run. It is shown only for texts that the model did not learn from. "
        "✗ marks an error."
    ),
    "part": "What the document is used for: to train the model, or to score it (validation). In "
    "cross-validation, each part is scored by a model that was trained on the other parts. An empty "
    "cell means that this run did not use the document.",
}


def _in_context(corpus: Corpus, piece: int, row: int) -> str:
    text = corpus.texts[row]
    start, end = corpus.target(row) or (0, 0)
    bounds = (max(0, start - EXCERPT), start, end, end + EXCERPT)
    return excerpt(text[bounds[piece] : bounds[piece + 1]]).strip()


def _opening(corpus: Corpus, sought: re.Pattern[str] | None, row: int) -> str:
    """The start of a text, or the place where it has what was searched for."""
    text = corpus.texts[row]
    match = sought and sought.search(text, 0, _CHARACTERS_SEARCHED)
    if match and match.start() > _LEFT_CONTEXT + 10:
        start = match.start() - _LEFT_CONTEXT
        start = max(start, text.find(" ", start, match.start()) + 1)
        return "…" + excerpt(text[start : start + EXCERPT])
    return excerpt(text).strip()


def _label(corpus: Corpus, row: int) -> Value:
    name, class_id = excerpt(", ".join(corpus.labels[row])) or "no label", int(corpus.y[row])
    return (
        Value(name, icon=swatch(corpus.styles[class_id]))
        if class_id >= 0
        else Value(name, foreground="muted")
    )


def _prediction(listing: DocumentList, row: int) -> Value:
    name = excerpt(listing.prediction(row))
    return Value(f"✗ {name}", foreground="bad") if listing.wrong[row] else Value(name, foreground="muted")


def _target(corpus: Corpus, row: int) -> Value:
    return Value(_in_context(corpus, 1, row), bold=True, foreground="accent")


def _field(corpus: Corpus, name: str, row: int) -> str:
    return excerpt(corpus.fields[name][row])


def _number(corpus: Corpus, column_index: int, row: int) -> str:
    assert corpus.numbers is not None
    return in_full(corpus.numbers.values[row, column_index])


def document_columns(listing: DocumentList, sought: re.Pattern[str] | None) -> Iterator[tuple[str, Column]]:
    """Each column with its kind, as `Order` names it."""
    corpus = listing.corpus

    def column(kind: str, cell: Callable[[int], Value | str], title: str | None = None) -> tuple[str, Column]:
        title = kind if title is None else title
        return kind, Column(
            title,
            lambda line: cell(int(listing.rows[line])),
            align=_ALIGN.get(kind, LEFT),
            elide=_ELIDE.get(kind),
            help=f"{_HELP.get(kind, title)}\nClick to sort.",
        )

    yield column("id", lambda row: Value(excerpt(corpus.ids[row]), foreground="muted"))
    yield column("label", partial(_label, corpus))
    yield column("predicted", partial(_prediction, listing))
    yield column("part", lambda row: Value(listing.part(row), foreground="muted"))
    if corpus.targets is not None:
        yield column("before", partial(_in_context, corpus, 0))
        yield column("target", partial(_target, corpus))
        yield column("after", partial(_in_context, corpus, 2))
    elif corpus.has_text:
        yield column("text", partial(_opening, corpus, sought))
    for name in list(corpus.fields)[:_MOST_EXTRA_COLUMNS]:
        yield column("field", partial(_field, corpus, name), name)
    for column_index, name in enumerate(corpus.numbers.names[:_MOST_EXTRA_COLUMNS] if corpus.numbers else ()):
        yield column("number", partial(_number, corpus, column_index), name)
