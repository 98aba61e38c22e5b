"""A number for each document's content, the same in any corpus and on any machine."""

import hashlib
import threading
from collections.abc import Iterator
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.duplicates import normalise

Fingerprints: TypeAlias = Array

_CONTENT = ("texts", "ids", "numbers", "fields")
_known: WeakKeyDictionary[Corpus, Fingerprints] = WeakKeyDictionary()
_lock = threading.Lock()


def fingerprints(corpus: Corpus, progress: Progress) -> Fingerprints:
    """One int64 for each document, shared by its copies. Project files hold them, so they must not change."""
    with _lock:
        for other, known in list(_known.items()):
            if all(getattr(other, name) is getattr(corpus, name) for name in _CONTENT):
                return _known.setdefault(corpus, known)
    digests = _of_numbers(corpus) if corpus.numbers and not corpus.has_text else _of_texts(corpus)
    found = np.frombuffer(b"".join(checked(digests, progress)), "<i8").astype(np.int64)
    with _lock:
        return _known.setdefault(corpus, found)


def distinct(*texts: Fingerprints) -> Fingerprints:
    """Sorted, with each once. On hashes this is many times quicker than `numpy.unique`."""
    ordered = np.sort(np.concatenate(texts))
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))


def among(texts: Fingerprints, known: Fingerprints) -> Array:
    """Whether each text is one of `known`, which is sorted."""
    if not len(known):
        return np.zeros(len(texts), dtype=bool)
    return known.take(np.searchsorted(known, texts), mode="clip") == texts


def without(texts: Fingerprints, known: Fingerprints) -> Fingerprints:
    return texts[~among(texts, known)]


def _digest(text: str, data: bytes = b"") -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass") + data, digest_size=8).digest()


def _of_texts(corpus: Corpus) -> Iterator[bytes]:
    last, digest = None, b""
    for text, name in zip(corpus.texts, corpus.ids, strict=True):
        # The tokens of a sentence share its text.
        if text != last:
            plain = normalise(text)
            # Empty texts are no copies of each other.
            last, digest = (text, _digest(plain)) if plain else (None, _digest(f" {name}"))
        yield digest


def _of_numbers(corpus: Corpus) -> Iterator[bytes]:
    assert corpus.numbers is not None
    table = corpus.numbers.values
    columns, values = table.indices.astype("<i4"), table.data.astype("<f8")
    for row in range(len(corpus)):
        held = slice(table.indptr[row], table.indptr[row + 1])
        categories = "\0".join(cells[row] for cells in corpus.fields.values())
        yield _digest(categories, columns[held].tobytes() + values[held].tobytes())
