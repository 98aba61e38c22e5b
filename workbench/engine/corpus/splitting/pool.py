"""The random pool: texts set aside before the first label, to measure a model that never meets them."""

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import LANGUAGE_MODEL, SAMPLED
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.corpus.splitting.splits import Protocol, units

SHARE, MOST = 0.2, 1000
# A larger group of copies is left out, since the pool would measure little else.
_LARGEST_UNIT = 0.25
# A corpus with a smaller share of labels than this, and fewer than that many, is still being labelled.
_FEW_SHARE, _FEW = 0.2, 200


def wants_labels(corpus: Corpus) -> bool:
    """Whether work on a corpus starts with labelling it."""
    labelled = len(corpus.labelled)
    if not corpus.has_standalone_texts or labelled == len(corpus):
        return False
    return len(corpus.classes) < 2 or labelled < min(_FEW_SHARE * len(corpus), _FEW)


def draw_pool(corpus: Corpus, progress: Progress, seed: int = 0) -> Rows:
    """A fifth of the texts that came with no label, with their copies and groups. No label is read.

    The draw follows the texts' content, so an exported corpus that is read again has the same pool.
    """
    size = min(int(SHARE * (len(corpus) - len(corpus.labelled_by(*SAMPLED)))), MOST)
    unit = units(corpus, Protocol(), progress)
    heads, sizes = np.unique(unit, return_counts=True)
    # A file that a language model has labelled whole must still have texts to check it on.
    taken = difference(corpus.learnable, corpus.labelled_by(LANGUAGE_MODEL))
    free = ~np.isin(heads, unit[taken]) & (sizes <= max(1, _LARGEST_UNIT * size))
    order = np.argsort(uniform(fingerprints(corpus, progress)[heads[free]], seed), kind="stable")
    drawn = heads[free][order][np.cumsum(sizes[free][order]) <= size]
    return union(np.flatnonzero(np.isin(unit, drawn)), corpus.checks)


def checking_order(corpus: Corpus, pool: Rows, seed: int = 0) -> Rows:
    """The pool shuffled, so that any opening stretch of it is a random sample. Empty texts get no label."""
    pool = pool[np.array([bool(corpus.texts[row].strip()) for row in pool.tolist()], bool)]
    return pool[np.argsort(uniform(pool, seed + 1), kind="stable")]
