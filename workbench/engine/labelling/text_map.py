"""Which texts are alike, found with no labels: by a pretrained model's vectors, or else by shared words."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, unit_rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.near_copies import near_copies
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.settings import FeatureOptions, FeatureSettings
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.embedding import vector_template
from workbench.engine.labelling.clustering import k_means
from workbench.engine.model.codebook_recipe import with_meaning
from workbench.engine.model.recipe import Recipe

_DIMENSIONS = 100
# Few texts support only few dimensions.
_TEXTS_A_DIMENSION = 15
_MOST_FOR_DIRECTIONS = 20_000
# The corpus is covered coarsely first, and then ever more finely.
_ROWS_A_DECOMPOSITION = 5 * _DIMENSIONS
_COVERS = (10, 30, 100, 300)


def word_template(corpus: Corpus) -> Template:
    return TEMPLATES["context" if corpus.has_senses else "words"]()


def with_vectors_at_hand(recipe: Recipe, corpus: Corpus) -> Recipe:
    """With the pretrained vectors, if that needs no download."""
    return recipe if vector_template(corpus).cannot_predict(corpus, []) else with_meaning(recipe, corpus)


@dataclass(frozen=True, eq=False)
class TextMap:
    """It covers `rows`, which are sorted, and every other array follows them."""

    rows: Rows
    space: FeatureSpace
    # TF-IDF, without stop words.
    words: Matrix
    # Of length 1. Without a pretrained model they are the words' latent semantic analysis.
    vectors: Array
    pretrained: bool
    # Equal for near copies.
    copies: Array
    # For each of several clusterings, coarse to fine: each text's cluster, and its likeness to the centre.
    covers: tuple[tuple[Array, Array], ...]

    def positions(self, rows: Rows) -> Array:
        """Of those of the rows that it covers."""
        return np.searchsorted(self.rows, rows[np.isin(rows, self.rows, kind="table")])

    def most_like(self, row: int, among: Rows | None = None) -> Rows:
        """Of all its rows, or of some. There are none for a row that it does not cover."""
        if not len(own := self.positions(np.array([row]))):
            return self.rows[:0]
        others = slice(None) if among is None else self.positions(among)
        if self.pretrained:
            likeness = self.vectors[others] @ self.vectors[own[0]]
        else:
            likeness = self.words[others] @ self.words[own[0]].toarray()[0]
        order = np.argsort(-likeness, kind="stable")
        return self.rows[others][order if among is None else order[likeness[order] > 0]]


def map_texts(cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, progress: Progress) -> TextMap:
    """It uses the pretrained vectors if the recipe does."""
    space, words = word_matrix(cache, corpus, recipe.options, rows, progress.part(0, 0.2))
    if template := recipe.template(vector_template(corpus).name):
        (block,) = cache.blocks(template, recipe.options.wording, progress.part(0.2, 0.8), rows)
        vectors = np.nan_to_num(block.values.reshape(len(corpus), -1)[rows])
        vectors = unit_rows(vectors - vectors.mean(axis=0))
    else:
        vectors = _latent(words, progress.part(0.2, 0.8))
    progress.update("Finding which texts are alike", 0.8)
    counts = [count for count in _COVERS if 3 * count <= len(rows)]
    covers = tuple(k_means(vectors, count, recipe.seed, progress) for count in counts)
    copies = near_copies(corpus, progress).groups[rows]
    return TextMap(rows, space, words, vectors, template is not None, copies, covers)


def word_matrix(
    cache: FeatureCache,
    corpus: Corpus,
    options: FeatureOptions,
    rows: Rows,
    progress: Progress,
    *,
    stop_words: bool = True,
) -> tuple[FeatureSpace, Matrix]:
    """The TF-IDF of the words that some rows share. With `stop_words`, those are left out."""

    def fitted(**changes: object) -> tuple[FeatureSpace, Matrix]:
        settings = FeatureSettings(
            (word_template(corpus),), "tfidf", options.with_values({"select": 0, **changes})
        )
        return FeatureSpace.fit(cache, settings, rows, np.zeros(len(rows), np.int32), progress)

    try:
        return fitted(stop_words=stop_words, min_count=2)
    except WorkbenchError:
        # A few short texts may share no word.
        return fitted(stop_words=False, min_count=1)


def _orthonormal(tall: Array) -> Array:
    """The Q of a QR decomposition, found by stretches of rows, since numpy holds the GIL for each call."""
    count = len(tall) // _ROWS_A_DECOMPOSITION
    if count < 2:
        return np.linalg.qr(tall)[0]
    parts = [np.linalg.qr(rows) for rows in np.array_split(tall, count)]
    turns = np.split(_orthonormal(np.vstack([r for _, r in parts])), count)
    return np.vstack([q @ turn for (q, _), turn in zip(parts, turns, strict=True)])


def _latent(words: Matrix, progress: Progress) -> Array:
    """Rows along the matrix's strongest directions, by subspace iteration, which can be cancelled."""
    chance = np.random.default_rng(0)
    sample = words[chance.permutation(words.shape[0])[:_MOST_FOR_DIRECTIONS]]
    width = min(int(np.clip(words.shape[0] // _TEXTS_A_DIMENSION, 2, _DIMENSIONS)), *sample.shape)
    basis = chance.standard_normal((sample.shape[0], width), dtype=np.float32)
    for step in range(5):
        progress.update("Finding which texts are alike", step / 5)
        basis = _orthonormal(sample @ (sample.T @ basis))
    directions = sample.T @ basis
    spread, turn = np.linalg.eigh(directions.T @ directions)
    vectors = unit_rows(words @ (directions @ (turn / np.sqrt(np.maximum(spread, 1e-6)))))
    return unit_rows(vectors - vectors.mean(axis=0))
