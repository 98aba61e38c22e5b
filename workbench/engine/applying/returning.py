"""Labels that come back to a corpus: from a sheet that was edited elsewhere, or from a review."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import add_documents
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import spelling_key, tidy
from workbench.engine.corpus.labels.columns import LABEL, is_bookkeeping, origin_of, written_labels
from workbench.engine.corpus.labels.record import Answers, LabelRecord
from workbench.engine.corpus.relabelling import Relabelling, origin_by_hand
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.model.predictions import Predictions
from workbench.engine.model.schemes import scheme_for
from workbench.engine.reading.options import ReadOptions
from workbench.engine.reading.read import preview, read_corpus
from workbench.engine.reading.tables.label_cells import labels_in


def read_returned(path: str, corpus: Corpus, progress: Progress) -> Corpus:
    """Its columns are used as the corpus's were. Of a workbook, it is the sheet that has our labels."""
    roles = {name: role for name, role in corpus.roles.items() if role in ("text", "target", "id")}
    sheets = (
        preview([path], ReadOptions(roles=roles), progress, labelled=False).sheets
        if path.lower().endswith(".xlsx")
        else ()
    )
    for sheet in sheets if len(sheets) > 1 else ():
        with contextlib.suppress(WorkbenchError):
            found = read_corpus([path], ReadOptions(sheet=sheet, roles=roles), progress, labelled=False)
            if written_labels(list(found.columns)):
                return found
    return read_corpus([path], ReadOptions(roles=roles), progress, labelled=False)


def label_column(sheet: Corpus, corpus: Corpus) -> str:
    """The column that most likely holds the labels: the one that Workbench wrote last, if it wrote one."""
    names = list(sheet.columns)
    usual = [name for each in (corpus, sheet) for name, role in each.roles.items() if role == "label"]
    likely = (*reversed(written_labels(names)), *usual, LABEL, *names[::-1])
    if found := next((name for name in likely if name in names), None):
        return found
    raise WorkbenchError(
        f"{sheet.name} is not a table. Give a sheet with a column of labels, and one of ids or texts."
    )


@dataclass(frozen=True, eq=False)
class Returned:
    """What a sheet would change. The three dictionaries give the sheet's label by row of the corpus."""

    matched_by: str
    new: dict[int, str]
    changed: dict[int, str]
    # The user gave these another label here. "" is for a document that the sheet labels in two ways.
    conflicting: dict[int, str]
    # The labelled rows of the sheet that the corpus lacks.
    unmatched: Corpus
    # Rows that change nothing: "same", and "model" for a model's or a rule's label that nobody changed.
    left: Counter[str]
    # Those of the new rows that the sheet says were labelled in bulk.
    in_bulk: set[int]

    def relabelling(self, corpus: Corpus, *, overrule: bool) -> Relabelling:
        overruled = {row: name for row, name in self.conflicting.items() if name and overrule}
        return Relabelling(
            {
                row: (corpus.answers_in(name), origin_by_hand(corpus, row, in_bulk=row in self.in_bulk))
                for row, name in (self.new | self.changed | overruled).items()
            }
        )


def match_labels(corpus: Corpus, sheet: Corpus, column: str, progress: Progress) -> Returned:
    matched_by, matches = _matches(corpus, sheet, progress)
    spelling = {spelling_key(name): name for name in corpus.classes}
    written, left, in_bulk = written_labels(list(sheet.columns)), Counter[str](), set[int]()
    beside = written.get(column) or written.get("") or ("", "")
    marks, copies = (sheet.columns.get(name) for name in beside)
    exclusive = scheme_for(corpus).exclusive
    given, strays = defaultdict[int, set[str]](set), dict[int, str]()
    for line, cell in checked(enumerate(sheet.columns[column]), progress):
        if not tidy(cell):
            continue
        names = corpus.answers_in(cell) if exclusive or not cell.startswith("[") else labels_in([cell])[0]
        name, rows = (
            "; ".join(spelling.setdefault(spelling_key(each), tidy(each)) for each in names),
            matches[line],
        )
        exported = copies[line] if copies else next(filter(None, map(corpus.written, rows)), cell)
        if (
            origin := origin_of(marks[line], cell, exported) if marks else origins.FILE
        ) not in origins.BY_PEOPLE:
            left["model"] += 1
        elif not rows:
            strays[line] = name
        else:
            in_bulk.update(rows if origin == origins.IN_BULK else ())
            for row in rows:
                given[row].add(name)
    new, changed, conflicting = dict[int, str](), dict[int, str](), dict[int, str]()
    for row, (name, *others) in given.items():
        own = corpus.labels[row] if corpus.origin(row) in origins.BY_PEOPLE else ()
        if others:
            conflicting[row] = ""
        elif own and corpus.agrees(row, name):
            left["same"] += 1
        else:
            (new if not own else changed if corpus.origin(row) == origins.FILE else conflicting)[row] = name
    unmatched = replace(
        _bare(sheet.take(list(strays)), corpus),
        labels=list(map(corpus.answers_in, strays.values())),
        origins=[origins.ONE_BY_ONE] * len(strays),
    )
    return Returned(matched_by, new, changed, conflicting, unmatched, left, in_bulk & new.keys())


def _passages(corpus: Corpus, progress: Progress) -> list[tuple[int, object]]:
    """What a label belongs to: a text, and any target word in it."""
    targets = corpus.targets or [None] * len(corpus)
    return list(zip(fingerprints(corpus, progress).tolist(), targets, strict=True))


