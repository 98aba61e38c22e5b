"""The scores of several classes as points in a plane."""

import numpy as np

from workbench.engine.base.arrays import Array, softmax
from workbench.engine.base.progress import Progress

MOST_FITTED_ROWS = 3000


def flatten(scores: Array, wanted: Array, progress: Progress) -> tuple[Array, Array, Array, Array]:
    """A map to a plane in which each row's `wanted` class can still be told, and a map back to scores.

    Each is a matrix and an offset.
    """
    from scipy.optimize import minimize

    centred = scores - scores.mean(axis=1, keepdims=True)
    middle = centred.mean(axis=0)
    scale = (centred - middle).std() or 1
    centred = (centred - middle) / scale
    sample = np.linspace(0, len(scores) - 1, min(len(scores), MOST_FITTED_ROWS)).astype(np.intp)
    S, winner, classes = centred[sample], wanted[sample], scores.shape[1]
    principal = np.linalg.eigh(S.T @ S)[1][:, :-3:-1]
    own = np.arange(len(S)), winner
    # Enough to keep the map smooth when the winners can be separated perfectly.
    ridge = 2e-3 / classes

    def unpack(flat: Array) -> tuple[Array, Array, Array]:
        return (
            flat[: 2 * classes].reshape(-1, 2),
            flat[2 * classes : -classes].reshape(2, -1),
            flat[-classes:],
        )

    def loss(flat: Array) -> tuple[float, Array]:
        progress.update("Flattening the scores")
        forth, back, offset = unpack(flat)
        points = S @ forth
        errors = softmax(points @ back + offset)
        value = -np.log(errors[own] + 1e-300).mean() + ridge * (flat @ flat) / 2
        errors[own] -= 1
        gradients = (S.T @ (errors @ back.T), points.T @ errors, errors.sum(axis=0))
        return value, np.concatenate([each.ravel() for each in gradients]) / len(S) + ridge * flat

    start = np.concatenate([principal.ravel(), principal.T.ravel(), np.zeros(classes)])
    forth, back, offset = unpack(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    )
    spread = np.maximum((centred @ forth).std(axis=0), 1e-9)
    forth = (forth - forth.mean(axis=0)) / (scale * spread)
    return forth, -middle @ forth, back * spread[:, None], offset
