"""A linear chain: weights for a token's features, and for each pair of neighbouring labels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved, scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.entities import possible_pairs
from workbench.engine.jit.sparse_rows import Sparse, new_table, sparse
from workbench.engine.learners.dataset import Dataset, Inputs
from workbench.engine.learners.parameters import saved_array
from workbench.engine.learners.solvers.lattice import FORBIDDEN, Links, decode
from workbench.engine.learners.weights import Linear

_MOST_JOINED = 20_000_000
# The share of sentences that are learnt without the features that new texts may lack.
_BARE = 0.1
# No score is further below a token's best.
_WORST = 50.0


def joined_option() -> Any:
    return option(
        "",
        "The name of a template, such as token-shapes. Each of its features then gets a weight for every "
        "pair of previous and current label. This makes the model larger.",
        label="Join with",
        advanced=True,
    )


def _joined_features(X: Matrix, columns: range) -> tuple[Array, Array]:
    if not columns:
        return np.zeros(X.shape[0] + 1, np.int64), np.zeros(0, np.int64)
    inside = (X.indices >= columns.start) & (X.indices < columns.stop)
    return np.append(0, np.cumsum(inside))[X.indptr], X.indices[inside].astype(np.int64) - columns.start


@dataclass(frozen=True, eq=False)
class Chain(Linear):
    """`scores` are a token's own. `lattice.py` gives the layout of the rest."""

    kind = "chain"
    possible: Array
    pairs: Array
    joined: Array
    # The column of the first joined feature.
    first_joined: int
    # Whether a path's score is its log probability, less a constant.
    summed: bool

    def links(self, X: Matrix) -> Links:
        columns = range(self.first_joined, self.first_joined + len(self.joined))
        return np.where(self.possible, 0, FORBIDDEN), self.pairs, self.joined, *_joined_features(X, columns)

    def _decoded(self, inputs: Inputs) -> tuple[Array, Array, float]:
        own = self.scores(inputs.X)
        path, through = np.zeros(len(own), np.int32), np.empty_like(own)
        return through, path, decode(own, inputs.bounds, self.links(inputs.X), self.summed, path, through)

    def tag(self, inputs: Inputs) -> tuple[Array, Array]:
        """Centred scores (a label's log marginal, or its best path's score), and the best paths."""
        through, path, _ = self._decoded(inputs)
        through = np.log(np.maximum(through, 1e-300)) if self.summed else through
        gaps = through - through.max(axis=1, keepdims=True)
        # What is impossible stands just below the rest, and not so far that it is all that a plot shows.
        least = np.where(gaps > -600 if self.summed else gaps > FORBIDDEN / 2, gaps, 0).min(
            axis=1, keepdims=True
        )
        gaps = np.maximum(gaps, np.minimum(least, -_WORST / 2) if self.summed else least - 1)
        return gaps - gaps.mean(axis=1, keepdims=True), path

    def steps(self, x: Matrix) -> Array:
        """Into one token, by previous label (the start last) and label, possible or not."""
        ids = _joined_features(x, range(self.first_joined, self.first_joined + len(self.joined)))[1]
        return self.pairs + self.joined[ids].sum(axis=0)

    def greedy(self, X: Matrix) -> Array:
        """One sentence's labels, each chosen with no thought for what follows."""
        path = [len(self.bias)]
        for at, own in enumerate(self.scores(X)):
            steps = self.steps(X[at]) if len(self.joined) else self.pairs
            path.append(int(np.where(self.possible[path[-1], :-1], own + steps[path[-1]], -np.inf).argmax()))
        return np.array(path[1:])

    def loss(self, inputs: Inputs, y: Array) -> float:
        """-ln p of these labels, for a chain that is `summed`."""
        before = np.roll(y, 1)
        before[inputs.bounds[:-1]] = len(self.bias)
        *_, bounds, ids = self.links(inputs.X)
        rows = np.repeat(np.arange(len(y)), np.diff(bounds))
        own = self.scores(inputs.X)[np.arange(len(y)), y].sum()
        return float(
            self._decoded(inputs)[2]
            - own
            - self.pairs[before, y].sum()
            - self.joined[ids, before[rows], y[rows]].sum()
        )

    def to_saved(self) -> Saved:
        arrays = {"possible": self.possible.astype(np.uint8), "pairs": self.pairs, "joined": self.joined}
        return {"first_joined": self.first_joined, "summed": self.summed}, super().to_saved()[1] | arrays

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        own = Linear.from_saved(saved, features, classes)
        possible = saved_array(saved, "possible", np.uint8, (classes + 1, classes + 1))
        if possible.max() > 1 or not isinstance(saved[0]["summed"], bool):
            raise ValueError("the chain is wrong")
        return cls(
            own.weights,
            own.bias,
            possible > 0,
            saved_array(saved, "pairs", np.float64, (classes + 1, classes)),
            saved_array(saved, "joined", np.float64, (None, classes + 1, classes)),
            int(saved[0]["first_joined"]),
            bool(saved[0]["summed"]),
        )


