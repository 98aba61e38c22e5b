"""Turning a table's columns into a corpus."""

import re
from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import scipy_sparse
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import checked
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.corpus.labels.columns import ASKED_LABEL, CHECK_LABEL, origins_in, written_labels
from workbench.engine.reading import limits
from workbench.engine.reading.column_names import OTHER_ANSWERS, part_named, words_of
from workbench.engine.reading.options import WHOLE_CELLS, Ambiguous
from workbench.engine.reading.session import PREVIEW_ROWS, Session
from workbench.engine.reading.source import NoRows, Unreadable
from workbench.engine.reading.table import ListCell, RawTable
from workbench.engine.reading.tables.label_cells import are_vectors, labels_in
from workbench.engine.reading.tables.mending import fitted_records
from workbench.engine.reading.tables.profile import Profile, decimal_mark, to_number
from workbench.engine.reading.tables.roles import assign_roles
from workbench.engine.reading.tables.senses import (
    warn_of_several_words,
    with_marked_targets,
    with_target_column,
)
from workbench.engine.reading.tables.tagged.layouts import tagged_tokens
from workbench.engine.reading.tables.unused import doubt_unused_columns


def table_to_corpus(table: RawTable, session: Session) -> Corpus:
    like = session.like
    if like and not table.has_header and len(like.roles) == len(table.names):
        table = replace(table, names=_names_like(table, like), has_header=True)
    shown = replace(table, records=table.records[:PREVIEW_ROWS])
    session.table = session.table or shown
    if not table.records:
        raise NoRows(table.source_name, "it has a header but no rows", "Add a row for each document.")
    try:
        if (tokens := tagged_tokens(table, session)) is not None:
            return replace(tokens, name=table.source_name)
        assign_roles(table, session)
        # An earlier model's labels are no evidence about a text.
        table.roles |= {
            name: "ignored" for name in written_labels(table.names) if table.roles.get(name) == "field"
        }
    finally:
        shown.names, shown.records, shown.roles = table.names, table.records[:PREVIEW_ROWS], table.roles
    doubt_unused_columns(table, session)
    return build(table, session)


def _names_like(table: RawTable, like: Corpus) -> list[str]:
    """The other table's names, with its label's moved to the column that holds its labels."""
    names = list(like.roles)
    label = next((name for name in names if like.roles[name] == "label" and name in like.columns), None)
    if label is None:
        return names
    known = set(map(spelling_key, set(like.columns[label]))) - {""}
    rows = [cells for _, cells in table.records[:PREVIEW_ROWS] if len(cells) >= len(names)]
    ends = {
        column: sum(spelling_key(cells[column]) in known for cells in rows) for column in (0, len(names) - 1)
    }
    best = max(ends, key=ends.__getitem__)
    if 2 * ends[best] >= len(rows) > 0 and known.isdisjoint(
        spelling_key(cells[names.index(label)]) for cells in rows
    ):
        names.remove(label)
        names.insert(best, label)
    return names


def build(table: RawTable, session: Session, first_id: int = 1) -> Corpus:
    """The corpus of a table whose roles are settled."""
    records = table.records if table.numbers else fitted_records(table, session)
    lines = [line for line, _ in records]
    columns = {
        name: [cells[column] for _, cells in records]
        for column, name in checked(enumerate(table.names), session.progress, every=1)
    }

    def having(role: str) -> list[str]:
        return [name for name in table.names if table.roles[name] == role]

    def stripped(role: str) -> list[str] | None:
        return next(([cell.strip() for cell in columns[name]] for name in having(role)), None)

    texts = _texts([columns[name] for name in having("text")], len(records))
    for line, text in zip(lines, texts, strict=True):
        if len(text) > limits.DOCUMENT_CHARACTERS:
            raise limits.too_long(f"{table.source_name}, {table.place(line)}")
        if not text.strip() and "text" in table.roles.values():
            session.tally(f"{table.source_name}: the text is empty in <count>", "row", table.place(line))
    if having("text") and session.labelled and not any(map(str.strip, texts)):
        raise Ambiguous(
            f"{quoted(having('text'))} is always empty.", "{Give text_column}.", place=table.source_name
        )
    numeric = {}
    for name in having("field"):
        session.progress.check()
        if (values := _numbers(table, name, columns[name], lines, session)) is not None:
            numeric[name] = values
    numbers = table.numbers
    if numeric:
        numbers = Numbers(tuple(numeric), scipy_sparse().csr_matrix(np.column_stack(list(numeric.values()))))
    ids, parts = stripped("id") or [""] * len(records), stripped("part")
    part_of = {cell: part_named(cell) or "train" for cell in set(parts or ())}
    session.progress.check()
    corpus = Corpus(
        texts=texts,
        labels=next((_labels(columns[name], session) for name in having("label")), [()] * len(records)),
        ids=[
            (given[:-2] if given[-2:] == ".0" and given[:-2].isdigit() else given) or str(number)
            for number, given in enumerate(ids, first_id)
        ],
        groups=stripped("group"),
        parts=parts and [part_of[cell] for cell in parts],
        fields={
            name: [cell.strip() for cell in columns[name]] for name in having("field") if name not in numeric
        },
        numbers=numbers,
        columns=columns,
        roles=dict(table.roles),
    )
    if not having("text") and not corpus.fields and not numbers:
        raise Unreadable(table.source_name, "it has no column of text", "{Name one with text_column}.")
    if OTHER_ANSWERS in columns:
        more = [tuple(filter(None, cell.split("|"))) for cell in columns[OTHER_ANSWERS]]
        corpus = replace(
            corpus, labels=[own + others for own, others in zip(corpus.labels, more, strict=True)]
        )
    if having("label") and (came_from := origins_in(columns, having("label")[0])):
        corpus = _with_origins(corpus, came_from)
    session.progress.check()
    corpus = with_marked_targets(corpus, session)
    if words := stripped("target"):
        senses = any("sense" in words_of(name) for name in having("label")) or having("target") == ["lexelt"]
        corpus = with_target_column(corpus, words, senses, session)
    else:
        warn_of_several_words(corpus, session)
    return replace(corpus, name=table.source_name)


