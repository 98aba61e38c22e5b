"""The perceptron, which learns only from its mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.jit.kernels import kernel
from workbench.engine.jit.sparse_rows import Sparse, new_table, score_row, slices, sparse, update_row
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, MarginLoss, Snapshot, Visit
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.holdout import stop_early
from workbench.engine.learners.weights import Linear, columns_for


@kernel
def _visit(
    order: Array,
    seen: int,
    X: Sparse,
    y: Array,
    rates: Array,
    table: Array,
    history: Array,
    scores: Array,
    step: Array,
    columns: int,
    joint: bool,
    bias: float,
) -> int:
    mistakes = 0
    for row in order:
        score_row(X, row, table, scores)
        guess = 0
        for column in range(columns):
            if scores[column] > scores[guess]:
                guess = column
        wrong = False
        for column in range(columns):
            claimed = column == guess if joint else scores[column] >= 0
            own = y[row, column] if y.ndim == 2 else column == y[row] - (columns == 1)
            step[column] = rates[row] * (own - claimed)
            wrong |= claimed != own
        if wrong:
            mistakes += 1
            update_row(X, row, table, step, bias)
            if len(history) > 1:
                for column in range(columns):
                    step[column] *= seen
                update_row(X, row, history, step, bias)
        seen += 1
    return mistakes


class PerceptronWeights(Linear):
    """Linear weights with the textbook's sign(0) = +1: of two classes, a tie goes to the second."""

    kind = "perceptron"

    def decide(self, scores: Array) -> Array:
        if scores.shape[1] == 2:
            return (scores[:, 1] >= scores[:, 0]).astype(np.intp)
        return super().decide(scores)


@dataclass(frozen=True)
class Perceptron(Learner):
    """On a mistake, w ← w + rate × y × x, with sign(0) = +1. It has no objective.

    With more classes, a mistake adds x to the right class's weights and takes it from the predicted class's.
    The averaged perceptron returns the mean of the weights after every example. An epoch with no mistake is
    the last.
    """

    name = "perceptron"
    title = "Perceptron"
    help = "Reads one example at a time, and corrects its weights after each mistake."
    example = 'If it misses the spam "win cash", it raises the weights of "win" and "cash" for spam.'
    halves_binary_score = False
    bytes_a_weight = 20
    playground_options = (("averaged", False), ("shuffle", False))

    averaged: bool = option(
        True,
        "Use the average of all the weights seen during training, instead of the last ones. The model "
        "then depends less on the last few examples.",
        label="Averaged",
    )
    bias: bool = option(
        True,
        "Learn a constant that is added to every score (the bias). Without it, the boundary must pass "
        "through the point where all features are 0.",
        label="Bias",
    )
    shuffle: bool = option(
        True, "Read the examples in a new random order in each pass over the data (epoch).", label="Shuffle"
    )
    epochs: int = shared.epochs_option(20, advanced=False)
    early_stopping: bool = shared.early_stopping_option()
    rate: float = option(
        1.0,
        "The size of each correction. Raising it makes all the weights larger by the same factor, so no "
        "prediction changes.",
        label="Learning rate",
        low=1e-6,
        high=1e6,
        usual=(0.01, 10.0),
        log=True,
        advanced=True,
    )
    multiclass: str = shared.multiclass_option()
    class_weight: str = shared.class_weight_option()

    @property
    def margin_loss(self) -> MarginLoss:
        return "perceptron"

    @property
    def traceable(self) -> bool:
        return not self.early_stopping

    def shares_a_pass(self, numeric: bool) -> bool:
        return not self.early_stopping and self.class_weight == "none"

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        if self.early_stopping:
            return stop_early(lambda part: self._train(part, progress), dataset, self.class_weight, progress)
        return self._train(dataset, progress)

    def _train(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        state = _PerceptronTraining(self, dataset)
        total = 0
        for epoch, order in state.orders():
            progress.update(f"Epoch {epoch} of {self.epochs}", (epoch - 1) / self.epochs)
            mistakes = sum(state.visit(order[part]) for part in slices(dataset.X, state.columns, progress))
            total += mistakes
            yield Snapshot(epoch, state.result, mistakes=mistakes, facts={"mistakes in all": total})
            if not mistakes:
                return

    def trace(self, dataset: Dataset) -> Iterator[Visit]:
        """The steps of `fit` without early stopping, example by example. Each copies the weights."""
        state = _PerceptronTraining(self, dataset)
        for epoch, order in state.orders():
            clean = True
            for at, row in enumerate(order):
                mistake = bool(state.visit(order[at : at + 1]))
                clean &= not mistake
                scores = state.scores[: state.columns].astype(np.float64)
                scores = np.append(0 - scores, scores) if state.columns == 1 else scores
                yield Visit(epoch, int(row), scores, mistake, state.running(), state.result())
            if clean:
                return


class _PerceptronTraining:
    def __init__(self, learner: Perceptron, dataset: Dataset) -> None:
        self.learner, self.dataset = learner, dataset
        self.classes = len(dataset.classes)
        self.columns = columns_for(self.classes)
        self.table = new_table(dataset.X.shape[1], self.columns)
        # Each update times the examples seen before it, from which the average follows.
        self.history = new_table(dataset.X.shape[1] if learner.averaged else 0, self.columns)
        self.scores, self.step = np.zeros((2, self.table.shape[1]), np.float32)
        self.rates = learner.rate * dataset.row_weights(learner.class_weight)
        self.seen = 0

    def orders(self) -> Iterator[tuple[int, Array]]:
        random, rows = np.random.default_rng(self.dataset.seed), len(self.dataset.y)
        for epoch in range(1, self.learner.epochs + 1):
            yield epoch, random.permutation(rows) if self.learner.shuffle else np.arange(rows)

    def visit(self, rows: Array) -> int:
        joint = self.columns > 1 and self.learner.multiclass == "joint" and self.dataset.y.ndim == 1
        data = (sparse(self.dataset.X), self.dataset.y, self.rates)
        state = (self.table, self.history, self.scores, self.step)
        mistakes = _visit(rows, self.seen, *data, *state, self.columns, joint, float(self.learner.bias))
        self.seen += len(rows)
        return mistakes

    def running(self) -> Linear:
        return PerceptronWeights.from_table(self.table, self.classes)

    def result(self) -> Linear:
        if not self.learner.averaged:
            return self.running()
        return PerceptronWeights.from_table(self.table - self.history / self.seen, self.classes)
