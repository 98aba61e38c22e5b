"""A corpus as it is sent to a worker."""

import dataclasses
from typing import Any

from workbench.engine.base.arrays import scipy_sparse
from workbench.engine.corpus.corpus import Corpus, Numbers


def to_plain(corpus: Corpus) -> dict[str, Any]:
    """Lists, strings and arrays. A table's cells are left behind, since no model reads them."""
    plain = {field.name: getattr(corpus, field.name) for field in dataclasses.fields(Corpus)}
    if corpus.numbers:
        values = corpus.numbers.values.tocsr()
        plain["numbers"] = (corpus.numbers.names, (values.data, values.indices, values.indptr), values.shape)
    return plain | {"columns": {}, "workbook": None}


def from_plain(plain: dict[str, Any]) -> Corpus:
    given = plain["numbers"]
    numbers = given and Numbers(given[0], scipy_sparse().csr_matrix(*given[1:]))
    return dataclasses.replace(Corpus(**plain), numbers=numbers)
