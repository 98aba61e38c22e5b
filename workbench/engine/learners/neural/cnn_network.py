"""A trained convolutional network. Its rows are words in order, as `TokenSequences` gives them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved, scipy_sparse
from workbench.engine.features.token_sequences import PLACES
from workbench.engine.jit.sparse_rows import row_range, slices
from workbench.engine.learners.neural.convolution import pool
from workbench.engine.learners.parameters import Parameters, saved_array

ARRAYS = ("words", "places", "filters", "filter_bias", "output", "bias")


@dataclass(frozen=True, eq=False)
class Convolutions(Parameters):
    kind = "cnn"
    widths: Array
    # float32. A word's vector is its row of `words` plus its distance's row of `places`.
    words: Array
    places: Array
    filters: Array
    # One row each.
    filter_bias: Array
    # Filters by classes.
    output: Array
    bias: Array
    # Found once it is trained: each word's mean contribution by class, and by class the phrases that
    # contribute most, as columns padded with -1, and how much.
    effects: Array
    best_phrases: Array
    phrase_values: Array

    def vectors(self, columns: Array, values: Array) -> Array:
        return self.words[columns] + self.places[values.astype(np.intp).clip(0, PLACES - 1)]

    def pooled(self, vectors: Array, bounds: Array) -> tuple[Array, Array]:
        """Texts by filters: the strongest response, and the word at which its window starts, or -1."""
        shape = (len(bounds) - 1, len(self.output))
        pooled, won = np.empty(shape, np.float32), np.empty(shape, np.int32)
        sums = np.empty(shape[1] // len(self.widths), np.float32)
        pool(
            vectors @ self.filters.T,
            bounds.astype(np.int64),
            self.widths,
            self.filter_bias[0],
            sums,
            pooled,
            won,
        )
        return pooled, won

    def _pooled_rows(self, X: Matrix) -> tuple[Array, Array]:
        # In doubles, so that what is left of BLAS's rounding does not depend on the batch.
        return self.pooled(self.vectors(X.indices, X.data).astype(np.float64), X.indptr)

    def responses(self, x: Matrix) -> Array:
        """For a one-row matrix, words by filters: the ReLU of the window that starts at each word."""
        products = self.vectors(x.indices, x.data).astype(np.float64) @ self.filters.T
        maps, column = len(self.output) // len(self.widths), 0
        sums = np.tile(self.filter_bias.astype(np.float64), (len(products), 1))
        for group, width in enumerate(self.widths.tolist()):
            for offset in range(width):
                later = products[offset:, column : column + maps]
                sums[: len(later), group * maps : (group + 1) * maps] += later
                column += maps
        return np.maximum(sums, 0)

    def hidden(self, X: Matrix) -> list[Array]:
        parts = [self._pooled_rows(row_range(X, part))[0] for part in slices(X, 5 * len(self.filters))]
        return [np.vstack([np.empty((0, len(self.output))), *parts])]

    def scores(self, X: Matrix) -> Array:
        scores = np.einsum("ij,jk->ik", self.hidden(X)[0], self.centred_output) + (
            self.bias - self.bias.mean()
        )
        return np.asarray(scores)

    @property
    def centred_output(self) -> Array:
        """Less each filter's mean over the classes, which changes no answer."""
        return self.output.astype(np.float64) - self.output.mean(axis=1, keepdims=True, dtype=np.float64)

    def windows(self, X: Matrix) -> tuple[Array, Array, Array]:
        """The windows that won a pooling: their first entries, their lengths and their part of the scores."""
        pooled, won = self._pooled_rows(X)
        texts, filters = np.nonzero(won >= 0)
        starts = won[texts, filters]
        lengths = np.minimum(
            self.widths[filters * len(self.widths) // len(self.output)], X.indptr[texts + 1] - starts
        )
        windows, which = np.unique(starts * np.int64(self.widths.max() + 1) + lengths, return_inverse=True)
        members = scipy_sparse().csr_matrix(
            (pooled[texts, filters], (which, filters)), (len(windows), len(self.output))
        )
        return *np.divmod(windows, self.widths.max() + 1), members @ self.centred_output

    def contributions(self, X: Matrix) -> Array:
        """Entries by classes. A window's part is shared among its words."""
        starts, lengths, parts = self.windows(X)
        totals = np.zeros((X.nnz, self.bias.size))
        for offset in range(self.widths.max()):
            inside = lengths > offset
            np.add.at(totals, starts[inside] + offset, parts[inside] / lengths[inside, None])
        return totals

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        return (self.bias - self.bias.mean())[0].astype(np.float64), self.contributions(x)

    def class_weights(self) -> Array:
        return self.effects

    def phrases(self, label: int) -> list[tuple[list[int], float]]:
        pairs = zip(self.best_phrases[label], self.phrase_values[label].tolist(), strict=True)
        return [(columns[columns >= 0].tolist(), value) for columns, value in pairs if value > 0]

    def to_saved(self) -> Saved:
        return {}, {
            name: getattr(self, name)
            for name in ("widths", *ARRAYS, "effects", "best_phrases", "phrase_values")
        }

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        widths, words = (
            saved_array(saved, "widths", np.int64, (None,)),
            saved_array(saved, "words", np.float32, (features, None)),
        )
        output = saved_array(saved, "output", np.float32, (None, classes))
        phrases = saved_array(saved, "best_phrases", np.int32, (classes, None, None))
        if (
            not len(widths)
            or widths.min() < 1
            or widths.max() > 99
            or not len(output)
            or len(output) % len(widths)
            or not -1 <= phrases.min(initial=0) <= phrases.max(initial=0) < features
        ):
            raise ValueError("the filters are wrong")
        size, columns = words.shape[1], int(widths.sum()) * len(output) // len(widths)
        return cls(
            widths,
            words,
            saved_array(saved, "places", np.float32, (PLACES, size)),
            saved_array(saved, "filters", np.float32, (columns, size)),
            saved_array(saved, "filter_bias", np.float32, (1, len(output))),
            output,
            saved_array(saved, "bias", np.float32, (1, classes)),
            saved_array(saved, "effects", np.float32, (features, classes)),
            phrases,
            saved_array(saved, "phrase_values", np.float64, phrases.shape[:2]),
        )
