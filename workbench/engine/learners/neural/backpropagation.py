"""Backpropagation, one example at a time, touching only the first-layer rows that the example has."""

import math

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import (
    Sparse,
    blocks,
    new_table,
    score_row,
    slices,
    sparse,
    squared_lengths,
    update_row,
)
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.neural.mlp_network import ACTIVATIONS, FeedForward

_RELU, _TANH, _LOGISTIC = range(3)
# A row whose squared length is over this many times the mean takes a shorter step, or it could undo an epoch.
_LONG_ROW = 4.0
# So does a row whose class weight is over this.
_HEAVY_ROW = 20.0
# The first layer's rate, for rows of unit length, as a multiple of the stated rate.
_FIRST_RATE = 4.0
# A later layer with more inputs than this takes a shorter step in proportion.
_FEW_INPUTS = 16


@kernel
def _forward(
    units: Array,
    gradients: Array,
    dense: Array,
    biases: Array,
    sizes: Array,
    activation: int,
    dropout: float,
    draws: Array,
) -> None:
    """From the first layer's sums in units[0], fill in every layer's outputs and their gradients."""
    for layer in range(len(dense)):
        inputs = sizes[layer]
        for unit in range(inputs):
            total = units[layer, unit] + biases[layer, unit]
            if activation == _RELU:
                output, slope = total if total > 0 else 0.0, 1.0 if total > 0 else 0.0
            elif activation == _TANH:
                output = 2 / (1 + math.exp(-2 * total)) - 1
                slope = 1 - output * output
            else:
                output = 1 / (1 + math.exp(-total))
                slope = output * (1 - output)
            kept = 1.0 if dropout == 0 else (draws[layer, unit] >= dropout) / (1 - dropout)
            units[layer, unit], gradients[layer, unit] = output * kept, slope * kept
        for above in range(sizes[layer + 1]):
            product = np.float32(0)
            for unit in range(inputs):
                product += dense[layer, above, unit] * units[layer, unit]
            units[layer + 1, above] = product


@kernel
def _backward(
    pushes: Array,
    units: Array,
    gradients: Array,
    dense: Array,
    biases: Array,
    sizes: Array,
    rates: Array,
    decay: float,
) -> None:
    """From minus the loss's slope at the output, step the dense layers and fill in the pushes below."""
    for layer in range(len(dense) - 1, -1, -1):
        inputs, rate = sizes[layer], rates[layer + 1]
        keep = np.float32(1 / (1 + rate * decay))
        for unit in range(inputs):
            pushes[layer, unit] = 0
        for above in range(sizes[layer + 1]):
            push = pushes[layer + 1, above]
            step = np.float32(rate * push)
            biases[layer + 1, above] += step
            for unit in range(inputs):
                weight = dense[layer, above, unit]
                pushes[layer, unit] += push * weight
                # The least weight is far above the denormal numbers, on which some processors crawl.
                dense[layer, above, unit] = weight * keep + step * units[layer, unit] + np.float32(1e-25)
        for unit in range(inputs):
            pushes[layer, unit] *= gradients[layer, unit]


@kernel
def _visit(
    order: Array,
    draws: Array,
    scale: float,
    rates: Array,
    bias_rate: float,
    X: Sparse,
    y: Array,
    weights: Array,
    table: Array,
    dense: Array,
    biases: Array,
    sizes: Array,
    work: Array,
    activation: int,
    dropout: float,
    decay: float,
    damping: Array,
) -> tuple[float, float]:
    """The first layer is `scale` times the table. Returns the new scale and the summed loss."""
    units, gradients, pushes = work[0], work[1], work[2]
    first, step = units[0], pushes[0]
    top, classes = len(dense), sizes[-1]
    loss = 0.0
    for at in range(len(order)):
        row = order[at]
        score_row(X, row, table, first)
        for unit in range(sizes[0]):
            first[unit] *= scale
        _forward(units, gradients, dense, biases, sizes, activation, dropout, draws[at % len(draws)])
        most, total = -np.inf, 0.0
        for label in range(classes):
            units[top, label] += biases[top, label]
            most = max(most, units[top, label])
        for label in range(classes):
            pushes[top, label] = math.exp(max(units[top, label] - most, -30.0))
            total += pushes[top, label]
        loss += weights[row] * (most + math.log(total) - units[top, y[row]])
        for label in range(classes):
            pushes[top, label] = (
                weights[row] * damping[row] * ((label == y[row]) - pushes[top, label] / total)
            )
        _backward(pushes, units, gradients, dense, biases, sizes, rates, decay)
        scale /= 1 + rates[0] * decay
        for unit in range(sizes[0]):
            biases[0, unit] += bias_rate * step[unit]
            step[unit] *= rates[0] / scale
        update_row(X, row, table, step, 0.0)
    return scale, loss


