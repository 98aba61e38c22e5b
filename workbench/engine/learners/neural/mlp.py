"""The multilayer perceptron: a small neural network."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import row_range, slices
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import WEIGHTS, Learner, MarginLoss, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import costs_around, fit_choosing, stop_early
from workbench.engine.learners.neural.backpropagation import MlpTraining
from workbench.engine.learners.neural.mlp_network import ACTIVATIONS, MOST_HIDDEN_LAYERS
from workbench.engine.learners.solvers.objective import losses_and_gradients
from workbench.engine.learners.solvers.stopping import diverged

USUAL_C = 100.0
_RATES = {"relu": 0.05, "tanh": 0.05, "logistic": 0.3}
_MOST_WEIGHTS = 400_000_000


@dataclass(frozen=True)
class MLP(Learner):
    """Minimises ½‖W‖² - C Σ log p(y|x), where W is every layer's weights but not the biases; λ = 1/C.

    p(y|x) is the softmax of the last layer. Training is stochastic gradient descent, at a rate that falls in
    a straight line towards zero over the epochs.
    """

    name = "mlp"
    title = "Neural network (MLP)"
    help = "Passes the features through layers of hidden units, so that its boundary can curve."
    example = (
        "It can learn XOR, in which the effect of one feature depends on another. No straight boundary "
        "can do that."
    )
    linear = False
    weight_label = "effect of the feature alone"
    shows = WEIGHTS | {"hidden layer"}
    playground_options = (("hidden", (12, 8)), ("activation", "tanh"))
    tuning_rank_on_numbers = 3

    hidden: tuple[int, ...] = option(
        (100,),
        "How many units each hidden layer has. 100 is one layer, and 16,16 is two; there can be up to "
        "three. More units can learn a more complex boundary, but take longer.",
        kind="ints",
        label="Hidden units",
        low=1,
        high=2048,
    )
    activation: str = option(
        "relu",
        "The function that each hidden unit applies to the sum of its inputs. With relu the boundary is "
        "made of straight pieces. With tanh or logistic it is smooth.",
        label="Activation",
        choices=ACTIVATIONS,
    )
    C: float | None = shared.cost_option(USUAL_C)
    dropout: float = option(
        0.0,
        "The share of hidden units that are switched off at random for each training example. Raise it if "
        "the model does much better on its training data than on new data (overfitting).",
        label="Dropout",
        low=0.0,
        high=0.95,
        usual=(0.0, 0.8),
        advanced=True,
    )
    rate: float | None = shared.rate_option()
    epochs: int | None = option(
        None,
        "How many passes to make over the training data. More passes fit it more closely, and take "
        "longer. Auto makes more passes when there is little data.",
        kind="int",
        label="Epochs",
        low=1,
        high=1_000_000,
        usual=(1, 1000),
        log=True,
        auto=True,
    )
    early_stopping: bool = shared.early_stopping_option()
    class_weight: str = shared.class_weight_option()

    @property
    def margin_loss(self) -> MarginLoss:
        return "logistic"

    @property
    def probabilistic(self) -> bool:
        return True

    def conflict(self) -> str | None:
        if not 1 <= len(self.hidden) <= MOST_HIDDEN_LAYERS:
            return (
                f"An MLP has one to three hidden layers, not {len(self.hidden)}. Set hidden to 100 or 16,16."
            )
        return None

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        self.refuse_conflict()
        if dataset.X.shape[1] * self.hidden[0] > _MOST_WEIGHTS:
            raise WorkbenchError(
                f"A network with {dataset.X.shape[1]:,} features and {self.hidden[0]:,} hidden units has "
                "too many weights to fit in memory. Use fewer units, raise min-count or switch off a "
                "template."
            )
        if self.C is None:
            return fit_choosing(self, "C", costs_around(USUAL_C), dataset, progress)
        train = partial(self._train, cost=self.C, progress=progress)
        if self.early_stopping:
            return stop_early(train, dataset, self.class_weight, progress)
        return train(dataset)

    def _train(self, dataset: Dataset, cost: float, progress: Progress) -> Iterator[Snapshot]:
        # Points need many more steps than texts, which are nearly always separable by a line.
        steps = 100_000 if dataset.numeric or dataset.X.shape[1] < 100 else 50_000
        epochs = self.epochs or int(np.clip(steps // len(dataset.y), 5, 500))
        # Under a strong penalty, a longer step would shrink the weights to nothing within an epoch.
        rate = self.rate or min(_RATES[self.activation], cost)
        weights = dataset.row_weights(self.class_weight)
        state = MlpTraining(dataset, self.hidden, self.activation, self.dropout, cost, weights, progress)
        chosen = {
            name: value for name, value in (("epochs", epochs), ("rate", rate)) if not getattr(self, name)
        }
        for epoch in range(1, epochs + 1):
            progress.update(f"Epoch {epoch} of {epochs}", (epoch - 1) / epochs)
            with np.errstate(over="ignore", invalid="ignore"):
                loss = state.epoch(rate * (1 - (epoch - 1) / epochs), progress)
            # Guessing costs the log of the number of classes.
            if not (loss < 20 * np.log(len(dataset.classes)) and np.isfinite(state.biases).all()):
                raise diverged(rate, epoch)
            yield Snapshot(
                epoch, state.network, partial(_value, state, cost * weights, progress), chosen=chosen
            )


def _value(state: MlpTraining, costs: Array, progress: Progress) -> float:
    network, dataset = state.network(), state.dataset
    total = sum(np.einsum("ij,ij->j", layer, layer).sum(dtype=np.float64) for layer in network.weights) / 2
    for part in slices(dataset.X, state.sizes[0], progress, state.dense.size):
        scores = network.scores(row_range(dataset.X, part))
        total += (
            costs[part] @ losses_and_gradients("softmax", scores, dataset.y[part], len(dataset.classes))[0]
        )
    return float(total)
