"""Polynomial regression on noisy points of a sine wave, which shows overfitting in one picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial

from workbench.engine.base.arrays import Array
from workbench.engine.base.options import Configurable, option

HIGHEST_POLYNOMIAL = 15
_HELD_OUT = 100


def true_curve(x: Array) -> Array:
    return np.sin(np.pi * x)


@dataclass(frozen=True)
class Regression(Configurable):
    """Minimises Σ (y - f(x))² + λ Σ w², where f(x) = w₀ + w₁x + w₂x² + … and w₀ is free of the penalty."""

    name = "regression"

    degree: int = option(1, "The highest power of x.", low=0, high=HIGHEST_POLYNOMIAL)
    points: int = option(
        10, "How many points the curve is fitted to.", label="Training points", low=3, high=300, log=True
    )
    noise: float = option(0.25, "How far the points scatter around the true curve.", low=0.0, high=1.0)
    penalty: float = option(
        0.0,
        "How strongly large weights are penalised. A higher value gives a smoother curve.",
        label="Penalty λ",
        low=0.0,
        high=1000,
        usual=(0.0, 0.1),
    )
    seed: int = option(
        0,
        "Change this number to draw different random points.",
        label="Random seed",
        low=0,
        high=10**6,
        usual=(0, 20),
    )

    def _draw(self, count: int, stream: int) -> tuple[Array, Array]:
        """One x falls at random in each of `count` equal stretches, so that no wide gap is left by chance."""
        random = np.random.default_rng([self.seed, stream])
        x = 2 * (np.arange(count) + random.random(count)) / count - 1
        return x, true_curve(x) + self.noise * random.normal(size=count)

    @cached_property
    def training(self) -> tuple[Array, Array]:
        return self._draw(self.points, 0)

    @cached_property
    def held_out(self) -> tuple[Array, Array]:
        return self._draw(_HELD_OUT, 1)

    @cached_property
    def curve(self) -> Polynomial:
        """If many curves pass through every point, it is the one with the smallest weights."""
        (x, y), size = self.training, self.degree + 1
        rows = np.vstack([np.vander(x, size, increasing=True), np.sqrt(self.penalty) * np.eye(size)[1:]])
        return Polynomial(np.linalg.lstsq(rows, np.r_[y, np.zeros(self.degree)], rcond=None)[0])

    @property
    def errors(self) -> tuple[float, float]:
        """The root mean squared error on the training points, and on the held-out ones."""
        training, held = (
            np.sqrt(np.mean((self.curve(x) - y) ** 2)) for x, y in (self.training, self.held_out)
        )
        return float(training), float(held)

    def by_degree(self) -> list["Regression"]:
        return [replace(self, degree=degree) for degree in range(HIGHEST_POLYNOMIAL + 1)]
