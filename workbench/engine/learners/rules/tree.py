"""A decision tree, grown by making the most useful split first."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows, Saved
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import Sparse, sparse
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import WEIGHTS, Learner, Snapshot
from workbench.engine.learners.dataset import Dataset, Namer
from workbench.engine.learners.parameters import saved_array
from workbench.engine.learners.rules.rule_model import DecisionRule, RuleModel
from workbench.engine.learners.solvers.tree_splits import (
    PRESENT,
    NodeSplit,
    SortedCells,
    best_split,
    divide,
    sorted_cells,
)


@kernel
def _find_leaves(
    X: Sparse, features: Array, thresholds: Array, children: Array, dense: Array, leaves: Array
) -> None:
    starts, columns, values = X
    for row in range(len(leaves)):
        for at in range(starts[row], starts[row + 1]):
            dense[columns[at]] = values[at]
        node = 0
        while children[node]:
            node = children[node] + (dense[features[node]] > thresholds[node])
        leaves[row] = node
        for at in range(starts[row], starts[row + 1]):
            dense[columns[at]] = 0


@dataclass(frozen=True, eq=False)
class Branches(RuleModel):
    """The outcomes are the nodes, with the root first."""

    kind = "tree"

    # By node. A value above the threshold leads to the node after the child; a leaf's child is 0.
    features: Array
    thresholds: Array
    children: Array

    def _leaves(self, X: Matrix) -> Array:
        leaves = np.empty(X.shape[0], np.int64)
        dense = np.zeros(max(self.width, X.shape[1]), np.float32)
        _find_leaves(sparse(X), self.features, self.thresholds, self.children, dense, leaves)
        return leaves

    def _paths(self, leaves: Sequence[int]) -> Iterator[list[tuple[int, int]]]:
        """For each leaf, the (parent, child) pairs from the root down to it."""
        inner = np.flatnonzero(self.children)
        parents = np.zeros(len(self.children), np.int64)
        parents[self.children[inner]] = parents[self.children[inner] + 1] = inner
        for node in leaves:
            path = []
            while node:
                path.append((int(parents[node]), node))
                node = path[-1][0]
            yield path[::-1]

    def scores(self, X: Matrix) -> Array:
        return self.outcome_scores(self._leaves(X))

    def class_weights(self) -> Array:
        """How a higher value shifts the class shares at each of a feature's splits, by the split's reach."""
        inner = np.flatnonzero(self.children)
        totals = self.counts.sum(axis=1, keepdims=True)
        shares, low = self.counts / totals, self.children[inner]
        weights = np.zeros((self.width, self.counts.shape[1]), np.float32)
        np.add.at(weights, self.features[inner], (shares[low + 1] - shares[low]) * totals[inner] / totals[0])
        return weights

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        """Each step down the tree is credited to its feature, or to the bias when the text lacks that."""
        (bias,) = self.outcome_scores(np.array([0]))
        contributions = np.zeros((len(x.indices), len(bias)))
        for parent, child in next(self._paths(self._leaves(x).tolist())):
            before, after = self.outcome_scores(np.array([parent, child]))
            present = x.indices == self.features[parent]
            contributions[present] += after - before
            bias += (after - before) * (not present.any())
        return bias, contributions

    @property
    def rule_count(self) -> int:
        return int((self.children == 0).sum())

    def rules(self, feature_names: Namer, classes: Sequence[str], limit: int = 1000) -> list[DecisionRule]:
        """One rule for each leaf, the fullest first. Exactly one applies to any text."""
        leaves = np.flatnonzero(self.children == 0)
        leaves = leaves[np.argsort(-self.documents[leaves], kind="stable")][:limit].tolist()
        tested = np.unique(self.features[self.children > 0]).tolist()
        names = dict(zip(tested, feature_names(tested), strict=True))

        def test(parent: int, child: int) -> tuple[int, str]:
            feature, threshold = int(self.features[parent]), self.thresholds[parent]
            above = child > self.children[parent]
            if threshold == PRESENT:
                return feature, names[feature] if above else f"no {names[feature]}"
            return feature, f"{names[feature]} {'>' if above else '≤'} {threshold:.4g}"

        paths = zip(leaves, self._paths(leaves), strict=True)
        return [self.rule_for(leaf, [test(*step) for step in path], classes) for leaf, path in paths]

    def to_saved(self) -> Saved:
        names = ("counts", "documents", "features", "thresholds", "children")
        return {}, {name: getattr(self, name) for name in names}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        counts = saved_array(saved, "counts", np.float32, (None, classes))
        nodes = (len(counts),)
        documents, tested, children = (
            saved_array(saved, name, np.int64, nodes) for name in ("documents", "features", "children")
        )
        inner = np.flatnonzero(children)
        reached = np.sort(np.concatenate([children[inner], children[inner] + 1]))
        if (children[inner] <= inner).any() or not np.array_equal(reached, np.arange(1, len(counts))):
            raise ValueError("the nodes do not form a tree")
        if ((tested[inner] < 0) | (tested[inner] >= features)).any():
            raise ValueError("a node tests a feature that the model lacks")
        return cls(
            features, counts, documents, tested, saved_array(saved, "thresholds", np.float64, nodes), children
        )


@dataclass(frozen=True)
class Tree(Learner):
    """Splits, again and again, the leaf whose best split most lowers the impurity summed over the rows.

    Impurity is Gini's 1 - Σ p² or the entropy -Σ p log p of a leaf's class shares. A leaf answers with those
    shares, smoothed by one document.
    """

    name = "tree"
    title = "Decision tree"
    help = "Asks one question about a feature after another, until the class is clear."
    example = 'Does it say "call"? If so, does it say "me"? If not, it is spam.'
    default_weighting = "binary"
    linear = False
    weight_label = "shift in class share"
    shows = WEIGHTS | {"rules"}
    tuning_rank_on_numbers = 1

    depth: int = option(
        50,
        "The most questions that the tree may ask about one text. Lower it for a simpler tree, which is "
        "less likely to overfit.",
        label="Depth",
        low=1,
        high=10_000,
        usual=(1, 100),
        log=True,
    )
    leaves: int = option(
        256,
        "The most leaves that the tree may have. A leaf is the end of a branch, where the tree gives its "
        "answer. Lower it for a simpler tree.",
        label="Leaves",
        low=2,
        high=1e6,
        usual=(2, 2000),
        log=True,
    )
    min_leaf: int = option(
        1,
        "The fewest training examples that may reach one leaf. Raise it to stop the tree from making "
        "rules for single examples.",
        label="Smallest leaf",
        low=1,
        high=1e9,
        usual=(1, 100),
        log=True,
        advanced=True,
    )
    criterion: str = option(
        "gini",
        "How the tree measures the mix of classes in a leaf when it chooses a question. Entropy chooses "
        "by information gain. Gini usually gives a similar tree.",
        label="Impurity",
        choices=("gini", "entropy"),
        advanced=True,
    )
    class_weight: str = shared.class_weight_option()

    @property
    def probabilistic(self) -> bool:
        return True

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        progress.update("Sorting the features", 0.0)
        growth = _Growth(self, dataset, progress)
        while growth.open and (leaves := len(growth.splits) + 1) < self.leaves:
            progress.update(f"Leaf {leaves + 1}", leaves / self.leaves)
            growth.split_best_leaf()
        model = growth.branches()
        yield Snapshot(1, lambda: model, facts={"leaves": model.rule_count, "depth": max(growth.depths)})


class _Growth:
    def __init__(self, learner: Tree, dataset: Dataset, progress: Progress) -> None:
        self.learner, self.dataset, self.progress = learner, dataset, progress
        self.weights = dataset.row_weights(learner.class_weight)
        self.counts: list[Array] = []
        self.documents: list[int] = []
        self.depths: list[int] = []
        # By node: its split and its first child.
        self.splits: dict[int, tuple[NodeSplit, int]] = {}
        # A heap of the leaves that can be split.
        self.open: list[tuple[float, int, NodeSplit, Rows, SortedCells]] = []
        cells = sorted_cells(dataset.X, progress)
        self.spare = np.empty_like(cells[0]), np.empty_like(cells[1]), np.empty_like(cells[2])
        self._add_leaf(np.arange(len(dataset.y)), cells, 0)

    def _add_leaf(self, rows: Rows, cells: SortedCells, depth: int) -> None:
        learner, dataset, node = self.learner, self.dataset, len(self.counts)
        counts = np.bincount(dataset.y[rows], self.weights[rows], len(dataset.classes))
        self.counts.append(counts)
        self.documents.append(len(rows))
        self.depths.append(depth)
        if depth < learner.depth and np.count_nonzero(counts) > 1:
            limits = (len(rows), learner.min_leaf, learner.criterion == "entropy", dataset.numeric)
            if split := best_split(cells, dataset.y, self.weights, counts, *limits, self.progress):
                heapq.heappush(self.open, (-split.gain, node, split, rows, cells))

    def split_best_leaf(self) -> None:
        _, node, split, rows, cells = heapq.heappop(self.open)
        column = slice(*np.searchsorted(cells[0], np.array([split.feature, split.feature + 1], np.int32)))
        above = np.full(len(self.dataset.y), split.threshold < 0)
        above[cells[1][column]] = cells[2][column] > np.float64(split.threshold)
        low, high = divide(cells, above, self.spare, self.progress)
        self.splits[node] = split, len(self.counts)
        self._add_leaf(rows[~above[rows]], low, self.depths[node] + 1)
        self._add_leaf(rows[above[rows]], high, self.depths[node] + 1)

    def branches(self) -> Branches:
        features, children = np.zeros((2, len(self.counts)), np.int64)
        thresholds = np.zeros(len(self.counts))
        for node, (split, child) in self.splits.items():
            features[node], thresholds[node], children[node] = split.feature, split.threshold, child
        counts, documents = np.array(self.counts, np.float32), np.array(self.documents, np.int64)
        return Branches(self.dataset.X.shape[1], counts, documents, features, thresholds, children)
