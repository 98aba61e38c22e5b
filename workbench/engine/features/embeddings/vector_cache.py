"""Embeddings kept on disk between launches. A cache that is damaged or cannot be written is only slower."""

import contextlib
import hashlib
import sqlite3
from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings.encoder import Encoder, Passage

# About 1 GB of the default model's vectors. The oldest go first.
MOST_VECTORS = 500_000
_WRITTEN_AT_ONCE = 100


def embed(encoder: Encoder, passages: Sequence[Passage], progress: Progress) -> Array:
    """Passages by dimensions. What is computed before a cancel is kept."""
    with contextlib.closing(_Store()) as store:
        width = len(store.vector(encoder, Passage("")))
        vectors = np.empty((len(passages), width), dtype=np.float32)
        for index, passage in enumerate(passages):
            progress.check()
            if index % 16 == 0:
                progress.update(f"Embedding {index + 1:,} of {len(passages):,}", index / len(passages))
            vectors[index] = store.vector(encoder, passage)
    return vectors


class _Store:
    """Holds hashes of the passages, never their text."""

    def __init__(self) -> None:
        self._unwritten: dict[bytes, bytes] = {}
        self._database: sqlite3.Connection | None = None
        with contextlib.suppress(sqlite3.Error):
            self._database = sqlite3.connect(user_folder("cache") / "embeddings-1.sqlite", timeout=0.1)
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")

    def vector(self, encoder: Encoder, passage: Passage) -> Array:
        key = hashlib.blake2b(
            ascii(tuple(passage)).encode(), digest_size=16, key=encoder.fingerprint
        ).digest()
        stored = self._unwritten.get(key) or self._read(key)
        if stored is None:
            stored = self._unwritten[key] = encoder.vector(passage).astype("<f4").tobytes()
            if len(self._unwritten) >= _WRITTEN_AT_ONCE:
                self._write()
        return np.frombuffer(stored, dtype="<f4")

    def _read(self, key: bytes) -> bytes | None:
        with contextlib.suppress(sqlite3.Error):
            if self._database:
                for (vector,) in self._database.execute("SELECT vector FROM vectors WHERE key = ?", [key]):
                    return vector
        return None

    def _write(self) -> None:
        if self._database and self._unwritten:
            with contextlib.suppress(sqlite3.Error), self._database as database:
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", self._unwritten.items())
                database.execute(
                    "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [MOST_VECTORS]
                )
        self._unwritten.clear()

    def close(self) -> None:
        self._write()
        if self._database:
            self._database.close()
