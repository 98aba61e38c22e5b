"""A convolutional network over words (Kim, 2014), from random vectors."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from workbench.engine.base.arrays import Array, softmax
from workbench.engine.base.chunks import ranges
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import distinct
from workbench.engine.features.token_sequences import PLACES
from workbench.engine.jit.sparse_rows import row_range, slices
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import WEIGHTS, Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import stop_early
from workbench.engine.learners.neural.cnn_network import ARRAYS, Convolutions
from workbench.engine.learners.neural.convolution import adam, add_rows, back
from workbench.engine.learners.neural.mlp import MLP

_BATCH, _PATIENCE = 32, 5
# In texts.
_LEAST_EPOCH, _LEAST_SEEN = 300, 2400
# In training, a word seen n times is hidden with chance RARE / (RARE + n), so that unknown words are met too.
_RARE = 0.5
_SPREAD = 0.1
_KEPT_PHRASES, _MOST_READ = 100, 3000


@dataclass(frozen=True)
class CNN(Learner):
    """Minimises -Σ ln p(y|x) by Adam. Each word has a vector, and each filter weighs a few in a row.

    A filter's strongest response in the text, if above 0, is one hidden unit. p(y|x) is the softmax of a
    linear layer over those. With a target, a vector for each word's distance from it is added to its own.
    """

    name = "cnn"
    title = "Convolutional network"
    help = "Learns a vector for each word, and filters that each look for one kind of phrase."
    example = 'One filter may respond to both "how many" and "how much", anywhere in the text.'
    default_weighting = "count"
    linear = False
    reads = "tokens"
    shows = WEIGHTS | {"hidden layer", "word vectors"}
    weight_label = "contribution"

    widths: tuple[int, ...] = option(
        (2, 3, 4),
        "How many words in a row a filter reads. With 2,3,4 there are filters of three widths. Wider "
        "filters find longer phrases.",
        kind="ints",
        label="Widths",
        low=1,
        high=9,
    )
    maps: int = option(
        100,
        "How many filters there are of each width. More filters can find more kinds of phrase, but "
        "training takes longer.",
        label="Filters",
        low=1,
        high=1024,
        usual=(8, 300),
        log=True,
    )
    dimensions: int = option(
        64,
        "How many numbers make up each word's vector. Longer vectors can hold more about a word, but need "
        "more data and time.",
        label="Dimensions",
        low=2,
        high=512,
        usual=(8, 256),
        log=True,
        advanced=True,
    )
    dropout: float = option(
        0.5,
        "The share of filters that are switched off at random for each training text. Raise it if the "
        "model does much better on its training texts than on new ones.",
        label="Dropout",
        low=0.0,
        high=0.95,
        usual=(0.0, 0.8),
        advanced=True,
    )
    rate: float = option(
        0.003,
        "How far the weights move at each step of training (with the Adam optimiser). A higher rate "
        "learns faster, but may overshoot.",
        label="Learning rate",
        low=1e-6,
        high=0.5,
        usual=(1e-4, 0.03),
        log=True,
        advanced=True,
    )
    epochs: int = shared.epochs_option(30)
    early_stopping: bool = option(
        True,
        "Hold out a tenth of the training texts to find the best number of epochs. Then train on all of "
        "them for that many epochs.",
        label="Early stopping",
    )

    @property
    def probabilistic(self) -> bool:
        return True

    def for_points(self) -> Learner:
        return MLP()

    def conflict(self) -> str | None:
        return None if 1 <= len(self.widths) <= 6 else "Give one to six widths, such as 2,3,4."

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        self.refuse_conflict()
        epochs, chosen, share = self.epochs, {}, 0.6 * self.early_stopping
        if self.early_stopping:
            trial = partial(self._train, epochs=epochs, progress=progress.part(0, share))
            (last,) = deque(stop_early(trial, dataset, "none", progress, _PATIENCE), maxlen=1)
            # A handful of held-out texts may all be right by luck, before much has been learnt.
            fewest = -(-_LEAST_SEEN // max(len(dataset.y), _LEAST_EPOCH))
            epochs = min(max(last.best_epoch or epochs, fewest), epochs)
            chosen = {"epochs": epochs, "early-stopping": False}
        for snapshot in self._train(dataset, epochs, progress.part(share, 1)):
            if snapshot.epoch == epochs:
                final = _with_phrases(cast(Convolutions, snapshot.parameters()), dataset, progress)
                snapshot = replace(snapshot, parameters=lambda final=final: final)  # type: ignore[misc]
            yield replace(snapshot, chosen=chosen)

    def _train(self, dataset: Dataset, epochs: int, progress: Progress) -> Iterator[Snapshot]:
        state = CnnTraining(self, dataset)
        for epoch in range(1, epochs + 1):
            loss = 0.0
            # Little data is gone through several times, so that an epoch is enough steps to tell by.
            orders = [
                state.random.permutation(len(dataset.y)) for _ in range(-(-_LEAST_EPOCH // len(dataset.y)))
            ]
            for order in orders:
                for start in range(0, len(order), _BATCH):
                    progress.update(f"Epoch {epoch}", (epoch - 1 + start / len(order)) / epochs)
                    loss += state.step(order[start : start + _BATCH])
            yield Snapshot(epoch, state.result, partial(float, loss / len(orders)))


def untrained(learner: CNN, features: int, classes: int, seed: int) -> Convolutions:
    random, widths, size = np.random.default_rng(seed), np.array(learner.widths), learner.dimensions
    units = len(widths) * learner.maps

    def drawn(rows: int, columns: int, spread: float) -> Array:
        return spread * random.standard_normal((rows, columns), np.float32)

    return Convolutions(
        widths,
        drawn(features, size, _SPREAD),
        drawn(PLACES, size, _SPREAD),
        drawn(widths.sum() * learner.maps, size, float(size * widths.mean()) ** -0.5),
        np.zeros((1, units), np.float32),
        drawn(units, classes, units**-0.5),
        np.zeros((1, classes), np.float32),
        np.zeros((features, classes), np.float32),
        np.zeros((classes, 0, widths.max()), np.int32),
        np.zeros((classes, 0)),
    )


class CnnTraining:
    def __init__(self, learner: CNN, dataset: Dataset) -> None:
        self.learner, self.dataset, self.steps = learner, dataset, 0
        self.random = np.random.default_rng(dataset.seed + 1)
        self.network = untrained(learner, dataset.X.shape[1], len(dataset.classes), dataset.seed)
        self.weights = {name: getattr(self.network, name) for name in ARRAYS}
        self.gradients, self._means, self._squares = (
            {name: np.zeros_like(each) for name, each in self.weights.items()} for _ in range(3)
        )
        counts = np.bincount(dataset.X.indices, minlength=dataset.X.shape[1])
        self._hiding, self._unseen = _RARE / (_RARE + counts), counts == 0

    def add_gradients(self, columns: Array, values: Array, bounds: Array, y: Array, kept: Array) -> float:
        """Of the mean loss of some texts, whose sum it returns. `kept` multiplies their hidden units."""
        network, gradients, vectors = self.network, self.gradients, self.network.vectors(columns, values)
        pooled, won = network.pooled(vectors, bounds)
        hidden, own = pooled * kept, (np.arange(len(y)), y)
        errors = softmax(hidden @ network.output + network.bias)
        loss = -np.log(np.maximum(errors[own], 1e-30)).sum()
        errors[own] -= 1
        errors = (errors / len(y)).astype(np.float32)
        below, by_word = (errors @ network.output.T) * kept * (won >= 0), np.zeros_like(vectors)
        gradients["output"] += hidden.T @ errors
        gradients["bias"] += errors.sum(axis=0)
        gradients["filter_bias"] += below.sum(axis=0)
        back(below, won, bounds, network.widths, vectors, network.filters, by_word, gradients["filters"])
        add_rows(by_word, columns.astype(np.intp), gradients["words"])
        add_rows(by_word, values.astype(np.intp), gradients["places"])
        return float(loss)

    def step(self, rows: Array) -> float:
        X, dropout = self.dataset.X, self.learner.dropout
        entries, bounds = ranges(X.indptr[rows].astype(np.int64), X.indptr[rows + 1].astype(np.int64))
        columns = X.indices[entries]
        columns = columns * (self.random.random(len(columns)) >= self._hiding[columns])
        kept = (
            self.random.random((len(rows), len(self.network.output)), np.float32) >= dropout
        ) / np.float32(1 - dropout)
        loss = self.add_gradients(
            columns, X.data[entries].clip(0, PLACES - 1), bounds, self.dataset.y[rows], kept
        )
        self.steps += 1
        rate = self.learner.rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, weights in self.weights.items():
            touched = distinct(columns).astype(np.intp) if name == "words" else np.arange(len(weights))
            adam(weights, touched, self.gradients[name], self._means[name], self._squares[name], rate)
        return loss

    def result(self) -> Convolutions:
        copies = {name: each.copy() for name, each in self.weights.items()}
        # Under early stopping the held-out texts' own words have columns too, which nothing has trained.
        copies["words"][self._unseen] = copies["words"][0]
        return replace(self.network, **copies)


def _with_phrases(network: Convolutions, dataset: Dataset, progress: Progress) -> Convolutions:
    """A phrase is ranked by its mean contribution where it wins, less for one that seldom does."""
    X, longest = (
        dataset.X[np.arange(0, len(dataset.y), 1 + len(dataset.y) // _MOST_READ)],
        network.widths.max(),
    )
    effects, phrases, values = np.zeros(network.effects.shape), [], []
    for part in slices(X, 20 * len(network.filters), progress):
        some = row_range(X, part)
        np.add.at(effects, some.indices, network.contributions(some))
        starts, lengths, parts = network.windows(some)
        entries = (starts[:, None] + np.arange(longest)).clip(0, some.nnz - 1)
        phrases.append(np.where(np.arange(longest) < lengths[:, None], some.indices[entries], -1))
        values.append(parts.astype(np.float32))
    distinct, which, counts = np.unique(np.vstack(phrases), axis=0, return_inverse=True, return_counts=True)
    means = np.zeros((len(distinct), len(dataset.classes)))
    np.add.at(means, which.ravel(), np.vstack(values))
    means /= counts[:, None]
    best = np.argsort(-means * (counts / (counts + 2))[:, None], axis=0, kind="stable")[:_KEPT_PHRASES].T
    return replace(
        network,
        effects=(effects / np.maximum(np.bincount(X.indices, minlength=len(effects)), 1)[:, None]).astype(
            np.float32
        ),
        best_phrases=distinct[best].astype(np.int32),
        phrase_values=np.take_along_axis(means.T, best, axis=1),
    )