def _given_ids(corpus: Corpus) -> list[str]:
    """As the file has them. Reading adds #2, #3 and so on to those that repeat, in the order of the rows."""
    name = next((name for name, role in corpus.roles.items() if role == "id" and name in corpus.columns), "")
    cells = corpus.columns[name] if name else corpus.ids
    return [cell.strip() or own for cell, own in zip(cells, corpus.ids, strict=True)]


def _matches(
    corpus: Corpus, sheet: Corpus, progress: Progress, *, ids_alone: bool = True
) -> tuple[str, list[list[int]]]:
    """For each row of the sheet, the corpus's rows that have its text. Ids only choose among copies.

    With `ids_alone`, a row with no text is matched by its id, if that occurs once.
    """
    ours, theirs = _passages(corpus, progress), _passages(sheet, progress)
    if sheet.targets is None or corpus.targets is None:
        ours, theirs = [(text, None) for text, _ in ours], [(text, None) for text, _ in theirs]
    by_text, by_id = defaultdict(list), defaultdict(list)
    for row, (passage, *names) in enumerate(zip(ours, corpus.ids, _given_ids(corpus), strict=True)):
        by_text[passage].append(row)
        for name in set(names):
            by_id[name].append(row)
    matches, ids = [], _given_ids(sheet) if "id" in sheet.roles.values() else [""] * len(sheet)
    for text, passage, name in checked(zip(sheet.texts, theirs, ids, strict=True), progress):
        named = by_id.get(name, [])
        if not text.strip() and ids_alone and (corpus.has_text or len(named) == 1):
            matches.append(named if len(named) == 1 else [])
        else:
            matches.append([row for row in named if ours[row] == passage] or by_text.get(passage, []))
    return "id and text" if any(ids) and any(sheet.texts) else "id" if any(ids) else "text", matches


def _bare(sheet: Corpus, corpus: Corpus) -> Corpus:
    """A sheet's rows as documents to add, with all their columns but those about labels."""
    names = list(sheet.columns)
    labels = {name for each in (corpus, sheet) for name, role in each.roles.items() if role == "label"}
    gone = {*labels, *written_labels(names), *(name for name in names if is_bookkeeping(name, names))}
    columns = {name: cells for name, cells in sheet.columns.items() if name not in gone}
    # The corpus decides what its columns are for, whatever they looked like in the sheet alone.
    cells = {**sheet.fields, **columns}
    return replace(
        sheet,
        labels=[()] * len(sheet),
        origins=None,
        blind=None,
        fields={name: [cell.strip() for cell in cells[name]] for name in corpus.fields if name in cells},
        numbers=sheet.numbers if corpus.numbers else None,
        columns=columns,
        warnings=(),
    )


def with_texts_to_review(corpus: Corpus, results: Predictions, rows: Rows, progress: Progress) -> Corpus:
    """The corpus with those of the rows that it lacks, unlabelled."""
    texts = fingerprints(results.cache.corpus, progress)[rows]
    firsts = np.sort(np.unique(texts, return_index=True)[1])
    lacking = rows[firsts[~np.isin(texts[firsts], fingerprints(corpus, progress))]]
    return (
        add_documents(corpus, _bare(results.cache.corpus.take(lacking), corpus)) if len(lacking) else corpus
    )


def rows_in(corpus: Corpus, among: Rows, results: Predictions, progress: Progress) -> dict[int, int]:
    """For each new text that is one of some rows of the corpus, that row."""
    row_of = dict(zip(fingerprints(corpus, progress)[among].tolist(), among.tolist(), strict=True))
    texts = fingerprints(results.cache.corpus, progress).tolist()
    return {line: row_of[text] for line, text in enumerate(texts) if text in row_of}


def final_labels(results: Predictions, corpus: Corpus | None, progress: Progress) -> LabelRecord:
    """The model's labels, except for texts that a person or a rule has labelled in a corpus."""
    if corpus is None or corpus.kind != results.model.kind or results.names is not None:
        return results.record
    return results.record.changed(labels_from(corpus, results.cache.corpus, progress))


def labels_from(corpus: Corpus, texts: Corpus, progress: Progress) -> dict[int, tuple[Answers, str]]:
    """By row of some texts, the label and origin that each has in a corpus, if that outranks a model's."""
    if texts.ids is corpus.ids:
        matches = [[row] for row in range(len(corpus))]
    else:
        matches = _matches(corpus, texts, progress, ids_alone=False)[1]
    changes = {}
    for at, rows in enumerate(matches):
        # An empty text is known only by its id, which another file may use too.
        if corpus.has_text and not texts.texts[at].strip() and not texts.name.endswith(corpus.name):
            continue
        if outranking := [row for row in rows if not corpus.accepts(row, origins.MODEL)]:
            row = max(outranking, key=lambda row: origins.rank(corpus.origin(row)))
            changes[at] = corpus.learnt_labels(row), corpus.origin(row)
    return changes


def without_unreviewed(corpus: Corpus, added: Collection[str]) -> Corpus:
    """After a review, only the texts that were given a label stay in the corpus."""
    kept = [row for row, name in enumerate(corpus.ids) if corpus.labels[row] or name not in added]
    return corpus if len(kept) == len(corpus) else corpus.take(kept)


def labels_by_row(corpus: Corpus, sheet: Corpus, progress: Progress) -> dict[int, str]:
    """What a second coder's sheet says of each document."""
    cells, matches = sheet.columns[label_column(sheet, corpus)], _matches(corpus, sheet, progress)[1]
    return {row: tidy(cell) for cell, rows in zip(cells, matches, strict=True) for row in rows if tidy(cell)}
