"""Writing predictions beside the documents' own columns."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.applying.cell_types import typed
from workbench.engine.applying.workbook_copy import as_displayed, copy_warning, write_copy
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import bracketed
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.columns import INDICATOR, LABEL, MODEL_LABEL, ORIGIN
from workbench.engine.corpus.labels.record import LabelRecord
from workbench.engine.corpus.marks import mark
from workbench.engine.corpus.sentences import words_of
from workbench.engine.model.contributions import Explanation, explain_all
from workbench.engine.model.predictions import Predictions
from workbench.engine.reading.workbooks import find_rows
from workbench.engine.workflows.spans import span_column
from workbench.engine.writing.atomic import write_text
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.tables import write_table

_REASONS = 5


def confidences(found: Predictions) -> list[float | None]:
    """The probability of each row's label, or None for a row that has no label."""
    pairs = zip(found.predicted.tolist(), found.confidence.round(6).tolist(), strict=True)
    return [None if class_id < 0 else value for class_id, value in pairs]


def _own_columns(corpus: Corpus) -> dict[str, Sequence[Any]]:
    """A table's own columns; for any other corpus, its ids, texts and fields."""
    columns: dict[str, Sequence[Any]] = dict(corpus.columns)
    if not columns:
        columns["id"] = corpus.ids
        if corpus.has_text:
            columns["text"] = [mark(text, corpus.target(row)) for row, text in enumerate(corpus.texts)]
        if corpus.classes:
            columns["label"] = list(map(corpus.written, range(len(corpus))))
        for name, cells in corpus.fields.items():
            columns[_free_name(name, "field", columns)] = cells
        return columns
    # A document that was typed in later has a text but no cells.
    texts = [name for name, role in corpus.roles.items() if role == "text" and name in columns]
    if texts:
        rows = zip(corpus.texts, *(columns[name] for name in texts), strict=True)
        columns[texts[0]] = [cells[0] if any(cells) else text for text, *cells in rows]
    return columns


def _free_name(name: str, prefix: str, taken: Iterable[str]) -> str:
    used = {each.strip().casefold() for each in taken}
    choices = chain([name, f"{prefix}_{name}"], (f"{prefix}_{name}_{n}" for n in range(2, len(used) + 3)))
    return next(choice for choice in choices if choice.casefold() not in used)


def reasons(explanation: Explanation | None, label: str) -> str:
    """The features that moved a label's score most, as one line."""
    strongest = list(explanation.for_class(label)[1].items())[:_REASONS] if explanation else []
    return "; ".join(f"{feature} {value:+.3g}" for feature, value in strongest)


# A batch of documents, and the columns that go beside them.
Sheet = tuple[Corpus, Mapping[str, Iterable[Any]]]


def added_columns(
    found: Predictions,
    progress: Progress,
    *,
    least: float | None = None,
    record: LabelRecord | None = None,
    explain: bool = False,
    indicators: bool = False,
) -> dict[str, Iterable[Any]]:
    """The labels of `record`, by default the model's own. With `least`, also which of them to review."""
    record = found.record if record is None else record
    written, theirs = (
        record.label_columns(),
        difference(record.labelled, record.labelled_by(origins.MODEL)).tolist(),
    )

    models = found.record.label_columns()[LABEL]
    provenance = {
        ORIGIN: written[ORIGIN],
        MODEL_LABEL: [given or own for given, own in zip(written[MODEL_LABEL], models, strict=True)],
    }

    def of_model(cells: list[Any]) -> list[Any]:
        for row in theirs:
            cells[row] = None
        return cells

    columns: dict[str, Iterable[Any]] = {
        "label": written["label"],
        "confidence": of_model(confidences(found)),
    }
    if least is not None:
        columns["review"] = of_model(found.review_reasons(least))
        columns |= provenance
    if found.model.learner.tags_sentences and found.tagged:
        columns["tagged"] = tagged_lines(found)
    if explain:
        columns["explanation"] = map(reasons, explain_all(found, progress), found.labels)
    columns |= provenance
    for name in sorted({*found.model.classes, *record.classes} - {NONE}) if indicators else ():
        columns[INDICATOR + name] = [int(name in own) if own else None for own in record.labels]
    return columns


