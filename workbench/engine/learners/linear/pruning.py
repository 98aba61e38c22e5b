"""Each class against the rest, when a weight for every feature and class would not fit in memory.

The classes are learnt a block at a time, and each block keeps only the weights that matter most, as in DiSMEC
(Babbar and Schölkopf, 2017). No size here depends on the machine, so neither does the model.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, scipy_sparse
from workbench.engine.base.parallel import map_threads
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import blocks, row_range, slices
from workbench.engine.learners.base import Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.solvers.objective import Iterate
from workbench.engine.learners.sparse_weights import SparseLinear

# A model is pruned if it has more classes and more weights than these. It then keeps about KEPT_WEIGHTS.
MOST_DENSE_CLASSES, MOST_DENSE_WEIGHTS = 64, 40_000_000
KEPT_WEIGHTS = 12_000_000
# The weights and dual variables of one block, and of all the blocks that threads are learning at once.
_BLOCK_BYTES, _BYTES_AT_ONCE = 200e6, 400e6
# The classes in a block fill whole cache lines.
_NARROWEST, _WIDEST = 16, 64
_SAMPLED_WEIGHTS = 500_000


def too_many_weights(features: float, classes: int) -> bool:
    return classes > MOST_DENSE_CLASSES and features * classes > MOST_DENSE_WEIGHTS


def pruning_cure(features: int, classes: int) -> str:
    """One more sentence for a refusal, if pruning would have saved the recipe."""
    cure = (
        " Or choose svm with its default options, which saves memory by dropping weights that are near zero."
    )
    return cure if too_many_weights(features, classes) else ""


@dataclass(frozen=True, eq=False)
class _Merged:
    """The training rows, where the features that only one row has are merged into one column for that row.

    Such features are most of the features. Merging them changes no product of two rows, and so no SVM.
    """

    X: Matrix
    # Features by merged columns. It turns the weights of those into the features' own.
    spread: Matrix
    # By merged column: how many features it stands for, its mean, and how important a weight of 1 in it is.
    sizes: Array
    means: Array
    reach: Array

    @classmethod
    def of(cls, X: Matrix, progress: Progress) -> Self:
        rows, width = X.shape
        uses, sums, squares, owners = (np.zeros(width) for _ in range(4))
        for part in slices(X, 1, progress):
            some = row_range(X, part)
            uses += np.bincount(some.indices, minlength=width)
            sums += np.bincount(some.indices, some.data, width)
            squares += np.bincount(some.indices, np.square(some.data, dtype=np.float64), width)
            owners[some.indices] = np.repeat(np.arange(part.start, part.stop), np.diff(some.indptr))
        used = np.flatnonzero(squares)
        lone = uses[used] == 1
        _, columns = np.unique(np.where(lone, width + owners[used], used), return_inverse=True)
        lengths, sizes = np.sqrt(np.bincount(columns, squares[used])), np.bincount(columns)
        shares = np.where(lone, sums[used] / lengths[columns], 1).astype(np.float32)
        spread = scipy_sparse().csr_matrix((shares, (used, columns)), shape=(width, len(sizes)))
        progress.check()
        # A common feature's weight moves more scores, but a rare one's moves those that decide its class.
        # The fourth root lies between going by the weight alone, and by the mean squared change in a score.
        reach = np.bincount(columns, np.abs(shares) * squares[used] ** 0.25) / sizes
        return cls(X @ spread, spread, sizes, spread.T @ sums / rows, reach.astype(np.float32))

    def prune(self, table: Array, most: float, progress: Progress) -> tuple[Matrix, Array]:
        """The weights that matter most, about `most` once they are spread, and the bias.

        The bias takes over what the others added on average, so no class's mean score changes.
        """
        weights, bias = table[:-1], table[-1].astype(np.float64)
        least = self._least_kept(weights, most)
        starts, classes, values = [np.zeros(1, np.int32)], [np.zeros(0, np.int32)], [table[0, :0].copy()]
        for part in blocks(weights, progress):
            some = weights[part]
            kept = np.abs(some) * self.reach[part, None] > least
            bias += np.einsum("i,ij->j", self.means[part], some * ~kept)
            rows, own = np.nonzero(kept)
            starts.append(np.bincount(rows, minlength=len(some)).astype(np.int32))
            classes.append(own.astype(np.int32))
            values.append(some[rows, own])
        arrays = np.concatenate(values), np.concatenate(classes), np.concatenate(starts).cumsum()
        return scipy_sparse().csr_matrix(arrays, shape=weights.shape), bias

    def _least_kept(self, weights: Array, most: float) -> float:
        """From a sample, since sorting them all would take longer than learning them."""
        chance = _SAMPLED_WEIGHTS / max(weights.size, 1)
        rows = np.flatnonzero(np.random.default_rng(0).random(len(weights)) < chance)
        matter = (np.abs(weights[rows]) * self.reach[rows, None]).ravel()
        order = np.argsort(-matter)
        counted = self.sizes[rows][order // weights.shape[1]].cumsum()
        at = counted.searchsorted(most * min(chance, 1), "right")
        return float(matter[order[at]]) if at < len(order) else 0.0


def fit_in_blocks(
    solve: Callable[[Dataset, Progress], Iterate], dataset: Dataset, progress: Progress
) -> Snapshot:
    """`solve` learns a column of weights for each column of marks in `y`, under an L2 penalty."""
    progress.update("Preparing the features", 0)
    merged, count = _Merged.of(dataset.X, progress), len(dataset.classes)
    a_class = 4 * merged.X.shape[1] + 8 * merged.X.shape[0]
    width = int(np.clip(_BLOCK_BYTES / a_class // _NARROWEST * _NARROWEST, _NARROWEST, _WIDEST))
    # Large classes need more weights than small ones, so each block gets its share of both.
    by_size, needed = np.argsort(-dataset.class_sizes(), kind="stable"), -(-count // width)
    members = [by_size[first::needed] for first in range(needed)]

    def learn(own: Array, progress: Progress) -> tuple[Matrix, Array, tuple[str, ...]]:
        y = np.ascontiguousarray(dataset.y[:, own]) if dataset.y.ndim == 2 else dataset.y[:, None] == own
        names = tuple(dataset.classes[at] for at in own)
        last = solve(replace(dataset, X=merged.X, y=y, classes=names), progress)
        most = KEPT_WEIGHTS * len(own) / count
        return *merged.prune(last.table[:, : len(own)], most, progress), last.warnings

    threads = max(2, int(_BYTES_AT_ONCE / (width * a_class)))
    tables, biases, warnings = zip(
        *map_threads(learn, members, progress, "Block of classes", threads), strict=True
    )
    table, order = scipy_sparse().hstack(tables, format="csr"), np.concatenate(members).astype(np.int32)
    del tables
    progress.check()
    table = type(table)((table.data, order[table.indices], table.indptr), shape=table.shape)
    model = SparseLinear(merged.spread @ table, np.concatenate(biases)[np.argsort(order)])
    notes = tuple(dict.fromkeys(note for some in warnings for note in some))
    facts = {"per cent of weights kept": round(100 * model.weights.nnz / (dataset.width * count), 2)}
    return Snapshot(1, lambda: model, facts=facts, warnings=notes)
