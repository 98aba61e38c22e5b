"""Embeddings kept on disk between launches. A cache that is damaged or cannot be written is only slower."""

import contextlib
import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import slices_of
from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings.cluster_vectors import computed_vectors
from workbench.engine.features.embeddings.encoder import Encoder, EncodingOptions, Passage

# About 1 GB of the default model's vectors. The oldest go first.
MOST_VECTORS = 500_000
_WRITTEN_AT_ONCE = 100
_CHARACTERS_AT_ONCE = 100_000


def embed(
    encoder: Encoder, passages: Sequence[Passage], encoding: EncodingOptions, progress: Progress
) -> Array:
    """Passages by dimensions. What is computed before a cancel is kept."""
    vectors = np.zeros((len(passages), 0), dtype=np.float32)

    def place(rows: list[int], vector: Array) -> None:
        nonlocal vectors
        if not vectors.size:
            vectors = np.empty((len(passages), len(vector)), dtype=np.float32)
        vectors[rows] = vector

    with contextlib.closing(_Store(encoder, encoding)) as store:
        wanted: dict[Passage, list[int]] = defaultdict(list)
        for row, passage in enumerate(passages):
            progress.check()
            if passage not in wanted and (stored := store.read(passage)) is not None:
                place([row], stored)
            else:
                wanted[passage].append(row)
        # Passages of about one size make full batches.
        new = sorted(wanted, key=lambda passage: passage.size)
        sizes = np.array([passage.size + 1 for passage in new], dtype=np.int64)
        count = done = 0
        total = int(sizes.sum())
        if new:
            progress.update(f"Embedding 1 of {len(new):,}", 0)
        slices = list(slices_of(sizes, _CHARACTERS_AT_ONCE))
        with contextlib.closing(computed_vectors(encoder, new, slices, encoding, progress)) as computed:
            for some, completed in computed:
                for index, vector in completed.items():
                    passage = new[some.start + index]
                    store.write(passage, vector)
                    place(wanted[passage], vector)
                    count, done = count + 1, done + passage.size + 1
                progress.update(f"Embedding {min(count + 1, len(new)):,} of {len(new):,}", done / total)
    return vectors


def share_cached(encoder: Encoder, passages: Sequence[Passage], encoding: EncodingOptions) -> float:
    with contextlib.closing(_Store(encoder, encoding)) as store:
        return sum(store.read(passage) is not None for passage in passages) / max(len(passages), 1)


class _Store:
    """Holds hashes of the passages, never their text."""

    def __init__(self, encoder: Encoder, encoding: EncodingOptions) -> None:
        self._salt = hashlib.sha256(
            ascii((encoder.fingerprint, encoder.files.revision, *encoding)).encode()
        ).digest()
        self._unwritten: dict[bytes, bytes] = {}
        self._database: sqlite3.Connection | None = None
        with contextlib.suppress(sqlite3.Error):
            self._database = sqlite3.connect(user_folder("cache") / "embeddings-1.sqlite", timeout=0.1)
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")

    def _key(self, passage: Passage) -> bytes:
        return hashlib.blake2b(ascii(tuple(passage)).encode(), digest_size=16, key=self._salt).digest()

    def read(self, passage: Passage) -> Array | None:
        with contextlib.suppress(sqlite3.Error):
            if self._database:
                for (vector,) in self._database.execute(
                    "SELECT vector FROM vectors WHERE key = ?", [self._key(passage)]
                ):
                    return np.frombuffer(vector, dtype="<f4")
        return None

    def write(self, passage: Passage, vector: Array) -> None:
        self._unwritten[self._key(passage)] = vector.astype("<f4").tobytes()
        if len(self._unwritten) >= _WRITTEN_AT_ONCE:
            self._write()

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
