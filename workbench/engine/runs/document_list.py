"""Which documents to list, with the part that each is in and what a run predicted for it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.runs.run import Run

UNLABELLED = -1
# Texts are sorted by this many characters.
_KEY_LENGTH = 24
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Filter:
    # Some rows, in the order in which to list them.
    rows: Rows | None = None
    # An index into `corpus.classes`, or UNLABELLED.
    label: int | None = None
    errors: bool = False
    task: str = ""
    # A mask of the corpus, from `search`.
    found: Array | None = None


@dataclass(frozen=True, eq=False)
class DocumentList:
    """Each array but `rows` has an entry for every row of the corpus."""

    corpus: Corpus
    rows: Rows
    # How many of the filter's own rows were left out as sealed.
    withheld: int
    part_names: tuple[str, ...]
    parts: Array
    # The run whose predictions these are, their ids in its classes (-1 for none), and which were errors.
    run: Run | None
    predicted: Array
    wrong: Array

    def part(self, row: int) -> str:
        return self.part_names[self.parts[row]]

    def prediction(self, row: int) -> str:
        scored = self.run.evaluation if self.run and self.predicted[row] >= 0 else None
        return "; ".join(scored.labels_at(int(scored.rows.searchsorted(row)))) if scored else ""


def list_documents(
    corpus: Corpus, visible: Rows, split: Split, run: Run | None, wanted: Filter
) -> DocumentList:
    """The visible rows that pass a filter. A run is ignored if documents were added or dropped since."""
    run = run if run and run.corpus.ids is corpus.ids else None
    predicted, wrong = np.full(len(corpus), -1, dtype=np.int32), np.zeros(len(corpus), dtype=bool)
    if run and run.evaluation:
        predicted[run.evaluation.rows] = run.evaluation.predicted
        wrong[run.evaluation.rows] = run.evaluation.wrong_in(corpus)
    asked = visible if wanted.rows is None else wanted.rows
    rows = asked[np.isin(asked, visible, kind="table")]
    withheld = len(asked) - len(rows)
    if wanted.task:
        rows = rows[corpus.in_task(wanted.task, rows)]
    if wanted.label is not None:
        rows = rows[corpus.in_class(wanted.label)[rows]]
    if wanted.errors:
        rows = rows[wrong[rows]]
    if wanted.found is not None:
        rows = rows[wanted.found[rows]]
    names, parts = _parts(run.split if run else split, len(corpus))
    return DocumentList(
        corpus, rows, withheld, names, parts, run if run and run.evaluation else None, predicted, wrong
    )


def _parts(split: Split, documents: int) -> tuple[tuple[str, ...], Array]:
    named = {"train": split.train, "test" if split.scores_test else "validation": split.dev}
    named |= {f"part {number} of {len(split.folds)}": fold for number, fold in enumerate(split.folds, 1)}
    parts = np.zeros(documents, dtype=np.int16)
    for number, rows in enumerate(named.values(), 1):
        parts[rows] = number
    return ("", *named), parts


@dataclass(frozen=True)
class Order:
    # id, label, predicted, part, text, before, target, after, field or number
    kind: str
    # Of the field or the number.
    name: str = ""
    descending: bool = False


def in_order(listing: DocumentList, order: Order, progress: Progress) -> DocumentList:
    """Sorted by one column. As in a concordance, the text before a target goes by its last word first."""
    corpus, rows = listing.corpus, listing.rows
    codes = {"label": corpus.y, "predicted": listing.predicted, "part": listing.parts}
    if order.kind in codes:
        keys = codes[order.kind][rows]
    elif order.kind == "number" and corpus.numbers:
        keys = corpus.numbers.values[:, corpus.numbers.names.index(order.name)].toarray()[rows, 0]
    else:
        keys = _text_keys(corpus, rows, order, progress)
    positions = np.argsort(keys, kind="stable")
    return replace(listing, rows=rows[positions[::-1] if order.descending else positions])


def _text_keys(corpus: Corpus, rows: Rows, order: Order, progress: Progress) -> Array:
    cells = {"id": corpus.ids, "field": corpus.fields.get(order.name, ())}.get(order.kind, corpus.texts)

    def words(row: int) -> list[str]:
        start, end = corpus.target(row) or (0, 0)
        if order.kind == "before":
            return cells[row][max(0, start - 4 * _KEY_LENGTH) : start].split()[::-1]
        start = {"target": start, "after": end}.get(order.kind, 0)
        return cells[row][start : end if order.kind == "target" else start + 4 * _KEY_LENGTH].split()

    keys = np.empty(len(rows), dtype=f"U{_KEY_LENGTH}")
    numbers: Array | None = np.empty(len(rows))
    for start in range(0, len(rows), _CHUNK):
        progress.update("Sorting", start / len(rows))
        chunk = [" ".join(words(row)).casefold() for row in rows[start : start + _CHUNK].tolist()]
        keys[start : start + _CHUNK] = chunk
        try:
            if numbers is not None:
                numbers[start : start + _CHUNK] = [float(key) if key else math.nan for key in chunk]
        except ValueError:
            numbers = None
    return keys if numbers is None else numbers


def phrase_pattern(phrase: str, flags: int = 0) -> re.Pattern[str]:
    """The words as given, with any white space between them."""
    return re.compile(r"\s+".join(map(re.escape, phrase.split())), flags)


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def search(corpus: Corpus, phrase: str, progress: Progress) -> Array:
    """A mask of the documents with this id, or with this phrase in their text or a field, whatever its case.

    Among tokens, one word is sought in the token itself rather than in its whole sentence.
    """
    find, name = phrase_pattern(_folded(phrase)).search, phrase.strip()
    found = np.zeros(len(corpus), dtype=bool)
    narrow = corpus.token_labelling and len(phrase.split()) == 1
    columns: list[Sequence[str]] = [corpus.texts, *corpus.fields.values()]
    for number, cells in enumerate(columns):
        for row, cell in enumerate(cells):
            if not row % 128:
                progress.update("Searching", (number + row / len(corpus)) / len(columns))
            span = corpus.target(row) if narrow and not number else None
            if find(_folded(cell[slice(*span)] if span else cell)):
                found[row] = True
    found[[row for row, own in checked(enumerate(corpus.ids), progress) if own == name]] = True
    return found
