"""What labels add to the descriptions: directly, and by spreading to the unlabelled texts near them."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Rows, softmax
from workbench.engine.base.progress import Progress
from workbench.engine.learners.codebook.descriptions import scores_of
from workbench.engine.learners.codebook.neighbours import NeighbourGraph, spread

_COST, _COST_OF_GUESSES = 20.0, 10.0
_ITERATIONS = 10
# How many guesses a label outweighs: while it spreads, and in the fit that follows.
_SEED_WEIGHT, _LABEL_WEIGHT = 15, 5
_SPREADING = 0.9
# Once nearly every class has many labels, the descriptions lose this share of their hold on the model.
_FADING = 0.6
_RESCALINGS = 4
# The constant feature that carries the bias. It is small, so that a few labels do not set the classes' sizes.
_BIAS = 0.3


@dataclass(frozen=True, eq=False)
class Labelled:
    vectors: Array
    # Rows by classes. Each row adds up to 1.
    targets: Array

    def __len__(self) -> int:
        return len(self.vectors)

    def without(self, rows: Rows) -> "Labelled":
        return Labelled(np.delete(self.vectors, rows, axis=0), np.delete(self.targets, rows, axis=0))


def corrected(start: Array, labelled: Labelled, progress: Progress) -> Array:
    """MaxEnt whose penalty pulls towards `start`, so that each label moves the model only a little."""
    if not len(labelled):
        return start
    fewest = float(np.quantile(labelled.targets.sum(axis=0), 0.1, method="lower"))
    start = start * (1 - _FADING * fewest / (fewest + 1))
    return _maxent(start, labelled, np.full(len(labelled), _COST, np.float32), progress)


def spread_guesses(
    table: Array, labelled: Labelled, at: Rows, graph: NeighbourGraph, progress: Progress
) -> Array:
    """Each text's share in each class, once guesses and labels have spread. `at` places the labels."""
    probabilities = softmax(scores_of(graph.vectors, table))
    seeds = np.square(probabilities)
    seeds[at] = 0
    np.add.at(seeds, at, _SEED_WEIGHT * labelled.targets)
    found = _as_shares(spread(graph.links, seeds, _SPREADING, progress))
    found = _as_shares(found * np.square(found))
    # Spreading feeds the classes that happen to have labels. Each class is given back its expected size.
    for _ in range(_RESCALINGS):
        found = _as_shares(found * ((probabilities.sum(axis=0) + 1) / (found.sum(axis=0) + 1)))
    return found


def _as_shares(amounts: Array) -> Array:
    return amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-30)


def refitted(start: Array, labelled: Labelled, at: Rows, graph: NeighbourGraph, progress: Progress) -> Array:
    """A model of the labels together with the guesses that they lead to."""
    guesses = Labelled(graph.vectors, spread_guesses(start, labelled, at, graph, progress)).without(at)
    both = Labelled(
        np.vstack([guesses.vectors, labelled.vectors]), np.vstack([guesses.targets, labelled.targets])
    )
    costs = _COST_OF_GUESSES * np.repeat(
        np.array([1, _LABEL_WEIGHT], np.float32), [len(guesses), len(labelled)]
    )
    return _maxent(start, both, costs, progress)


def _maxent(start: Array, labelled: Labelled, costs: Array, progress: Progress) -> Array:
    """The rows are dense and few iterations can be spared, so they are whitened first."""
    from scipy.optimize import minimize

    X, targets = (
        np.column_stack([labelled.vectors, np.full(len(labelled), _BIAS, np.float32)]),
        labelled.targets,
    )
    offsets, weighted = scores_of(labelled.vectors, start), X * np.sqrt(costs)[:, None]
    curvature = weighted.T @ weighted * min(0.5, 2 / targets.shape[1]) + np.eye(X.shape[1])
    whitening = np.linalg.inv(np.linalg.cholesky(curvature)).T.astype(np.float32)

    def change(point: Array) -> Array:
        return whitening @ point.reshape(start.shape).astype(np.float32)

    def objective(point: Array) -> tuple[float, Array]:
        progress.check()
        scores = X @ (step := change(point)) + offsets
        scores -= scores.max(axis=1, keepdims=True)
        odds = np.exp(scores)
        totals = odds.sum(axis=1)
        loss = costs @ (np.log(totals) - np.einsum("ij,ij->i", targets, scores)) + np.square(step).sum() / 2
        gradient = X.T @ (costs[:, None] * (odds / totals[:, None] - targets)) + step
        return float(loss), (whitening.T @ gradient).ravel().astype(np.float64)

    found = minimize(
        objective, np.zeros(start.size), jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    )
    step = change(found.x)
    step[-1] *= _BIAS
    return start + step
