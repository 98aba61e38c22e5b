"""Naive Bayes for measurements: a bell curve for each feature and class."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Saved
from workbench.engine.base.progress import Progress
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.parameters import Parameters, Workings, saved_array

# Times the largest variance, added to each so that none is zero.
_SMOOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Gaussians(Parameters):
    kind = "gaussian-naive-bayes"
    # float64, features by classes.
    means: Array
    variances: Array
    prior: Array

    @cached_property
    def _terms(self) -> tuple[Array, Array, Array]:
        """What multiplies 1, x and x² in the score, each centred across the classes."""
        spread = np.log(self.variances) + self.means**2 / self.variances
        constant = np.log(self.prior) - spread.sum(axis=0) / 2
        linear, square = self.means / self.variances, -0.5 / self.variances
        return constant - constant.mean(), linear - linear.mean(1)[:, None], square - square.mean(1)[:, None]

    def scores(self, X: Matrix) -> Array:
        (constant, linear, square), X = self._terms, X.astype(np.float64)
        return constant + X @ linear + X.multiply(X) @ square

    def class_weights(self) -> Array:
        """The slope of each score where the feature is 0."""
        return self._terms[1]

    def explain(self, x: Matrix) -> tuple[Array, Array]:
        (constant, linear, square), values = self._terms, x.data.astype(np.float64)[:, None]
        return constant, values * linear[x.indices] + values**2 * square[x.indices]

    def workings(self, label: int, progress: Progress) -> Workings:
        return [("mean", self.means[:, label]), ("deviation", np.sqrt(self.variances[:, label]))]

    def to_saved(self) -> Saved:
        return {}, {"means": self.means, "variances": self.variances, "prior": self.prior}

    @classmethod
    def from_saved(cls, saved: Saved, features: int, classes: int) -> Self:
        means, variances = (
            saved_array(saved, name, np.float64, (features, classes)) for name in ("means", "variances")
        )
        prior = saved_array(saved, "prior", np.float64, (classes,))
        if (variances <= 0).any() or (prior <= 0).any():
            raise ValueError("a variance or a prior is not positive")
        return cls(means, variances, prior)


@dataclass(frozen=True)
class GaussianNaiveBayes(Learner):
    """Chooses the class with the highest log q(y) + Σ log N(x; mean(x, y), variance(x, y))."""

    name = "gaussian-naive-bayes"
    title = "Gaussian Naive Bayes"
    help = "Fits a bell curve to each number in each class, and treats the numbers as independent."
    linear = False

    class_weight: str = shared.class_weight_option()

    @property
    def probabilistic(self) -> bool:
        return True

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        progress.update("Measuring", 0.0)
        X, sizes = dataset.X.astype(np.float64), dataset.class_sizes()
        shares = np.equal.outer(dataset.y, np.arange(len(sizes))) / sizes
        means, squares = X.T @ shares, X.multiply(X).T @ shares
        progress.check()
        overall = squares @ sizes / sizes.sum() - (means @ sizes / sizes.sum()) ** 2
        variances = (squares - means**2).clip(0) + _SMOOTHING * (overall.max() or 1)
        prior = np.ones(len(sizes)) if self.class_weight == "balanced" else sizes
        curves = Gaussians(means, variances, prior / prior.sum())
        yield Snapshot(1, lambda: curves)
