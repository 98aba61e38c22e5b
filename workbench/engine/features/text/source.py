"""What a template reads: a corpus, with its tokens and whatever else templates share, each made once."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.chunks import slices_of
from workbench.engine.base.memo import Memo
from workbench.engine.base.parallel import has_one_thread
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.text.tokeniser import token_spans
from workbench.engine.features.text.tokens import Forms, Tokens, pieces_of, read_tokens, respell
from workbench.engine.features.text.wording import Wording

Value = TypeVar("Value")

# Characters in a chunk: few enough for a kernel's scratch arrays to stay in the processor's cache.
CHUNK = 160_000
# What a document costs beside its characters, so that a chunk of very short ones stays quick too.
_OVERHEAD = 20
# Chunks.
_WORTH_A_THREAD = 4


@dataclass(frozen=True, eq=False)
class _CleanedCorpus:
    corpus: Corpus
    nbytes: int


@dataclass(frozen=True, eq=False)
class Source:
    stored: Corpus
    memo: Memo
    wording: Wording
    progress: Progress
    # What is in use stays here, even if the memo has to forget it meanwhile.
    _held: dict[Hashable, Any] = field(default_factory=dict)

    def shared(self, key: Hashable, build: Callable[[], Value]) -> Value:
        if key not in self._held:
            self._held[key] = self.memo.get(self._remembered_as(key), build, self.progress)
        return self._held[key]

    def holds(self, key: Hashable) -> bool:
        return self._remembered_as(key) in self.memo

    def _remembered_as(self, key: Hashable) -> Hashable:
        return key, self.wording.tokeniser, self.wording.cleaning

    @property
    def corpus(self) -> Corpus:
        """With whatever the cleaning hides blanked."""
        return self.shared("cleaned", self._cleaned).corpus if self.wording.cleaning else self.stored

    def _cleaned(self) -> _CleanedCorpus:
        corpus, clean = self.stored, self.wording.cleaning.apply
        patterns = self.wording.cleaning.patterns
        texts = [
            clean(corpus.texts[row], corpus.target(row), corpus.ids[row])
            for rows in self.chunks("Cleaning", CHUNK // 8)
            # A user's pattern may be slow on every document, and still within its time limit.
            for row in checked(range(rows.start, rows.stop), self.progress, 1 if patterns else 256)
        ]
        return _CleanedCorpus(replace(corpus, texts=texts), int(self.lengths.sum()))

    @property
    def lengths(self) -> Array:
        """Characters in each document."""
        texts = self.stored.texts
        return self.shared("lengths", lambda: np.fromiter(map(len, texts), np.int64, len(texts)))

    def chunks(self, message: str, size: int = CHUNK) -> Iterator[slice]:
        """The documents, some at a time, with a report and a chance to cancel between."""
        for rows in slices_of(self.lengths + _OVERHEAD, size):
            self.progress.update(message, rows.start / len(self.stored))
            yield rows

    def halves(self, message: str, size: int = CHUNK) -> list[Iterator[slice]]:
        """The chunks in two runs, one for each thread, or in one run if a second thread would not pay."""
        chunks = list(slices_of(self.lengths + _OVERHEAD, size))
        if len(chunks) < _WORTH_A_THREAD or has_one_thread():
            return [self.chunks(message, size)]
        middle = len(chunks) // 2

        def run(some: list[slice], progress: Progress) -> Iterator[slice]:
            for done, rows in enumerate(some):
                progress.update(message, done / len(some))
                yield rows

        return [run(chunks[:middle], self.progress), run(chunks[middle:], self.progress.quiet())]

    @property
    def tokens(self) -> Tokens:
        return self.shared(
            "tokens", lambda: read_tokens(self.corpus, self.halves("Finding words"), self.wording.tokeniser)
        )

    def respelt(self, key: Hashable, change: Callable[[str], str]) -> Forms:
        """Forms made by a function that `tokens.respell` takes."""
        return self.shared(("forms", key), lambda: respell(self.tokens.types, change, self.progress))

    def words(self, *, bag: bool = False, punctuation: bool = True) -> Forms:
        """Tokens as the user wants them spelt. Stop words leave only a `bag`: phrases need them."""
        wording = replace(
            self.wording,
            drop_stop_words=bag and self.wording.drop_stop_words,
            drop_punctuation=not punctuation,
        )
        return self.respelt(wording, wording.apply)

    def unstemmed(self) -> Forms:
        """Tokens in the user's choice of case, and otherwise as written."""
        wording = self.wording.plain(lower=self.wording.lower)
        return self.respelt(wording, wording.apply)

    def token_spans(self, row: int) -> list[tuple[int, int]]:
        return token_spans(pieces_of(self.corpus.texts[row], self.corpus.target(row)), self.wording.tokeniser)
