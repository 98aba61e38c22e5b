"""Dual coordinate methods: the weights are a sum of training rows, and each row's share is set in turn.

A learner gives a `sweep` kernel, which visits rows and returns two sums over them: the duality gap, which
bounds the distance to the best objective, and the objective itself. Both are taken on the way, at no cost.
"""

from collections.abc import Callable, Iterator

import numpy as np

from workbench.engine.learners.objective import Objective, Step, unconverged
from workbench.engine.learners.rows import new_table, slices, sparse, squared_lengths
from workbench.engine.progress import Progress

Sweep = Callable[..., tuple[float, float]]
# A gap this many times the tolerance at the last epoch is worth a warning.
_FAR = 30


def solve_dual(
    objective: Objective, sweep: Sweep, variant: bool, epochs: int, tolerance: float, progress: Progress
) -> Iterator[Step]:
    """Sweep the rows in a new random order each epoch. `variant` is passed on to the kernel."""
    problem = objective.problem
    X, rows = problem.X, len(problem.y)
    table = new_table(X.shape[1], objective.columns)
    duals = np.zeros((rows, objective.columns))
    scores, step = np.zeros((2, table.shape[1]), np.float32)
    lengths = squared_lengths(X, progress) + 1
    data = (sparse(X), problem.y, objective.costs, lengths, table, duals, scores, step, variant)
    random = np.random.default_rng(problem.seed)
    done = 0.0
    for epoch in range(1, epochs + 1):
        progress.update(f"Epoch {epoch}", done)
        order = random.permutation(rows)
        sums = [sweep(order[part], *data) for part in slices(X, table.shape[1], progress)]
        gap, value = map(sum, zip(*sums, strict=True))
        if objective.free_bias:
            # Moving the centre of the bias's penalty to the bias itself frees it (the method of multipliers).
            imbalance, bias = duals.sum(axis=0), table[-1, : objective.columns]
            gap += float(np.abs(imbalance) @ (np.abs(bias) + np.abs(imbalance)))
            bias += imbalance
        share = gap / value if value > 0 else 1.0
        last = share <= tolerance or epoch == epochs
        warnings = (unconverged(epochs),) if last and share > _FAR * max(tolerance, 1e-3) else ()
        yield Step(epoch, table, last, warnings, duals=duals)
        if last:
            return
        done = max(done, epoch / epochs, np.log(max(share, 1e-12)) / np.log(np.clip(tolerance, 1e-12, 0.5)))
