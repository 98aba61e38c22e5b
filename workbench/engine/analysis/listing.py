"""Which documents to list, with the part that each is in and what a run predicted for it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Array, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.session import checked
from workbench.engine.corpus.splits import Split
from workbench.engine.progress import Progress
from workbench.engine.run import Run

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Filter:
    # Some rows, in the order in which to list them.
    rows: Rows | None = None
    # A place in `corpus.classes`, or UNLABELLED.
    label: int | None = None
    errors: bool = False
    task: str = ""
    # A mask of the corpus, from `search`.
    found: Array | None = None


@dataclass(frozen=True, eq=False)
class Listing:
    """Each array but `rows` has an entry for every row of the corpus."""

    corpus: Corpus
    rows: Rows
    # How many of the filter's own rows were left out as sealed.
    withheld: int
    part_names: tuple[str, ...]
    parts: Array
    # The run whose predictions these are, their places in its classes (-1 for none), and which were errors.
    run: Run | None
    predicted: Array
    wrong: Array

    def part(self, row: int) -> str:
        return self.part_names[self.parts[row]]

    def prediction(self, row: int) -> str:
        return self.run.corpus.classes[self.predicted[row]] if self.run and self.predicted[row] >= 0 else ""


def list_documents(corpus: Corpus, visible: Rows, split: Split, run: Run | None, wanted: Filter) -> Listing:
    """The visible rows that pass a filter. A run is ignored if documents were added or dropped since."""
    run = run if run and run.corpus.ids is corpus.ids else None
    predicted, wrong = np.full(len(corpus), -1, dtype=np.int32), np.zeros(len(corpus), dtype=bool)
    if run and run.evaluation:
        predicted[run.evaluation.rows] = run.evaluation.predicted
        wrong[run.evaluation.rows] = ~run.evaluation.correct
    asked = visible if wanted.rows is None else wanted.rows
    rows = asked[np.isin(asked, visible, kind="table")]
    withheld = len(asked) - len(rows)
    if wanted.task:
        rows = rows[corpus.in_task(wanted.task, rows)]
    if wanted.label is not None:
        rows = rows[corpus.y[rows] == wanted.label]
    if wanted.errors:
        rows = rows[wrong[rows]]
    if wanted.found is not None:
        rows = rows[wanted.found[rows]]
    names, parts = _parts(run.split if run else split, len(corpus))
    return Listing(
        corpus, rows, withheld, names, parts, run if run and run.evaluation else None, predicted, wrong
    )


def _parts(split: Split, documents: int) -> tuple[tuple[str, ...], Array]:
    named = {"train": split.train, "test" if split.scores_test else "dev": split.dev}
    named |= {f"fold {number}": fold for number, fold in enumerate(split.folds, 1)}
    parts = np.zeros(documents, dtype=np.int16)
    for place, rows in enumerate(named.values(), 1):
        parts[rows] = place
    return ("", *named), parts


def phrase_pattern(phrase: str, flags: int = 0) -> re.Pattern[str]:
    """The words as typed, with any white space between them."""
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
