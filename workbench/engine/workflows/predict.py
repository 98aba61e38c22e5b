"""Labelling documents with a model, a batch at a time, and laying the labels beside their columns."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from workbench.engine.applying.cell_types import typed
from workbench.engine.applying.results import Results
from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.entities import bracketed
from workbench.engine.corpus.marks import mark
from workbench.engine.corpus.sentences import words_of
from workbench.engine.explanation.contributions import Explanation, explain_all
from workbench.engine.model.decision import vote
from workbench.engine.model.model import Model, Predictions
from workbench.engine.reading.read import ReadOptions, stream_corpus
from workbench.engine.reading.tables.header import unnamed
from workbench.engine.workflows.project_corpus import names_project, open_corpus, with_seal_warning
from workbench.engine.workflows.sources import Sources
from workbench.engine.writing.archive import kind_of
from workbench.engine.writing.atomic import write_text
from workbench.engine.writing.exports import EXPORTS, Destination
from workbench.engine.writing.tables import write_table

# Gives the same documents in the same batches each time that it is called.
Documents = Callable[[Progress], Iterable[Corpus]]
BATCH = 10_000
_REASONS = 5


def from_files(model: Model, paths: Sequence[str], options: ReadOptions) -> Documents:
    """The documents of some files, with the columns that the model knows used as they were in training."""
    if not names_project(paths):
        options = replace(options, roles={**_usual_roles(model, options), **options.roles})
        if len(paths) == 1 and not kind_of(paths[0]):
            return lambda progress: stream_corpus(paths[0], options, progress, batch=BATCH)
    return lambda progress: [with_seal_warning(open_corpus(paths, options, progress, labelled=False))]


def from_sources(model: Model, sources: Sources, out: Destination | None) -> Documents:
    """As `from_files`, but `out` is refused before anything is labelled if it proves to be among them."""
    read = from_files(model, sources.paths, sources.options)

    def documents(progress: Progress) -> Iterator[Corpus]:
        for corpus in read(progress):
            sources.check(out)
            yield corpus

    return documents


def _usual_roles(model: Model, options: ReadOptions) -> dict[str, str]:
    roles = dict.fromkeys(filter(None, [*model.fields, model.recipe.decision.vote]), "field")
    chosen = {*options.roles.values(), *(["text"] if options.text_column else [])}
    roles |= {name: role for name, role in model.roles.items() if role in {"text", "target"} - chosen}
    if "label" not in chosen and not options.label_column:
        roles |= {name: role for name, role in model.roles.items() if role == "label"}
    # Without a header, "column 2" of one file need not be that of another.
    numbered = set(map(unnamed, range(len(model.roles))))
    return {name: role for name, role in roles.items() if name not in numbered}


def unlabelled_part(corpus: Corpus) -> str:
    """Its name: what is said of it need not hold for the whole."""
    return f"the unlabelled part of {corpus.name}" if len(corpus.labelled) else corpus.name


def unlabelled(corpus: Corpus, visible: Rows, pooled: bool = False) -> Documents:
    """A corpus's documents with no label, but for those that were sealed along with a test document."""
    rows = visible[corpus.y[visible] < 0]
    sealed = len(corpus) - len(corpus.labelled) - len(rows)
    note = (
        f"Left out {counted(sealed, 'unlabelled document')} whose text or group is in the sealed test part. "
        "To label those too, open the test set."
    )
    if pooled:
        note = (
            f"Left out {counted(sealed, 'unlabelled document')} that may not be shown. "
            "To label the random pool too, choose Label the rest in the Label workspace."
        )
    return lambda _: [
        replace(corpus.take(rows), name=unlabelled_part(corpus), warnings=(note,) if sealed else ())
    ]


