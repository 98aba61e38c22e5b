"""Refusing a recipe that would not fit in memory, before the memory is taken."""

from collections.abc import Mapping

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.memory import memory_limit
from workbench.engine.base.number_format import byte_size
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import distinct
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.settings import FeatureSettings
from workbench.engine.features.templates.base import Template

# Corpora with fewer characters than this fit anywhere, and larger ones are judged by a sample this size.
SMALL, _SAMPLE = 5_000_000, 200_000
# An entry is held in its block and in the matrix; a feature has a name, a slot and its statistics.
_BYTES_AN_ENTRY, _BYTES_A_FEATURE = 16, 70
# What no built-in template exceeds, which spares trying a sample where memory is plentiful.
_MOST_BYTES_A_CHARACTER, _MOST_BYTES_A_DOCUMENT = 500, 20_000
_FASTEST_GROWTH = 0.85
# Powers and products can turn one number into fifty.
_CHARACTERS_A_NUMBER = 10


def check_blocks_fit(cache: FeatureCache, settings: FeatureSettings, progress: Progress) -> None:
    source = cache.source(settings.options.wording, progress)
    if all(cache.holds(each, source.wording) for each in settings.templates):
        return
    numbers = cache.corpus.numbers
    size = source.lengths.sum() + (numbers.values.nnz * _CHARACTERS_A_NUMBER if numbers else 0)
    at_most = size * _MOST_BYTES_A_CHARACTER + len(cache.corpus) * _MOST_BYTES_A_DOCUMENT
    if size < SMALL or at_most * len(settings.templates) < memory_limit():
        return
    _check({each.name: _estimate(cache, each, settings, progress) for each in settings.templates}, "")


def check_weights_fit(features: Mapping[str, int], bytes_a_feature: int, best_cure: str = "") -> None:
    sizes = {name: float(count * bytes_a_feature) for name, count in features.items()}
    if sum(sizes.values()) > SMALL:
        _check(sizes, ", raise min-count, set select", best_cure)


def _check(sizes: dict[str, float], other_cures: str, best_cure: str = "") -> None:
    needed, limit = sum(sizes.values()), memory_limit()
    if needed > limit:
        largest = max(sizes, key=lambda name: sizes[name])
        raise WorkbenchError(
            f"This recipe needs about {byte_size(needed)} of memory, but only {byte_size(limit)} can be "
            f"used. Switch off {largest} ({byte_size(sizes[largest])}){other_cures}, or use fewer "
            "documents." + best_cure
        )


def _estimate(
    cache: FeatureCache, template: Template, settings: FeatureSettings, progress: Progress
) -> float:
    """Entries grow in step with the text, and features as a power of it that a sample gives (Heaps' law)."""
    corpus, wording = cache.corpus, settings.options.wording
    if template.entries_each:
        return float(template.entries_each * len(corpus) * _BYTES_AN_ENTRY)
    lengths = cache.source(wording, progress).lengths + 1
    count = int(np.clip(len(corpus) * _SAMPLE / lengths.sum(), 2, 2000))
    rows = np.unique(np.linspace(0, len(corpus) - 1, count).astype(np.int64))
    blocks = FeatureCache(corpus.take(rows)).blocks(template, wording, progress.quiet())
    times = lengths.sum() / lengths[rows].sum()
    entries = sum(len(block.ids) for block in blocks)
    features = sum(len(distinct(block.ids)) for block in blocks)
    in_half = sum(len(distinct(block.ids[: len(block.ids) // 2])) for block in blocks)
    growth = min(np.log2(max(features, 1) / max(in_half, 1)), _FASTEST_GROWTH)
    return float(entries * times * _BYTES_AN_ENTRY + features * times**growth * _BYTES_A_FEATURE)