class MlpTraining:
    """A network's weights while they are learnt."""

    def __init__(
        self,
        dataset: Dataset,
        hidden: tuple[int, ...],
        activation: str,
        dropout: float,
        cost: float,
        row_weights: Array,
        progress: Progress,
    ) -> None:
        self.dataset, self.activation, self.dropout, self.row_weights = (
            dataset,
            activation,
            dropout,
            row_weights,
        )
        self.decay = 1 / (cost * len(dataset.y))
        self.random = np.random.default_rng(dataset.seed)
        self.sizes = np.array([*hidden, len(dataset.classes)])
        X = dataset.X
        lengths = squared_lengths(X, progress)
        self.length = float(lengths.mean()) or 1.0
        self.typical = float(np.sqrt(lengths.sum() / max(X.nnz, 1))) or 1.0
        self.damping = _LONG_ROW * self.length / np.maximum(lengths, _LONG_ROW * self.length)
        self.damping *= np.minimum(1, _HEAVY_ROW / row_weights)
        self.table, self.scale = new_table(X.shape[1], hidden[0]), 1.0
        width = max(self.table.shape[1], self.sizes.max())
        self.dense = np.zeros((len(hidden), self.sizes[1:].max(), max(hidden)), np.float32)
        self.biases = np.zeros((len(self.sizes), width), np.float32)
        self.work = np.zeros((3, *self.biases.shape), np.float32)
        self._start(progress)

    def _start(self, progress: Progress) -> None:
        """Small random weights, whatever the size of the values. With few features, the biases differ too."""
        steep = 2.0 if self.activation == "logistic" else 1.0
        spread = steep * 3 / np.sqrt(max(self.dataset.X.shape[1], 1))
        first = self.table[:-1, : self.sizes[0]]
        for block in blocks(first, progress):
            draws = self.random.random(first[block].shape, np.float32) - np.float32(0.5)
            first[block] = draws * np.float32(2 * spread / np.sqrt(self.length))
        self.biases[0, : self.sizes[0]] = self.random.uniform(-spread, spread, self.sizes[0]) / 2
        for layer, (inputs, outputs) in enumerate(zip(self.sizes, self.sizes[1:], strict=False)):
            bound = steep * np.sqrt(6 / (inputs + outputs))
            self.dense[layer, :outputs, :inputs] = self.random.uniform(-bound, bound, (outputs, inputs))

    def rates(self, rate: float) -> Array:
        """Each layer's own rate, so that one stated rate suits any size of values and of layers."""
        return rate * np.append(_FIRST_RATE / self.length, np.minimum(1, _FEW_INPUTS / self.sizes[:-1]))

    def epoch(self, rate: float, progress: Progress) -> float:
        """Visit every row once. Returns the mean loss on the way, which is not finite after diverging."""
        X, y = self.dataset.X, self.dataset.y
        rates = self.rates(rate)
        state = (self.table, self.dense, self.biases, self.sizes, self.work)
        settings = (ACTIVATIONS.index(self.activation), self.dropout, self.decay, self.damping)
        order, loss = self.random.permutation(len(y)), 0.0
        for part in slices(X, self.sizes[0], progress, row_work=3 * self.dense.size):
            shape = (part.stop - part.start if self.dropout else 1, len(self.dense), self.dense.shape[2])
            draws = self.random.random(shape, np.float32) if self.dropout else np.zeros(shape, np.float32)
            self.scale, more = _visit(
                order[part], draws, self.scale, rates, rate, sparse(X), y, self.row_weights, *state, *settings
            )
            loss += more
            if self.scale < 1e-3:
                self.table *= self.scale
                self.scale = 1.0
        return loss / len(y)

    def network(self) -> FeedForward:
        sizes = self.sizes
        weights = [self.table[:-1, : sizes[0]] * np.float32(self.scale)]
        weights += [layer[: sizes[n + 1], : sizes[n]].T.copy() for n, layer in enumerate(self.dense)]
        biases = [bias[:size].astype(np.float64) for bias, size in zip(self.biases, sizes, strict=True)]
        # The softmax ignores what all classes share. Two classes then score exactly -s and +s.
        weights[-1], biases[-1] = _centred(weights[-1]), _centred(biases[-1])
        return FeedForward(self.activation, tuple(weights), tuple(biases), self.typical)


def _centred(values: Array) -> Array:
    if values.shape[-1] == 2:
        return (values - values[..., ::-1]) / 2
    return values - values.mean(axis=-1, keepdims=True)
