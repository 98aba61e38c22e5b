"""Labels that come back to a corpus: from a sheet that was edited elsewhere, or from a review."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import add_documents
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import spelling_key, tidy
from workbench.engine.corpus.labels.record import LabelRecord
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.model.predictions import Predictions
from workbench.engine.model.schemes import scheme_for
from workbench.engine.reading.tables.label_cells import labels_in


def label_column(sheet: Corpus, corpus: Corpus) -> str:
    """The column that most likely holds the labels: the one that Workbench wrote, if it wrote one."""
    names = list(sheet.columns)
    written = [name for name in names if name.startswith("predicted_label")]
    usual = [name for each in (corpus, sheet) for name, role in each.roles.items() if role == "label"]
    first = [*written[::-1], "label"] if origins.MODEL_COLUMN in names else []
    if found := next((name for name in (*first, *usual, "label", *names[::-1]) if name in names), None):
        return found
    raise WorkbenchError(
        f"{sheet.name} is no table. Give a sheet with a column of labels, and one of ids or texts."
    )


@dataclass(frozen=True, eq=False)
class Returned:
    """The first three are by row of the corpus."""

    matched_by: str
    new: dict[int, str]
    changed: dict[int, str]
    # The user gave these another label here. "" is for a document that the sheet labels in two ways.
    conflicting: dict[int, str]
    # The labelled rows of the sheet that the corpus lacks.
    unmatched: Corpus
    # Rows that change nothing: "same", "model" for a model's label that nobody changed, and "hidden".
    left: Counter[str]

    def applied(self, corpus: Corpus, *, overrule: bool, add: bool) -> Corpus:
        labels = (
            self.new
            | self.changed
            | {row: name for row, name in self.conflicting.items() if name and overrule}
        )
        changes = {row: Relabelling.by_hand(corpus, [row], name).changes[row] for row, name in labels.items()}
        mended = Relabelling(changes).applied(corpus)
        return add_documents(mended, self.unmatched) if add and len(self.unmatched) else mended


def match_labels(corpus: Corpus, visible: Rows, sheet: Corpus, column: str, progress: Progress) -> Returned:
    matched_by, matches = _matches(corpus, sheet, progress)
    spelling = {spelling_key(name): name for name in corpus.classes}
    blank, shown, left = [""] * len(sheet), set(visible.tolist()), Counter[str]()
    marks, guesses = (sheet.columns.get(name, blank) for name in (origins.COLUMN, origins.MODEL_COLUMN))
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
        guessed = guesses[line] or next(filter(None, map(corpus.written, rows)), name)
        if origins.parsed(marks[line], name, guessed) not in origins.BY_PEOPLE:
            left["model"] += 1
        elif not rows:
            strays[line] = name
        elif not shown.issuperset(rows):
            left["hidden"] += 1
        else:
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
        _bare(sheet.take(list(strays))),
        labels=list(map(corpus.answers_in, strays.values())),
        origins=[origins.ONE_BY_ONE] * len(strays),
    )
    return Returned(matched_by, new, changed, conflicting, unmatched, left)


def _matches(corpus: Corpus, sheet: Corpus, progress: Progress) -> tuple[str, list[list[int]]]:
    """For each row of the sheet, the corpus's rows. Two sheets may number other texts alike."""
    ours, theirs = (fingerprints(each, progress).tolist() for each in (corpus, sheet))
    by_text = defaultdict(list)
    for row, text in enumerate(ours):
        by_text[text].append(row)
    row_of = {name: row for row, name in enumerate(corpus.ids)} if "id" in sheet.roles.values() else {}
    pairs = {line: row_of[name] for line, name in enumerate(sheet.ids) if name in row_of}
    agree = sum(ours[row] == theirs[line] or not sheet.texts[line] for line, row in pairs.items())
    pairs = pairs if 2 * agree > len(pairs) else {}
    matches = [[pairs[line]] if line in pairs else by_text.get(text, []) for line, text in enumerate(theirs)]
    return "id" if pairs else "text", matches


def _bare(sheet: Corpus) -> Corpus:
    """Without its labels, and without what Workbench wrote beside them."""
    written = ("confidence", "review", "predicted_", origins.COLUMN, origins.MODEL_COLUMN)
    fields = {name: cells for name, cells in sheet.fields.items() if not name.startswith(written)}
    numbers = None if sheet.has_text else sheet.numbers
    return replace(
        sheet, labels=[()] * len(sheet), origins=None, fields=fields, numbers=numbers, columns={}, warnings=()
    )


def with_texts_to_review(corpus: Corpus, results: Predictions, rows: Rows, progress: Progress) -> Corpus:
    """The corpus with those of the rows that it lacks, unlabelled."""
    texts = fingerprints(results.cache.corpus, progress)[rows]
    firsts = np.sort(np.unique(texts, return_index=True)[1])
    lacking = rows[firsts[~np.isin(texts[firsts], fingerprints(corpus, progress))]]
    return add_documents(corpus, _bare(results.cache.corpus.take(lacking))) if len(lacking) else corpus


def rows_in(corpus: Corpus, among: Rows, results: Predictions, progress: Progress) -> dict[int, int]:
    """For each new text that is one of some rows of the corpus, that row."""
    row_of = dict(zip(fingerprints(corpus, progress)[among].tolist(), among.tolist(), strict=True))
    texts = fingerprints(results.cache.corpus, progress).tolist()
    return {line: row_of[text] for line, text in enumerate(texts) if text in row_of}


def final_labels(results: Predictions, corpus: Corpus | None, progress: Progress) -> LabelRecord:
    """The model's labels for some texts, except where the user has labelled the same text in a corpus."""
    if corpus is None:
        return results.record
    found = rows_in(corpus, corpus.labelled_by(*origins.CHOSEN, origins.CORRECTED), results, progress)
    return results.record.changed(
        {at: (corpus.learnt_labels(row), corpus.origin(row)) for at, row in found.items()}
    )


def labels_by_row(corpus: Corpus, sheet: Corpus, progress: Progress) -> dict[int, str]:
    """What a second coder's sheet says of each document."""
    cells, matches = sheet.columns[label_column(sheet, corpus)], _matches(corpus, sheet, progress)[1]
    return {row: tidy(cell) for cell, rows in zip(cells, matches, strict=True) for row in rows if tidy(cell)}
