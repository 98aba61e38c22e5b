"""Taking the next text from an order."""

from collections.abc import Collection, Iterator

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import BY_PEOPLE
from workbench.engine.labelling.text_map import TextMap


def open_rows(corpus: Corpus, order: Rows) -> Rows:
    """The rows that no person has labelled. A rule's or a model's label gives way to the user's."""
    settled = np.zeros(len(corpus), dtype=bool)
    settled[corpus.labelled_by(*BY_PEOPLE)] = True
    return order[~settled[order]]


def upcoming(
    corpus: Corpus, order: Rows, text_map: TextMap | None = None, skipped: Collection[int] = ()
) -> Iterator[int]:
    """The open texts that are not empty. Given a map, near copies of those already met come last."""
    rows = open_rows(corpus, order)
    offered, later = set(skipped), []
    group: Array = np.arange(len(corpus))
    met = np.zeros(len(corpus), dtype=bool)
    if text_map is not None:
        group[text_map.rows] = text_map.copies
        met[group[corpus.labelled_by(*BY_PEOPLE)]] = True
        met[group[list(skipped)]] = True
    for row in map(int, rows):
        if row not in offered and corpus.texts[row].strip():
            offered.add(row)
            if met[group[row]]:
                later.append(row)
            else:
                met[group[row]] = True
                yield row
    yield from later