def _with_origins(corpus: Corpus, came_from: list[str]) -> Corpus:
    """Chosen labels do not become a sample by being exported and read again."""
    if set(came_from) <= set(origins.SAMPLED):
        return corpus
    pairs = zip(corpus.labels, came_from, strict=True)
    strata = [answers[0] if answers and origin in origins.SAMPLED else "" for answers, origin in pairs]
    blind = labels_in(corpus.columns[CHECK_LABEL]) if CHECK_LABEL in corpus.columns else None
    asked = None
    if ASKED_LABEL in corpus.columns:
        asked = labels_in(corpus.columns[ASKED_LABEL], corpus.classes)
    elif origins.LANGUAGE_MODEL in came_from:
        pairs = zip(corpus.labels, came_from, strict=True)
        asked = [answers if origin == origins.LANGUAGE_MODEL else () for answers, origin in pairs]
    return replace(corpus, origins=came_from, strata=strata, blind=blind, asked=asked)


def _labels(cells: list[str], session: Session) -> list[tuple[str, ...]]:
    if session.options.multi_label == WHOLE_CELLS:
        return [(str(cell),) if cell.strip() else () for cell in cells]
    if are_vectors(set(cells)):
        session.assume(
            "Each label cell is a row of zeros and ones. Each class is named after its position in that "
            "row, counting from 0."
        )
    return labels_in(cells, session.like.classes if session.like and session.like.multi_label else ())


def _texts(columns: list[list[str]], count: int) -> list[str]:
    if len(columns) == 1:
        return [" ".join(cell.items) if isinstance(cell, ListCell) else cell for cell in columns[0]]
    return ["\n".join(filter(None, cells)) for cells in zip(*columns, strict=True)] or [""] * count


def _numbers(
    table: RawTable, name: str, cells: list[str], lines: list[int], session: Session
) -> np.ndarray | None:
    """A column as numbers, or None when it is not numeric."""
    like = session.like
    if name in table.categorical or (like and name in like.fields):
        return None
    expected = bool(like and like.numbers and name in like.numbers.names)
    if not expected:
        profile = Profile(table.records, table.names.index(name))
        # Postcodes and telephone numbers are names, not amounts.
        if not profile.numeric or any(re.match(r"0\d+$|\+\d{8}", cell) for cell in profile.cells):
            return None
    spread = cells[:: max(1, len(cells) // 5000)]
    mark = decimal_mark(spread)
    if mark is None and not expected:
        return None
    if mark not in (".", ","):
        commas = any("," in cell for cell in spread)
        mark = "," if commas and table.delimiter == ";" else "."
        if commas:
            meaning = "a decimal mark" if mark == "," else "dividing thousands"
            session.warn(f'{table.source_name}: the comma in "{name}" was read as {meaning}.')
    values = [to_number(cell, mark) for cell in checked(cells, session.progress)]
    for line in [line for line, value in zip(lines, values, strict=True) if value is None]:
        sentence = f'{table.source_name}: "{name}" is not a number in <count>, and counts as missing'
        session.tally(sentence, "row", table.place(line))
    return np.array(values, dtype=np.float64)
