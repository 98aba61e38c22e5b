"""Sequential minimal optimisation: the textbook SVM, whose bias is free, solved exactly on small data.

Pairs are picked by the second-order rule of Fan, Chen and Lin (2005).
"""

from collections.abc import Iterator

import numpy as np

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel
from workbench.engine.learners.solvers.objective import Iterate, Objective, add_row_totals
from workbench.engine.learners.solvers.stopping import unconverged
from workbench.engine.learners.weights import signs

# It keeps the product of every two rows.
MOST_ROWS = 1500
_MOST_PAIRS_AN_EPOCH = 2000
# Classes that come closer than this share of the data's spread count as touching.
_TOUCHING = 2e-4


class Inseparable(Exception):
    """No hard margin divides this column's class from the rest."""

    def __init__(self, column: int) -> None:
        self.column = column


@kernel
def _improve_pairs(
    products: Array, low: Array, high: Array, duals: Array, wanted: Array, pairs: int, tolerance: float
) -> tuple[float, float]:
    """`wanted` is the bias that puts each row on its margin. Returns the worst violation and the bias."""
    while True:
        up, most, least = 0, -np.inf, np.inf
        for row in range(len(duals)):
            if duals[row] < high[row] and wanted[row] > most:
                up, most = row, wanted[row]
            if duals[row] > low[row] and wanted[row] < least:
                least = wanted[row]
        if most - least <= tolerance or pairs == 0:
            return most - least, (most + least) / 2
        down, best, move = 0, -1.0, 0.0
        for row in range(len(duals)):
            if duals[row] > low[row] and wanted[row] < most:
                distance = max(products[up, up] + products[row, row] - 2 * products[up, row], 1e-12)
                gain = (most - wanted[row]) * (most - wanted[row]) / distance
                if gain > best:
                    down, best, move = row, gain, (most - wanted[row]) / distance
        room_up, room_down = high[up] - duals[up], duals[down] - low[down]
        move = min(move, min(room_up, room_down))
        duals[up] = high[up] if move == room_up else duals[up] + move
        duals[down] = low[down] if move == room_down else duals[down] - move
        for row in range(len(duals)):
            wanted[row] -= move * (products[up, row] - products[down, row])
        pairs -= 1


def _row_products(X: Matrix, progress: Progress) -> Array:
    X = X.astype(np.float64)
    turned = X.T.tocsr()
    products = np.empty((X.shape[0], X.shape[0]))
    length = max(1, 20_000_000 // max(X.nnz, 1))
    for start in range(0, len(products), length):
        progress.check()
        products[start : start + length] = (X[start : start + length] @ turned).toarray()
    return products


def solve_pairs(objective: Objective, epochs: int, tolerance: float, progress: Progress) -> Iterator[Iterate]:
    """Epoch n improves n² pairs, so that the first can be watched. Infinite costs mean a hard margin."""
    dataset = objective.dataset
    products = _row_products(dataset.X, progress)
    spread = max(products.diagonal().mean() - products.mean(), 0.0)
    hard = np.isinf(objective.costs[0])
    ceiling = objective.costs
    if objective.loss == "squared-hinge":
        products[np.diag_indices_from(products)] += 0.5 / objective.costs
        ceiling = np.full(len(products), np.inf)
    sign = np.ascontiguousarray(signs(dataset.y, objective.classes).T)
    low, high = np.where(sign > 0, 0.0, -ceiling), np.where(sign > 0, ceiling, 0.0)
    duals, wanted = np.zeros(sign.shape), sign.copy()
    violations, bias = np.zeros((2, len(sign)))
    tolerance = max(tolerance, 1e-9)
    for epoch in range(1, epochs + 1):
        pairs = min(epoch * epoch, _MOST_PAIRS_AN_EPOCH)
        for k in range(len(sign)):
            progress.update(f"Epoch {epoch}", epoch / epochs)
            state = (low[k], high[k], duals[k], wanted[k])
            violations[k], bias[k] = _improve_pairs(products, *state, pairs, tolerance)
            # ‖w‖ over the sum of the duals is half the distance between a mean of each side's rows.
            if hard and duals[k] @ (sign[k] - wanted[k]) <= spread * (_TOUCHING * (duals[k] @ sign[k])) ** 2:
                raise Inseparable(k)
        table = np.zeros((dataset.X.shape[1] + 1, len(sign)))
        add_row_totals(dataset, slice(0, None), duals.T, table)
        table[-1] = bias
        last = violations.max() <= tolerance or epoch == epochs
        far = last and violations.max() > max(tolerance, 0.03)
        yield Iterate(epoch, table, last, (unconverged(epoch),) if far else ())
        if last:
            return
