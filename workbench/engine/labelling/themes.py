"""Clusters of texts with their key words, for finding out what the classes are."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.engine.base.arrays import Array, Rows, unit_rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.corpus.labels.codebook import Definition
from workbench.engine.corpus.marks import mark
from workbench.engine.features.cache import FeatureCache
from workbench.engine.labelling.clustering import k_means
from workbench.engine.labelling.text_map import TextMap, map_texts
from workbench.engine.model.recipe import Recipe

KEY_WORDS, TYPICAL, SAMPLE = 6, 3, 10
_TRIES = 8
_LONGEST_EXAMPLE = 1000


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
    if not len(positions):
        return []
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


def as_definition(theme: Theme, corpus: Corpus) -> Definition:
    """A new class for a theme. It is named by its key words, and its typical texts are its examples."""
    texts = (
        re.findall(r"\w+", corpus.texts[row][:_LONGEST_EXAMPLE].lower()) for row in theme.rows[:500].tolist()
    )
    pairs = Counter(pair for words in texts for pair in set(pairwise(words)) if set(pair) <= set(theme.words))
    # Two key words that often stand together, such as "credit card", make a better name than any others.
    common = [
        " ".join(pair) for pair, count in pairs.most_common(1) if 5 * count >= min(len(theme.rows), 500)
    ]
    telling = sorted(theme.words, key=lambda word: len(word) < 3)[:2]
    name = stem = next(iter(common), " and ".join(telling) or "new class").capitalize()
    taken, number = set(map(spelling_key, corpus.classes)), 1
    while spelling_key(name) in taken:
        name = f"{stem} {(number := number + 1)}"
    examples = (mark(corpus.texts[row], corpus.target(row)) for row in theme.typical.tolist())
    return Definition(
        name,
        f"About {', '.join(theme.words)}" if theme.words else "",
        tuple(" ".join(text.split())[:_LONGEST_EXAMPLE] for text in examples),
    )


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
