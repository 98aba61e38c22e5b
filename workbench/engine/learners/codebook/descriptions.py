"""A classifier from descriptions alone, and what unlabelled texts can safely add to it.

A table of weights has a row for each dimension of the vectors and a last row for the bias. Its scores are
on the scale of log probabilities.
"""

import numpy as np

from workbench.engine.base.arrays import Array, softmax, unit_rows
from workbench.engine.base.progress import Progress
from workbench.engine.learners.codebook.neighbours import NeighbourGraph

# A cosine times this is a score. It is low enough that the model is seldom surer than it is right.
_SHARPNESS = 20.0
# The unlabelled texts have no weight below the first figure of each pair, and full weight from the second.
_AGREEMENT, _TEXTS_A_CLASS = (0.4, 0.65), (10, 50)
_FULL_WEIGHT = 0.85
_ROUNDS, _FIRST_TEMPERATURE, _TEMPERATURE = 4, 0.03, 0.02
# How much a description counts beside the mean of its class's texts.
_ANCHOR = 1.5


def scores_of(vectors: Array, table: Array) -> Array:
    return vectors @ table[:-1] + table[-1]


def by_cosine(descriptions: Array) -> Array:
    """Each text goes to the class whose description is most like it."""
    weights = _SHARPNESS * (descriptions - descriptions.mean(axis=0)).T
    return np.vstack([weights, np.zeros(len(descriptions))]).astype(np.float32)


def weight_of_unlabelled(descriptions: Array, graph: NeighbourGraph) -> float:
    """From 0 to 1, judged without a label.

    Texts cluster by topic. If the classes are not topics, as praise and blame are not, then neighbours get
    different guesses, and following the clusters would lead away from the classes.
    """
    agreement = graph.agreement((graph.vectors @ descriptions.T).argmax(axis=1))
    enough = np.interp(len(graph) / len(descriptions), _TEXTS_A_CLASS, (0, 1))
    return float(np.interp(agreement, _AGREEMENT, (0, 1)) * enough)


def adapted(
    plain: Array, descriptions: Array, graph: NeighbourGraph, weight: float, progress: Progress
) -> Array:
    """The table `plain`, with each class moved towards the texts that it takes, by a few rounds of EM."""
    if not weight:
        return plain
    shares = softmax(graph.smoothed @ descriptions.T / _FIRST_TEMPERATURE)
    for _ in range(_ROUNDS):
        progress.check()
        centres = unit_rows(unit_rows(shares.T @ graph.smoothed) + _ANCHOR * descriptions)
        # Without the classes' sizes, a rare class would cut itself a slice of a common one.
        shares = softmax(graph.smoothed @ centres.T / _TEMPERATURE + np.log1p(shares.sum(axis=0)))
    moved = _discriminant(descriptions, graph, shares)
    moved -= moved.mean(axis=1, keepdims=True)
    moved *= scores_of(graph.vectors, plain).std() / max(scores_of(graph.vectors, moved).std(), 1e-9)
    return plain + _FULL_WEIGHT * weight * (moved - plain)


def _discriminant(descriptions: Array, graph: NeighbourGraph, shares: Array) -> Array:
    """Linear discriminant analysis of texts that each have a share in each class."""
    sizes, totals = shares.sum(axis=0) + 1e-6, shares.T @ graph.vectors
    within = (graph.gram - (totals.T / sizes) @ totals) / len(graph)
    # The fewer the texts, the less their covariance is trusted.
    shrinkage, width = 1 + 200 / len(graph), len(within)
    within = (within + (shrinkage * np.trace(within) / width + 1e-8) * np.eye(width)) / (1 + shrinkage)
    means = (totals + 2 * descriptions) / (sizes[:, None] + 2)
    weights = np.linalg.solve(within, means.T)
    return np.vstack([weights, np.log1p(sizes) - (means.T * weights).sum(axis=0) / 2]).astype(np.float32)
