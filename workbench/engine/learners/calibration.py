"""Probabilities for learners whose scores are margins: softmax(scale × scores)."""

import numpy as np

from workbench.engine.base.arrays import Array, softmax

_MOST_ROWS = 5000
# The scale times the typical size of a score stays within these.
_FLATTEST, _SHARPEST = 1e-2, 1e3


def calibrate(scores: Array, y: Array, count_as: float = np.inf) -> float:
    """The scale that gives held-out rows the least log loss. It is positive, so no prediction changes.

    The model is made no more certain than `count_as` rows could justify.
    """
    if y.ndim == 2:
        # Each label of each row is a choice between no and yes.
        some = np.random.default_rng(0).permutation(y.size)[: 40 * _MOST_ROWS]
        return fit_scale(
            scores.ravel()[some, None] * [-1, 1], y.ravel()[some].astype(np.intp), count_as * y.shape[1]
        )
    usable = np.flatnonzero(np.isfinite(scores).all(axis=1))
    usable = usable[:: 1 + len(usable) // _MOST_ROWS]
    return fit_scale(scores[usable], y[usable], count_as)


def fit_scale(scores: Array, y: Array, count_as: float = np.inf) -> float:
    """Minimise the log loss against targets softened as by Platt, so that separable scores stay modest."""
    rows, classes = scores.shape
    centred = scores - scores.mean(axis=1, keepdims=True)
    if not centred.any():
        return 1.0
    size = np.abs(centred).mean()
    doubt = 1 / (min(rows, count_as) + 2)
    target = (1 - doubt * classes / (classes - 1)) * centred[np.arange(rows), y].sum()
    low, high = _FLATTEST / size, _SHARPEST / size
    # The loss is convex in the scale, so bisect on the sign of its slope.
    for _ in range(16):
        scale = np.sqrt(low * high)
        low, high = (low, scale) if (softmax(scale * centred) * centred).sum() > target else (scale, high)
    return float(scale)


def mean_confidence(scores: Array, several: bool) -> float:
    """The mean probability of the answers. With several labels a text, each label is a yes or a no."""
    return float(
        ((1 + np.abs(np.tanh(scores))) / 2).prod(axis=1).mean()
        if several
        else softmax(scores).max(axis=1).mean()
    )


def scale_for_mean_confidence(scores: Array, several: bool, wanted: float) -> float:
    size = float(np.abs(scores[np.isfinite(scores)]).mean()) or 1.0
    low, high = _FLATTEST / size, _SHARPEST / size
    for _ in range(16):
        scale = (low * high) ** 0.5
        low, high = (low, scale) if mean_confidence(scale * scores, several) > wanted else (scale, high)
    return scale
