"""Each text's words in their order, for a learner that reads tokens."""

from dataclasses import replace
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, Saved, scipy_sparse
from workbench.engine.base.chunks import ranges, running_total
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.bans import Bans
from workbench.engine.features.blocks import Block
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.fitting import fit_parts
from workbench.engine.features.settings import FeatureSettings
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates.words import Words
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings, Vocabulary

# The first column. It opens every text, and stands in for a word that the model does not know.
UNKNOWN = "<unknown>"
MOST_WORDS, _AROUND_TARGET = 400, 40
# A word's value is 1 with no target. With one it is FAR + 2 + its distance, which counts up to FAR.
FAR = 8
PLACES = 2 * FAR + 3


class TokenSequences(FeatureSpace):
    """Its columns are the training vocabulary. A sparse row has one entry for each word, in reading order."""

    @classmethod
    def fit(
        cls, cache: FeatureCache, settings: FeatureSettings, rows: Rows, y: Array, progress: Progress
    ) -> tuple[Self, Matrix]:
        settings, rows = _of_words(settings), np.asarray(rows, dtype=np.int64)
        block, bans = _sequences(cache.source(settings.options.wording, progress)), Bans(settings.options)
        ((vocabulary, _),) = fit_parts([(Words(), block)], settings, bans, rows, y, progress.quiet())
        fitted = cls(settings, [vocabulary], np.zeros(0), {Words.name: []})
        X = fitted.transform(cache, rows, progress)
        fitted.mean_magnitude = (np.bincount(X.indices, X.data, fitted.size) / len(rows)).astype(np.float32)
        fitted.idle_bans, fitted.training_sizes = bans.idle, block.sizes(rows)
        return fitted, X

    @classmethod
    def from_saved(cls, settings: FeatureSettings, saved: Saved) -> Self:
        return super().from_saved(_of_words(settings), saved)

    def transform(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Matrix:
        block, rows = _sequences(self._source(cache, progress)), np.asarray(rows, dtype=np.int64)
        entries, bounds = ranges(block.bounds[rows], block.bounds[rows + 1])
        columns = self._parts[0].columns_for(block, rows, progress).clip(0)[block.ids[entries]]
        return scipy_sparse().csr_matrix((block.values[entries], columns, bounds), (len(rows), self.size))

    def sizes(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Array:
        return _sequences(self._source(cache, progress)).sizes(rows)

    def as_new(self, X: Matrix, learnt: Matrix) -> Matrix:
        return X

    def token_spans(self, cache: FeatureCache, progress: Progress) -> list[Span]:
        """For a corpus of one document, where each entry of its row stands in the text."""
        starts, ends, _ = _extent(source := self._source(cache, progress))
        return [(0, 0), *source.token_spans(0)[starts[0] : ends[0]]]


def _of_words(settings: FeatureSettings) -> FeatureSettings:
    """The vocabulary is named, banned and searched just as a bag of words is."""
    return FeatureSettings((Words(),), "count", replace(settings.options, select=0))


def _extent(source: Source) -> tuple[Array, Array, Array]:
    """For each document, its first and last token that is read, and whether it has a target."""
    tokens = source.tokens
    marked = tokens.target_starts < tokens.target_ends
    starts = np.where(marked, np.maximum(tokens.starts, tokens.target_starts - _AROUND_TARGET), tokens.starts)
    ends = np.where(marked, tokens.target_ends + _AROUND_TARGET, starts + MOST_WORDS)
    return starts, np.minimum(tokens.ends, ends), marked


def _sequences(source: Source) -> Block:
    def build() -> Block:
        tokens, forms, vocabulary = source.tokens, source.words(), Vocabulary()
        starts, ends, marked = _extent(source)
        positions, bounds = ranges(starts, ends)
        row = np.repeat(np.arange(len(starts)), ends - starts)
        distance = np.minimum(positions - tokens.target_starts[row], 0) + np.maximum(
            positions + 1 - tokens.target_ends[row], 0
        )
        values = np.where(marked[row], distance.clip(-FAR, FAR) + FAR + 2, 1).astype(np.float32)
        (unknown,) = vocabulary.add(Strings.of([UNKNOWN]))
        ids = np.append(vocabulary.add(forms.vocabulary.strings), unknown)[forms.ids[tokens.ids[positions]]]
        ids, values = np.insert(ids, bounds[:-1], unknown).astype(np.int32), np.insert(values, bounds[:-1], 1)
        return Block(Words.kind, "counts", vocabulary, running_total(ends - starts + 1), ids, values)

    return source.shared(("token sequences", source.wording), build)
