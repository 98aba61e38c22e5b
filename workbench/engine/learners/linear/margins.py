"""Margins, slack and support vectors of a trained SVM, and the margin that bounds the perceptron."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import union
from workbench.engine.jit.sparse_rows import row_range, slices
from workbench.engine.learners.base import Learner
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.parameters import Parameters
from workbench.engine.learners.sparse_weights import SparseLinear
from workbench.engine.learners.weights import Linear, signs

# Training stops just short of the optimum, so a row this near the margin lies on it.
_ON_THE_MARGIN = 5e-3
_POINTS_A_ROUND = 16

MARGIN_LOSSES: dict[str, Callable[[Array], Array]] = {
    "0-1": lambda margin: (margin <= 0).astype(float),
    "hinge": lambda margin: np.maximum(0, 1 - margin),
    "logistic": lambda margin: np.logaddexp(0, -margin),
    "perceptron": lambda margin: np.maximum(0, -margin),
    "squared hinge": lambda margin: np.maximum(0, 1 - np.maximum(margin, -1e100)) ** 2,
}


@dataclass(frozen=True, eq=False)
class Support:
    # By row: y·f(x), the least over the one-vs-all problems; in a joint model, own score less best rival.
    margins: Array
    # Each row's own class, and then each row's best rival.
    rivals: Array | None = None

    @property
    def slack(self) -> Array:
        return np.maximum(0, 1 - self.margins)

    @property
    def vectors(self) -> Array:
        """Whether each row is on the margin or inside it."""
        return self.margins <= 1 + _ON_THE_MARGIN


def support(
    parameters: Parameters, dataset: Dataset, joint: bool = False, progress: Progress | None = None
) -> Support:
    margins, rivals = np.empty(len(dataset.y)), np.array([dataset.y, dataset.y])
    for part in slices(dataset.X, len(dataset.classes), progress):
        scores = parameters.scores(row_range(dataset.X, part))
        own = np.arange(len(scores)), dataset.y[part]
        right = scores[own]
        scores[own] = -np.inf
        rival, rivals[1, part] = scores.max(axis=1), scores.argmax(axis=1)
        margins[part] = right - rival if joint else np.minimum(right, -rival)
    return Support(margins, rivals)


def margin_facts(model: Linear, found: Support, joint: bool = False) -> dict[str, float]:
    """The margin is the least distance from a boundary to where its score reaches 1: 1/‖w‖.

    In a joint model, w is the difference between the weights of two classes that meet at a support vector.
    """
    if joint and found.rivals is not None:
        gram = (model.weights.T @ model.weights).astype(np.float64)
        own, rival = found.rivals[:, found.vectors | (found.margins == found.margins.min())]
        squares = gram[own, own] + gram[rival, rival] - 2 * gram[own, rival]
    else:
        squares = np.einsum("ij,ij->j", model.weights, model.weights).astype(np.float64)
    length = np.sqrt(max(squares.max(), 0))
    facts = {"support vectors": int(found.vectors.sum()), "slack": float(found.slack.sum())}
    return {"margin": float(1 / length), **facts} if length > 0 else facts


def support_of(learner: Learner, parameters: Parameters, dataset: Dataset) -> Support | None:
    """None for a learner that has no margin, and for a pruned model, whose rows have left their margins."""
    kind = None if isinstance(parameters, SparseLinear) else learner.margin_kind
    return support(parameters, dataset, kind == "joint") if kind else None


@dataclass(frozen=True)
class MistakeBound:
    """Novikoff's theorem: the perceptron makes at most (radius / margin)² mistakes."""

    radius: float
    margin: float

    @property
    def bound(self) -> float:
        return (self.radius / self.margin) ** 2


def mistake_bound(dataset: Dataset, bias: bool, progress: Progress) -> MistakeBound | None:
    """For small data, such as points in a plane; None when they are not separable. A bias is a feature.

    With more classes it is the joint perceptron's, whose updates are x in one class and -x in another.
    """
    points = dataset.X.toarray().astype(np.float64)
    if bias:
        points = np.column_stack([points, np.ones(len(points))])
    classes = len(dataset.classes)
    if classes == 2:
        updates = points * signs(dataset.y, 2)
    else:
        rows, rivals = np.nonzero(dataset.y[:, None] != np.arange(classes))
        moves = np.eye(classes)[dataset.y[rows]] - np.eye(classes)[rivals]
        updates = (moves[:, :, None] * points[rows, None, :]).reshape(len(rows), -1)
    radius = float(np.linalg.norm(updates, axis=1).max())
    if radius == 0:
        return None
    # The widest margin through the origin points at the nearest point of the updates' convex hull.
    direction = radius * _towards_hull(updates / radius, progress)
    least = float((updates @ direction).min())
    if least <= (1e-7 * radius) ** 2:
        return None
    return MistakeBound(radius, least / float(np.linalg.norm(direction)))


def _towards_hull(points: Array, progress: Progress) -> Array:
    """A multiple of the nearest point of the convex hull, for points no longer than 1.

    The solver holds the GIL, so each round gives it only the points in use and the few that are most wrong.
    """
    from scipy.optimize import nnls

    wanted = np.append(np.zeros(points.shape[1]), 1)
    used, direction, miss = np.zeros(0, np.intp), np.zeros(points.shape[1]), np.inf
    while True:
        progress.check()
        tried = union(used, np.argsort(points @ direction)[: _POINTS_A_ROUND + len(used) // 2])
        system = np.vstack([points[tried].T, np.ones(len(tried))])
        shares, new_miss = nnls(system, wanted, maxiter=30 * len(tried))
        if new_miss >= miss * (1 - 1e-12):
            return direction
        used, direction, miss = tried[shares > 0], shares @ points[tried], new_miss
