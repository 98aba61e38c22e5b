"""Shares from a model's labels and a random sample of checks: prediction-powered inference (PPI++).

The checks alone give a share that is right on average but rough. The model has labelled every text, so it
shows whether the sample happened to get too many or too few texts of a class, and the share is moved by that
much. Nothing is assumed of the model. A poor one only leaves the interval as wide as the checks alone would.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.evaluation.intervals import wilson_interval

# A class's own weight is mixed with that of all classes, as if this many more checks had shown the latter.
_BORROWED_CHECKS = 3
# Wilson's interval starts too high after one, two or three events. These are the lowest rates, times the
# number of trials, that Brown, Cai and DasGupta (2001) put in its place.
_FEW_EVENTS = np.array([0, 0.0513, 0.3554, 0.8177])


@dataclass(frozen=True, eq=False)
class CheckedSample:
    """Some texts, of which a random few were checked. Each array has a count for each class."""

    texts: int
    checks: float
    # Of all the texts, the checked ones included: how many the model put in the class.
    given: Array
    # Of the checked texts: how many the model put in the class, how many a person did, and how many both did.
    given_in_checks: Array
    true_in_checks: Array
    agreed: Array

    @property
    def weights(self) -> Array:
        """How far the model's labels are trusted, from 0 to 1. PPI++ calls this λ."""
        together = self.agreed - self.given_in_checks * self.true_in_checks / self.checks
        spread = self.given_in_checks * (1 - self.given_in_checks / self.checks)
        overall = np.clip(together.sum() / spread.sum(), 0, 1) if spread.sum() else 1
        return np.clip((together + _BORROWED_CHECKS * overall) / (spread + _BORROWED_CHECKS), 0, 1)

    @property
    def estimate(self) -> Array:
        """How many of the texts are of each class."""
        luck = self.given / self.texts - self.given_in_checks / self.checks
        return self.texts * (self.true_in_checks / self.checks + self.weights * luck)

    @property
    def interval(self) -> tuple[Array, Array]:
        """The lowest and highest number of these very texts that may be of each class, at 95%.

        With labels of yes or no, PPI++ adds up two proportions: how many of the texts that the model put in
        the class belong there, and how many of the others do. Each gets Wilson's interval, and the two are
        joined as by Zou and Donner (2008). A normal interval would be too narrow for a rare class.
        """
        sizes = np.array([self.given, self.texts - self.given], float)
        checks = np.array([self.given_in_checks, self.checks - self.given_in_checks], float)
        found = np.array([self.agreed, self.true_in_checks - self.agreed], float)
        # Where nothing was checked, anything is possible, and the model's answer is the best guess.
        rates = np.where(checks > 0, found / np.maximum(checks, 1e-9), [[1], [0]])
        low, high = np.vectorize(_rate_interval, otypes=[float, float])(found, checks)
        # The checked texts are known, so only the others are in doubt.
        scale = np.sqrt(sizes * np.maximum(sizes - checks, 0))
        centre = (sizes * rates).sum(axis=0)
        return centre - np.hypot(*(scale * (rates - low))), centre + np.hypot(*(scale * (high - rates)))

    def with_checks(self, checks: int) -> "CheckedSample":
        """As it would be after so many checks in all, if the later ones go like those so far."""
        # Half a check each way, so that a model with no mistake yet is not taken for a perfect one.
        right = (self.agreed + 0.5 * self.weights) / (self.given_in_checks + 0.5)
        others = 1 - self.given / self.texts
        missed = (self.true_in_checks - self.agreed + 0.5 * (1 - others)) / (
            self.checks - self.given_in_checks + 0.5
        )
        given = checks * self.given / self.texts
        return replace(
            self,
            checks=checks,
            given_in_checks=given,
            true_in_checks=given * right + checks * others * missed,
            agreed=given * right,
        )

    def more_checks(self, margin: float) -> int:
        """About how many more checks would bring every interval within so many texts of its estimate."""

        def suffices(sample: "CheckedSample") -> bool:
            estimate, (low, high) = sample.estimate, sample.interval
            return bool(np.maximum(high - estimate, estimate - low.clip(0)).max() <= margin)

        if suffices(self):
            return 0
        few, many = int(self.checks), self.texts
        while many - few > 1:
            middle = (few + many) // 2
            few, many = (few, middle) if suffices(self.with_checks(middle)) else (middle, many)
        return min(10 * math.ceil((many - self.checks) / 10), self.texts - int(self.checks))


def _rate_interval(events: float, trials: float) -> tuple[float, float]:
    if trials <= 0:
        return 0, 1
    low, high = wilson_interval(events, trials)
    few = len(_FEW_EVENTS) - 1
    if events <= few:
        low = min(low, float(np.interp(events, range(few + 1), _FEW_EVENTS)) / trials)
    if trials - events <= few:
        high = max(high, 1 - float(np.interp(trials - events, range(few + 1), _FEW_EVENTS)) / trials)
    return low, high
