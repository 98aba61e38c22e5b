"""Clusters of texts with their key words, for finding out what the classes are."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.labelling.clustering import k_means, unit_rows
from workbench.engine.labelling.text_map import TextMap, map_texts
from workbench.engine.model.recipe import Recipe

KEY_WORDS, TYPICAL, SAMPLE = 6, 3, 10
_TRIES = 8


@dataclass(frozen=True, eq=False)
class Theme:
    rows: Rows
    words: tuple[str, ...]
    # Those nearest its centre, which make it look purer than it is, and a random few, which do not.
    typical: Rows
    sample: Rows


def usual_count(texts: int) -> int:
    return int(np.clip(round((texts / 5) ** 0.5), 2, 12))


def find_themes(text_map: TextMap, count: int, progress: Progress, within: Rows | None = None) -> list[Theme]:
    """Of all the mapped texts, or of some. The largest comes first."""
    progress.update("Finding themes")
    positions = np.arange(len(text_map.rows)) if within is None else text_map.positions(within)
    vectors = text_map.vectors[positions]
    cluster, likeness = k_means(unit_rows(vectors - vectors.mean(axis=0)), count, 0, progress, _TRIES)
    overall, themes = _shares(text_map, np.arange(len(text_map.rows))), []
    for number in np.unique(cluster).tolist():
        progress.check()
        own = positions[cluster == number]
        central = own[np.argsort(-likeness[cluster == number], kind="stable")]
        distinct = central[np.sort(np.unique(text_map.copies[central], return_index=True)[1])]
        sample = np.random.default_rng(number).permutation(own)[:SAMPLE]
        rows = text_map.rows
        themes.append(
            Theme(rows[own], _key_words(text_map, own, overall), rows[distinct[:TYPICAL]], rows[sample])
        )
    return sorted(themes, key=lambda theme: -len(theme.rows))


def split_theme(text_map: TextMap, theme: Theme, progress: Progress) -> list[Theme]:
    halves = find_themes(text_map, 2, progress, theme.rows)
    if len(halves) < 2:
        raise WorkbenchError("This theme cannot be split: its texts have the same words.")
    return halves


def _shares(text_map: TextMap, positions: Array) -> Array:
    """For each word, the share of these texts that hold it."""
    return np.bincount(text_map.words[positions].indices, minlength=text_map.space.size) / len(positions)


def _key_words(text_map: TextMap, positions: Array, overall: Array) -> tuple[str, ...]:
    """Common in the theme, and commoner there than in the corpus."""
    inside = _shares(text_map, positions)
    score = inside * np.log(np.maximum(inside, 1e-9) / np.maximum(overall, 1e-9))
    best = np.argsort(-score, kind="stable")[: 3 * KEY_WORDS]
    words = (name.partition(":")[2] for name in text_map.space.names(best[score[best] > 0]))
    return tuple(word for word in words if any(map(str.isalnum, word)))[:KEY_WORDS]


def themes_among(corpus: Corpus, rows: Rows, progress: Progress) -> list[Theme]:
    """Of a few texts taken alone, by their words. Too few texts have none."""
    if len(rows) < 2 * SAMPLE or not corpus.has_standalone_texts:
        return []
    few = corpus.take(rows)
    text_map = map_texts(FeatureCache(few), few, Recipe.default(few), np.arange(len(few)), progress)
    return [
        Theme(rows[each.rows], each.words, rows[each.typical], rows[each.sample])
        for each in find_themes(text_map, usual_count(len(few)), progress)
    ]
