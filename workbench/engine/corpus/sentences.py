"""The sentences of a corpus of tokens, and making one from raw text."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span


def sentences_of(corpus: Corpus, rows: Rows) -> Array | None:
    """A rising number for each row's sentence, or None for other corpora. A gap in the rows ends one."""
    if not corpus.has_sequences:
        return None
    continues = (np.diff(rows, prepend=-2) == 1) & ~corpus.opens_sentence[rows]
    return np.cumsum(~continues) - 1


def bounds_of(sentences: Array) -> Array:
    """Where each sentence starts, and where the last ends."""
    return np.append(np.flatnonzero(np.diff(sentences, prepend=-1)), len(sentences))


def sentence_rows(corpus: Corpus, row: int) -> Rows:
    """All the tokens of a row's sentence; in other corpora, the row alone."""
    if not corpus.has_sequences:
        return np.array([row])
    bounds = np.append(np.flatnonzero(corpus.opens_sentence), len(corpus))
    at = int(bounds.searchsorted(row, "right"))
    return np.arange(bounds[at - 1], bounds[at])


def words_of(corpus: Corpus, rows: Rows) -> list[str]:
    return [corpus.texts[row][slice(*corpus.target(row) or (0, 0))] for row in rows.tolist()]


def as_tokens(sentences: Sequence[Sequence[str]]) -> Corpus:
    """Unlabelled, and spaced as a CoNLL file's are."""
    texts: list[str] = []
    targets: list[Span | None] = []
    groups: list[str] = []
    for number, words in enumerate(sentences):
        starts = accumulate((len(word) + 1 for word in words), initial=0)
        targets += [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
        texts += [" ".join(words)] * len(words)
        groups += [str(number)] * len(words)
    return Corpus(texts, [()] * len(texts), groups, targets, groups=groups, token_labelling=True)
