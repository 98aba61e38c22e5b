"""Giving a model new documents' columns as it met them in training, whatever they look like alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.model.classifier import ModelContents
from workbench.engine.reading.tables.header import unnamed
from workbench.engine.reading.tables.profile import decimal_mark, to_number


def as_in_training(model: ModelContents, corpus: Corpus, progress: Progress) -> Corpus:
    """A column of codes may hold only digits in one file, and a column of amounts mostly words."""
    if not len(corpus):
        return corpus
    if not model.fields:
        if model.has_text and not corpus.has_text and (corpus.columns or corpus.numbers):
            raise WorkbenchError(
                f"This model reads texts, and none were found in {corpus.name}.",
                "Name their column with {text_column}.",
            )
        return corpus
    if not model.has_text:
        corpus = _named_by_position(model, corpus)
    cells = {**corpus.columns, **corpus.fields}
    fields = dict(corpus.fields)
    have = set(corpus.numbers.names if corpus.numbers else ())
    amounts = {}
    for name in checked((name for name in model.fields if name in cells), progress, every=1):
        if not model.reads_as_number(name):
            fields[name] = fields.get(name) or [cell.strip() for cell in cells[name]]
        elif name not in have:
            amounts[name] = _amounts(cells[name], progress)
    # A sparse file names only the columns that it uses.
    sparse = bool(have) and not corpus.columns and not model.roles
    if not model.has_text and not sparse and {*fields, *have, *amounts}.isdisjoint(model.fields):
        raise WorkbenchError(
            f"This model reads the columns {quoted(model.fields)}, and {corpus.name} has none of them. "
            "Give a table with those names in its header."
        )
    return replace(corpus, fields=fields, numbers=_with_more(corpus.numbers, amounts))


def _named_by_position(model: ModelContents, corpus: Corpus) -> Corpus:
    """A table with no header has the training table's columns, with or without its label and id."""
    width = len(corpus.columns)
    if not width or list(corpus.columns) != [unnamed(index) for index in range(width)]:
        return corpus
    for absent in ((), ("label",), ("label", "id")):
        names = [name for name, role in model.roles.items() if role not in absent]
        if len(names) == width:
            columns = dict(zip(names, corpus.columns.values(), strict=True))
            return (
                corpus
                if names == list(corpus.columns)
                else replace(corpus, columns=columns, fields={}, numbers=None)
            )
    return corpus


def _amounts(cells: Sequence[str], progress: Progress) -> list[float | None]:
    mark = "," if decimal_mark(cells[:5000]) == "," else "."
    return [to_number(cell, mark) for cell in checked(cells, progress)]


def _with_more(numbers: Numbers | None, amounts: dict[str, list[float | None]]) -> Numbers | None:
    if not amounts:
        return numbers
    sparse = scipy_sparse()
    more = sparse.csr_matrix(np.array(list(amounts.values()), dtype=np.float64).T)
    if numbers is None:
        return Numbers(tuple(amounts), more)
    return Numbers((*numbers.names, *amounts), sparse.hstack([numbers.values, more], format="csr"))
