"""Finding copies of a text, so that no model is scored on what it learnt from."""

import operator
import threading
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus

_OPENING_WORDS = 24
_known: WeakKeyDictionary[Corpus, Array] = WeakKeyDictionary()
_lock = threading.Lock()


def normalise(text: str, words: int = -1) -> str:
    """A text, or its first words, without differences of case, spacing or accent encoding."""
    kept = text.split() if words < 0 else text.split(None, words)[:words]
    return unicodedata.normalize("NFC", " ".join(kept).casefold())


def first_with_same(keys: Iterable[Hashable]) -> Array:
    """For each key, the position where it first occurs. An empty key matches nothing."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(key, at) if key else at for at, key in enumerate(keys)], dtype=np.int64)


def text_groups(corpus: Corpus, progress: Progress) -> Array:
    """For each document, the first row with the same text (or the same numbers). Empty texts stand alone."""
    with _lock:
        # Each new label makes a corpus with the same texts.
        for other, groups in list(_known.items()):
            if other is corpus or (other.texts is corpus.texts and corpus.has_text):
                return _known.setdefault(corpus, groups)
    groups = _group(corpus, progress)
    with _lock:
        return _known.setdefault(corpus, groups)


def _group(corpus: Corpus, progress: Progress) -> Array:
    def keys(rows: Iterable[int], key: Callable[[int], Hashable]) -> Iterable[Hashable]:
        for count, row in enumerate(rows):
            if count % 512 == 0:
                progress.check()
            yield key(row)

    if not corpus.has_text and corpus.numbers:
        table = corpus.numbers.values

        def cells(row: int) -> Hashable:
            held = slice(table.indptr[row], table.indptr[row + 1])
            categories = (values[row] for values in corpus.fields.values())
            return table.indices[held].tobytes(), table.data[held].tobytes(), *categories

        return first_with_same(keys(range(len(corpus)), cells))
    # The tokens of a sentence share its text, which is read once.
    texts = corpus.texts
    fresh = np.fromiter(map(operator.is_not, texts, [None, *texts]), bool, len(texts))
    fresh |= not corpus.has_sequences
    rows = np.flatnonzero(fresh)
    # Most texts differ within their opening, which spares normalising the rest.
    groups = first_with_same(keys(rows.tolist(), lambda row: normalise(texts[row], _OPENING_WORDS)))
    alike = np.flatnonzero(np.bincount(groups, minlength=len(groups))[groups] > 1)
    groups[alike] = alike[first_with_same(keys(rows[alike].tolist(), lambda row: normalise(texts[row])))]
    return rows[groups][np.cumsum(fresh) - 1]