def possible_in(dataset: Dataset) -> Array:
    """What the training sentences do is possible, whatever the scheme says: some corpora begin with I-."""
    y, labels, bounds = dataset.y, len(dataset.classes), dataset.inputs.bounds
    possible, before = possible_pairs(dataset.classes), np.roll(y, 1)
    before[bounds[:-1]] = labels
    possible[before, y] = possible[y[bounds[1:] - 1], labels] = True
    return possible


def best_possible(scores: Array, sentences: Array | None, possible: Array) -> tuple[Array, Array]:
    """As `Chain.tag`, for another model's scores of the tokens. Each pair of labels is free or forbidden."""
    labels = scores.shape[1]
    pairs, joined = np.zeros((labels + 1, labels)), np.zeros((0, labels + 1, labels))
    chain = Chain(np.eye(labels, dtype=np.float32), np.zeros(labels), possible, pairs, joined, 0, True)
    return chain.tag(Inputs(scipy_sparse().csr_matrix(scores.astype(np.float32)), sentences))


class ChainTraining:
    """The weights under training, and the sentences as kernels take them."""

    def __init__(self, dataset: Dataset, joined: str, summed: bool) -> None:
        X, y, labels, self.bounds = dataset.X, dataset.y, len(dataset.classes), dataset.inputs.bounds
        if joined and joined not in dataset.columns:
            raise WorkbenchError(
                f'"{joined}" cannot be joined with the previous label, because that template is off. '
                f"Choose from: {quoted(dataset.columns)}."
            )
        columns = dataset.columns[joined] if joined else range(0)
        if len(columns) * labels**2 > _MOST_JOINED:
            raise WorkbenchError(
                f"{joined} has too many features to join with the previous label. Try token-shapes."
            )
        possible = possible_in(dataset)
        # Padded as for many columns, since a table of one has another layout.
        self.table = new_table(X.shape[1], max(labels, 2))
        pairs, more = np.zeros((labels + 1, labels)), np.zeros((len(columns), labels + 1, labels))
        self.live = Chain(self.table[:0], np.zeros(labels), possible, pairs, more, columns.start, summed)
        self._random, self._has_bare, without = (
            np.random.default_rng(dataset.seed),
            bool(dataset.unreliable),
            sparse(X),
        )
        if self._has_bare:
            reliable = (X.indices < dataset.unreliable.start) | (X.indices >= dataset.unreliable.stop)
            without = (X.indptr, X.indices, X.data * reliable)
        self.data: tuple[Array, Sparse, Sparse, Array, Links] = (
            self.bounds,
            sparse(X),
            without,
            y,
            self.live.links(X),
        )

    def epoch(self, parts: int) -> list[tuple[Array, Array]]:
        """The sentences in a new order, in parts, with a mask of those to be read without `unreliable`."""
        count = len(self.bounds) - 1
        bare = self._random.random(count) < _BARE * self._has_bare
        return [(some, bare) for some in np.array_split(self._random.permutation(count), min(parts, count))]

    def thinned(self, share: float) -> tuple[Array, Sparse, Sparse, Array, Links]:
        """`data` with a share of the features hidden, and the rest raised to make up for them."""
        bounds, X, without, y, links = self.data
        kept = (self._random.random(len(X[2]), np.float32) >= share) / np.float32(1 - share)
        X = (*X[:2], X[2] * kept)
        return bounds, X, (*X[:2], without[2] * kept) if self._has_bare else X, y, links

    def chain(self, table: Array, pairs: Array, joined: Array) -> Chain:
        labels = len(self.live.bias)
        weights, bias = np.array(table[:-1, :labels]), table[-1, :labels].astype(np.float64)
        return replace(self.live, weights=weights, bias=bias, pairs=pairs.copy(), joined=joined.copy())
