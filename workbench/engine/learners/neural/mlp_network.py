"""A trained multilayer perceptron: its scores, its hidden units and what each feature adds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import blocks, row_range, slices
from workbench.engine.learners.parameters import Parameters, saved_array
from workbench.engine.learners.weights import linear_scores

ACTIVATIONS = ("relu", "tanh", "logistic")
MOST_HIDDEN_LAYERS = 3


@kernel
def _add_layer(inputs: Array, weights: Array, sums: Array) -> None:
    """Unlike a BLAS product, it rounds a row the same way in any batch."""
    for row in range(len(inputs)):
        for unit in range(inputs.shape[1]):
            value = inputs[row, unit]
            if value != 0:
                for above in range(sums.shape[1]):
                    sums[row, above] += value * weights[unit, above]


@dataclass(frozen=True, eq=False)
class FeedForward(Parameters):
    """Attribution is DeepLIFT's rescale rule (Shrikumar and others, 2017), measured from the empty text."""

    kind = "mlp"

    activation: str
    # For each layer, float32 inputs by outputs, and float64 biases.
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    # The usual size of a feature's value in training.
    typical: float

    def _activate(self, sums: Array) -> Array:
        if self.activation == "relu":
            return np.maximum(sums, 0)
        return np.tanh(sums) if self.activation == "tanh" else (1 + np.tanh(sums / 2)) / 2

    def _sums_from(self, first: Array) -> list[Array]:
        """What reaches each layer's units, given what reaches the first's."""
        sums = [first]
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            inputs = self._activate(sums[-1])
            sums.append(np.tile(bias, (len(first), 1)))
            _add_layer(inputs, weights, sums[-1])
        return sums

    def _sums(self, X: Matrix) -> list[Array]:
        return self._sums_from(linear_scores(X, self.weights[0], self.biases[0]))

    def hidden(self, X: Matrix) -> list[Array]:
        """For each hidden layer, documents by units."""
        return [self._activate(sums) for sums in self._sums(X)[:-1]]

    def scores(self, X: Matrix) -> Array:
        scores = np.empty((X.shape[0], len(self.biases[-1])))
        for part in slices(X, len(self.biases[0])):
            scores[part] = self._sums(row_range(X, part))[-1]
        return scores

    def class_weights(self) -> Array:
        """What a text of that feature alone, at a typical value, scores above the empty text, per unit."""
        return self._class_weights

    @cached_property
    def _class_weights(self) -> Array:
        first, bias = self.weights[0], self.biases[0]
        empty = self._sums_from(bias[None])[-1]
        result = np.empty((len(first), empty.shape[1]), np.float32)
        for block in blocks(first):
            result[block] = (self._sums_from(self.typical * first[block] + bias)[-1] - empty) / self.typical
        return result

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        """The bias is the empty text's score. A unit passes changes on at its mean slope from there."""
        empty, full = self._sums_from(self.biases[0][None]), self._sums(x)
        onward = np.eye(len(self.biases[-1]))
        for layer in reversed(range(1, len(self.weights))):
            before, after = empty[layer - 1][0], full[layer - 1][0]
            # Where the sum has not moved any slope adds up, and the local one is the fair one.
            after = np.where(np.abs(after - before) < 1e-12, before + 1e-6, after)
            gradients = (self._activate(after) - self._activate(before)) / (after - before)
            onward = gradients[:, None] * (self.weights[layer] @ onward)
        return empty[-1][0], x.data[:, None] * (self.weights[0][x.indices] @ onward)

    def to_saved(self) -> Saved:
        arrays = {f"weights{layer}": weights for layer, weights in enumerate(self.weights)}
        arrays |= {f"bias{layer}": bias for layer, bias in enumerate(self.biases)}
        return {"activation": self.activation, "layers": len(self.weights), "typical": self.typical}, arrays

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        activation, layers, typical = (saved[0].get(key) for key in ("activation", "layers", "typical"))
        if (
            activation not in ACTIVATIONS
            or type(layers) is not int
            or not 2 <= layers <= MOST_HIDDEN_LAYERS + 1
        ):
            raise ValueError("the activation or the number of layers is wrong")
        if not isinstance(typical, int | float) or not 0 < typical < np.inf:
            raise ValueError("the typical value is wrong")
        weights, biases, inputs = [], [], features
        for layer in range(layers):
            outputs = classes if layer == layers - 1 else None
            weights.append(saved_array(saved, f"weights{layer}", np.float32, (inputs, outputs)))
            inputs = weights[-1].shape[1]
            biases.append(saved_array(saved, f"bias{layer}", np.float64, (inputs,)))
        return cls(activation, tuple(weights), tuple(biases), float(typical))
