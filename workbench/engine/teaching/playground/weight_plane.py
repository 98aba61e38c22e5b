"""MaxEnt with only two weights and no bias, so that its whole objective can be drawn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.probabilistic.maxent import MaxEnt
from workbench.engine.teaching.playground.terms import Terms
from workbench.engine.teaching.playground.training import Training

STEPS = 30
# Times the largest step that is sure to climb: one too timid, one good, and one that overshoots.
_STEP_SIZES = (0.25, 1.5, 5.0)


@dataclass(frozen=True, eq=False)
class TwoWeights:
    # Each training point, times −1 if it is of the first class.
    signed: Array
    # The λ of the learner in view, or 1 if it has none.
    strength: float

    @classmethod
    def of(cls, training: Training) -> Self:
        """Of more than two classes, the first two."""
        y = training.dataset.y
        cost = training.chosen.get("C") or training.setup.learner.values().get("C") or 1
        return cls(training.points.xy[training.rows[y < 2]] * (2 * y[y < 2, None] - 1), 1 / cost)

    def loss(self, weights: Array) -> Array:
        """Less the log-likelihood, for each row of weights."""
        return np.logaddexp(0, -weights @ self.signed.T).sum(axis=-1)

    def objective(self, weights: Array) -> Array:
        return -self.loss(weights) - self.strength / 2 * (weights**2).sum(axis=-1)

    def _path(self, strength: float, progress: Progress, **options: Any) -> Array:
        # With every point and its mirror image in opposite classes, the best bias is 0 at every step.
        both = np.vstack([self.signed, -self.signed])
        y = np.repeat(np.array([1, 0], np.int32), len(self.signed))
        dataset = Dataset(Terms.fitted(both, 1).matrix(both), y, ("first", "second"), numeric=True)
        snapshots = MaxEnt(C=0.5 / strength, tolerance=1e-9, **options).fit(dataset, progress.quiet())
        return np.array([(0, 0), *(2 * each.parameters().class_weights()[:, 1] for each in snapshots)])

    def best(self, penalty: str, strength: float, progress: Progress) -> Array:
        return self._path(strength, progress, penalty=penalty, optimizer="lbfgs")[-1]

    def climbs(self, progress: Progress) -> dict[str, Array]:
        """Each optimiser's first steps from the origin, under the L2 penalty."""
        curvature = np.linalg.norm(self.signed, 2) ** 2 / 4 + self.strength
        paths = {}
        for size in _STEP_SIZES:
            rate, path = float(f"{size / curvature:.1g}"), [np.zeros(2)]
            for _ in range(STEPS):
                wrong = (1 - np.tanh(self.signed @ path[-1] / 2)) / 2
                path.append(path[-1] + rate * (wrong @ self.signed - self.strength * path[-1]))
            paths[f"gradient, η = {rate:g}"] = np.array(path)
        for title, name in (("conjugate gradient", "conjugate-gradient"), ("L-BFGS", "lbfgs")):
            paths[title] = self._path(self.strength, progress, optimizer=name, epochs=STEPS)
        return paths