class Labelling:
    """Iterating gives each batch of documents with its predictions. `warnings` and `count` follow along."""

    def __init__(self, model: Model, documents: Documents, progress: Progress) -> None:
        self.model, self.progress, self.count = model, progress, 0
        self._documents = documents
        self._read_warnings: tuple[str, ...] = ()
        # By kind, the start and size of the first batch that gave it, and the warning.
        self._model_warnings: dict[str, tuple[int, int, str]] = {}

    @property
    def warnings(self) -> list[str]:
        return [
            *self._read_warnings,
            *(
                warning
                if size == self.count
                else f"First met in documents {start + 1:,} to {start + size:,}: " + warning
                for start, size, warning in self._model_warnings.values()
            ),
        ]

    def __iter__(self) -> Iterator[tuple[Corpus, Predictions]]:
        for corpus, found in self._voted() if self.model.recipe.decision.vote else self._scored():
            self._read_warnings = corpus.warnings
            for warning in found.warnings:
                # Batches differ in their counts, and each kind of warning is said once.
                self._model_warnings.setdefault(
                    re.sub(r"[\d,]+", "", warning), (self.count, len(corpus), warning)
                )
            self.count += len(corpus)
            yield corpus, found

    def _scored(self) -> Iterator[tuple[Corpus, Predictions]]:
        for corpus in self._documents(self.progress):
            self.progress.update(f"Labelling from document {self.count + 1:,}")
            yield corpus, self.model.apply(corpus, self.progress.quiet())

    def _voted(self) -> Iterator[tuple[Corpus, Predictions]]:
        """A discourse may span batches, so a first pass gathers every vote."""
        field, before = self.model.recipe.decision.vote, []
        known: dict[Hashable, Hashable] = {}
        discourses: list[Hashable | None] = []
        for corpus, found in self._scored():
            before.append(found.before_vote)
            cells = corpus.fields.get(field) or corpus.columns.get(field) or [""] * len(corpus)
            keys = zip(found.cache.corpus.tasks or [""] * len(corpus), map(str.strip, cells), strict=True)
            discourses += [known.setdefault(key, key) if key[1] else None for key in keys]
        if not known:
            warning = f'These documents have no "{field}", so no vote is taken among them.'
            self._model_warnings[field] = (0, len(discourses), warning)
        voted, start = vote(np.concatenate(before), discourses), 0
        again = [(corpus, found)] if len(before) == 1 else self._scored()
        for corpus, found in again:
            yield corpus, replace(found, predicted=voted[start : start + len(corpus)])
            start += len(corpus)


def confidences(found: Predictions, progress: Progress) -> list[float | None]:
    """The probability of each row's label."""
    own = found.model.scheme.confidence(found.probabilities(progress), found.answers).round(6)
    return [
        None if class_id < 0 else value for class_id, value in zip(found.predicted, own.tolist(), strict=True)
    ]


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
    found: Predictions, progress: Progress, *, explain: bool = False
) -> dict[str, Iterable[Any]]:
    columns: dict[str, Iterable[Any]] = {
        "label": map("; ".join, found.said),
        "confidence": confidences(found, progress),
    }
    if found.model.learner.tags_sentences and found.tagged:
        columns["tagged"] = tagged_lines(found)
    if explain:
        columns["explanation"] = map(reasons, explain_all(found, progress), found.labels)
    return columns


def tagged_lines(found: Predictions) -> list[str]:
    return [bracketed(*zip(*pairs, strict=True)) if pairs else "" for pairs in found.tokens or ()]


def write_conll(path: str | os.PathLike[str], batches: Iterable[tuple[Corpus, Predictions]]) -> None:
    """A token a line: the word, its own label if the corpus has any, and the model's."""

    def lines() -> Iterator[str]:
        for corpus, found in batches:
            if not found.model.has_sequences:
                raise WorkbenchError(f"Cannot write {path}: only a model of tokens gives CoNLL. Use .csv.")
            tokens = found.tagged or found
            corpus, words = tokens.cache.corpus, words_of(tokens.cache.corpus, tokens.rows)
            ends = np.append(corpus.opens_sentence[1:], True)
            for row, (word, label) in enumerate(zip(words, tokens.labels, strict=True)):
                own = [corpus.written(row) or "_"] if corpus.classes else []
                yield "\t".join([word, *own, label]) + ("\n\n" if ends[row] else "\n")

    write_text(path, lines())


def write_sheets(
    path: str | os.PathLike[str], sheets: Iterable[Sheet], progress: Progress, *, keep_types: bool = False
) -> None:
    """The documents' own columns in order, then the added ones under names that are free."""
    unread = iter(sheets)
    pending = [next(unread)]
    own = list(_own_columns(pending[0][0]))
    added = [_free_name(name, "predicted", own) for name in pending[0][1]]
    has_types = keep_types and EXPORTS["predictions"].suffix(path) in (".xlsx", ".jsonl")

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
    path: str | os.PathLike[str], batches: Iterable[tuple[Corpus, Predictions]], progress: Progress
) -> None:
    write_sheets(path, ((corpus, added_columns(found, progress)) for corpus, found in batches), progress)


def results_of(model: Model, documents: Documents, progress: Progress) -> tuple[Results, list[str]]:
    """All in memory, with the warnings."""
    labelling = Labelling(model, documents, progress)
    return Results.joined([Results.of(*batch, progress) for batch in labelling]), labelling.warnings
