"""k-means on vectors of length 1, where likeness is the cosine."""

import numpy as np

from workbench.engine.base.arrays import Array, scipy_sparse, unit_rows
from workbench.engine.base.progress import Progress

_ROUNDS = 15
# Centres are found on a sample of this many, and then every vector goes to its nearest.
_MOST_FITTED = 8000
_AT_ONCE = 10_000


def k_means(vectors: Array, count: int, seed: int, progress: Progress, tries: int = 1) -> tuple[Array, Array]:
    """Each vector's cluster, and its likeness to that cluster's centre. Of several tries, the tightest."""
    chance = np.random.default_rng(seed)
    sample = vectors[chance.permutation(len(vectors))[:_MOST_FITTED]]
    fits = [_centres(sample, min(count, len(sample)), chance, progress) for _ in range(tries)]
    return _nearest(vectors, max(fits, key=lambda fit: fit[1])[0], progress)


def _nearest(vectors: Array, centres: Array, progress: Progress) -> tuple[Array, Array]:
    cluster, likeness = np.empty(len(vectors), np.intp), np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), _AT_ONCE):
        progress.check()
        some = slice(start, start + _AT_ONCE)
        cosines = vectors[some] @ centres.T
        cluster[some], likeness[some] = cosines.argmax(axis=1), cosines.max(axis=1)
    return cluster, likeness


def _centres(
    vectors: Array, count: int, chance: np.random.Generator, progress: Progress
) -> tuple[Array, float]:
    # As in k-means++, a vector starts a cluster the more likely the further it is from those that have.
    starts, distance = [], np.ones(len(vectors))
    for _ in range(count):
        progress.check()
        starts.append(chance.choice(len(vectors), p=distance / distance.sum()))
        distance = np.minimum(distance, np.maximum(1.0 - vectors @ vectors[starts[-1]], 1e-9))
    centres, before, every = vectors[starts], None, np.arange(len(vectors))
    for _ in range(_ROUNDS):
        cluster, likeness = _nearest(vectors, centres, progress)
        if before is not None and np.array_equal(cluster, before):
            break
        members = scipy_sparse().csr_matrix(
            (np.ones(len(every), np.float32), (cluster, every)), (count, len(every))
        )
        centres, before = unit_rows(members @ vectors), cluster
    return centres, float(likeness.sum())
