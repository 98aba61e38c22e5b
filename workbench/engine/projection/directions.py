"""The directions in which sparse data vary most."""

import numpy as np

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.progress import Progress

_SPARE = 6
_ROUNDS = 10


def main_directions(X: Matrix, count: int, progress: Progress, without: Array | None = None) -> Array:
    """Features by `count`: the centred rows' leading singular vectors at right angles to `without`.

    By subspace iteration, which can be cancelled between rounds. A direction that the data lack is all zeros.
    """
    used, columns = np.unique(X.indices, return_inverse=True)
    narrow = type(X)((X.data.astype(np.float64), columns, X.indptr), shape=(X.shape[0], len(used)))
    barred = np.zeros(X.shape[1]) if without is None else without / (np.linalg.norm(without) or 1)
    along = narrow @ barred[used]
    left = np.random.default_rng(0).standard_normal((X.shape[0], count + _SPARE))

    def gram(block: Array) -> Array:
        block = block - block.mean(axis=0)
        product = narrow @ (narrow.T @ block) - np.outer(along, along @ block)
        return product - product.mean(axis=0)

    for _ in range(_ROUNDS):
        progress.check()
        left = np.linalg.qr(gram(left))[0]
    variances, turns = np.linalg.eigh(left.T @ gram(left))
    real = variances[::-1][:count] > 1e-10 * max(float(narrow.data @ narrow.data), 1e-30)
    left = left @ turns[:, ::-1][:, :count][:, real]
    directions = np.zeros((X.shape[1], count))
    directions[used, : left.shape[1]] = narrow.T @ (left - left.mean(axis=0))
    directions -= np.outer(barred, barred @ directions)
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(count)]
    return directions * np.sign(largest) / np.maximum(np.linalg.norm(directions, axis=0), 1e-30)