def tagged_lines(found: Predictions) -> list[str]:
    return [bracketed(*zip(*pairs, strict=True)) if pairs else "" for pairs in found.tokens or ()]


def _write_conll(path: str | os.PathLike[str], batches: Iterable[Predictions]) -> None:
    """A token a line: the word, its own label if the corpus has any, and the model's."""

    def lines() -> Iterator[str]:
        yield f"# {ORIGIN} = {origins.MODEL}\n"
        for found in batches:
            if not found.model.has_sequences:
                raise WorkbenchError(f"Cannot write {path}: only a model of tokens gives CoNLL. Use .csv.")
            tokens = found.tagged or found
            corpus, words = tokens.cache.corpus, words_of(tokens.cache.corpus, tokens.rows)
            ends = np.append(corpus.opens_sentence[1:], True)
            for row, (word, label) in enumerate(zip(words, tokens.labels, strict=True)):
                own = [corpus.written(row) or "_"] if corpus.classes else []
                yield "\t".join([word, *own, label]) + ("\n\n" if ends[row] else "\n")

    write_text(path, lines())


def _write_sheets(
    path: str | os.PathLike[str],
    sheets: Iterable[Sheet],
    progress: Progress,
    keep_types: bool,
    warn: Callable[[str], object],
) -> None:
    """The documents' own columns in order, then the added ones under names that are free."""
    unread = iter(sheets)
    pending = [next(unread)]
    own = list(_own_columns(pending[0][0]))
    added = [_free_name(name, "predicted", own) for name in pending[0][1]]
    suffix, (first, more) = EXPORTS["predictions"].suffix(path), pending[0]
    has_types = keep_types and suffix in (".xlsx", ".jsonl")
    # A workbook is never read in batches.
    if (place := find_rows(first, progress)) and suffix == ".xlsx":
        for line in filter(None, [copy_warning(place.path)]):
            warn(line)
        write_copy(place, path, _own_columns(first), dict(zip(added, more.values(), strict=True)), progress)
        return
    if place:
        pending = [(replace(first, columns=as_displayed(place, first.columns, progress)), more)]
    elif first.workbook and suffix == ".xlsx":
        warn(
            f"{first.workbook[0]} does not hold these rows in a single table, so they are written as a "
            "plain table without its formatting."
        )
    del first, more

    def rows_of(corpus: Corpus, more: Mapping[str, Iterable[Any]]) -> Iterator[Sequence[Any]]:
        columns: list[Any] = list(_own_columns(corpus).values())
        if has_types:
            guessed = [corpus.format in ("csv", "tsv") and corpus.roles.get(name) != "text" for name in own]
            columns = [typed(cells, guess=guess) for cells, guess in zip(columns, guessed, strict=True)]
        for row in zip(*columns, *more.values(), strict=True):
            progress.check()
            yield row

    def rows() -> Iterator[Sequence[Any]]:
        yield from rows_of(*pending.pop())
        for sheet in unread:
            yield from rows_of(*sheet)

    write_table(path, [*own, *added], rows())


def write_predictions(
    path: str | os.PathLike[str],
    batches: Iterable[Predictions],
    progress: Progress,
    *,
    keep_types: bool = False,
    warn: Callable[[str], object] = lambda _: None,
    **columns: Any,
) -> None:
    """Every export of predictions. `columns` are the options of `added_columns`.

    `warn` is told, before anything is written, of what the copy of a workbook will lack.
    """
    if Path(path).suffix.lower() in EXPORTS["conll"].formats:
        _write_conll(path, batches)
    else:
        spans = span_column if Path(path).suffix.lower() == ".jsonl" else lambda _: {}
        sheets = (
            (found.corpus, added_columns(found, progress, **columns) | spans(found)) for found in batches
        )
        _write_sheets(path, sheets, progress, keep_types, warn)


def write_beside(
    path: str | os.PathLike[str],
    corpus: Corpus,
    columns: Mapping[str, Iterable[Any]],
    progress: Progress,
    warn: Callable[[str], object],
) -> None:
    """As `write_predictions`, for labels that no model of ours gave."""
    _write_sheets(path, [(corpus, columns)], progress, False, warn)
