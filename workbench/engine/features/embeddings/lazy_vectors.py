"""A corpus's vectors, each computed when it is first wanted. A model of 200 labels needs only 200."""

import threading
from collections.abc import Callable

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress, checked, holding
from workbench.engine.features.embeddings.encoder import Encoder, EncodingOptions, Passage
from workbench.engine.features.embeddings.vector_cache import embed

# A request for no more texts than this never waits for another thread's.
FEW = 500


class LazyVectors:
    """Thread-safe. `passage_of` gives what to embed for a row, or None if it has no vector."""

    def __init__(
        self,
        encoder: Encoder,
        encoding: EncodingOptions,
        count: int,
        passage_of: Callable[[int], Passage | None],
    ) -> None:
        self._encoder, self._encoding, self._passage_of = encoder, encoding, passage_of
        width = embed(encoder, [Passage("a")], encoding, Progress()).shape[1]
        self.values, self._ready = np.zeros((count, width), np.float32), np.zeros(count, bool)
        self._lock = threading.Lock()

    def fill(self, rows: Rows, progress: Progress) -> None:
        if (~self._ready[rows]).sum() <= FEW:
            self._compute(rows, progress)
            return
        # Folds that run side by side want much the same rows, and should not each compute them.
        with holding(self._lock, progress):
            self._compute(rows, progress)

    def _compute(self, rows: Rows, progress: Progress) -> None:
        missing = rows[~self._ready[rows]]
        passages = {row: self._passage_of(row) for row in checked(missing.tolist(), progress)}
        if wanted := {row: passage for row, passage in passages.items() if passage}:
            self.values[list(wanted)] = embed(self._encoder, list(wanted.values()), self._encoding, progress)
        self.values[[row for row in passages if row not in wanted]] = np.nan
        self._ready[missing] = True
