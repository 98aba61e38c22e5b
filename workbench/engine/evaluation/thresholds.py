"""One class against the rest at every threshold: ROC, precision and recall, and choosing a threshold."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.evaluation.evaluation import Evaluation, class_margin


@dataclass(frozen=True, eq=False)
class Sweep:
    """Each distinct way of cutting the scores, from the cut that flags nothing to the one that flags all."""

    # A document is flagged when its score is above the threshold. Each is finite, between two scores.
    thresholds: Array
    hits: Array
    false_alarms: Array

    @classmethod
    def of(cls, scores: Array, positive: Array, anyway: Array | None = None) -> "Sweep":
        """`anyway` is a mask of the documents that every cut flags."""
        anyway = np.zeros(len(scores), bool) if anyway is None else anyway
        scores = scores.astype(np.float64)
        # An infinite score is put just beyond the finite ones.
        reach = np.abs(scores[np.isfinite(scores)]).max(initial=0.0) + 1
        distinct, rank = np.unique(-scores.clip(-reach, reach), return_inverse=True)
        edges = -np.concatenate([[distinct[0] - 1], distinct, [distinct[-1] + 1]])
        first_cut = np.where(anyway, 0, rank + 1)
        hits, false_alarms = (
            np.bincount(first_cut[mask], minlength=len(distinct) + 1).cumsum()
            for mask in (positive, ~positive)
        )
        return cls((edges[:-1] + edges[1:]) / 2, hits, false_alarms)

    @classmethod
    def as_decided(cls, evaluation: Evaluation, class_id: int) -> "Sweep":
        """Two cuts: the one that the model's own answers make, and the one that flags all."""
        counts = evaluation.by_class
        own, missed, extra = (int(each[class_id]) for each in (counts.support, counts.missed, counts.extra))
        return cls(np.zeros(2), np.array([own - missed, own]), np.array([extra, len(evaluation) - own]))

    @property
    def positives(self) -> int:
        return int(self.hits[-1])

    @property
    def negatives(self) -> int:
        return int(self.false_alarms[-1])

    @property
    def recall(self) -> Array:
        return self.hits / max(self.positives, 1)

    @property
    def false_alarm_rate(self) -> Array:
        return self.false_alarms / max(self.negatives, 1)

    @property
    def precision(self) -> Array:
        """1 where nothing is flagged."""
        flagged = self.hits + self.false_alarms
        return np.where(flagged > 0, self.hits / np.maximum(flagged, 1), 1.0)

    @property
    def area_under_roc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

    def losing_at_most(self, share: float, of_positives: bool = False) -> int:
        """The cut that loses at most this share of one class, and as few as it can of the other.

        If no cut loses so few, it is the one that comes nearest.
        """
        misses = self.positives - self.hits
        limited, other = (misses, self.false_alarms) if of_positives else (self.false_alarms, misses)
        most = max(share * (self.positives if of_positives else self.negatives), limited.min())
        allowed = np.flatnonzero(limited <= most + 1e-9)
        return int(allowed[np.lexsort((limited[allowed], other[allowed]))[0]])


def class_sweep(evaluation: Evaluation, class_id: int) -> Sweep:
    """A class is ranked by half its margin over the best other: of two classes, that is its own score."""
    return Sweep.of(
        class_margin(evaluation.scores, np.full(len(evaluation), class_id)) / 2, evaluation.truth == class_id
    )


def class_sweeps(evaluation: Evaluation, class_ids: Array) -> dict[int, Sweep]:
    """Curves for those of the classes that have held-out documents both in and outside them."""
    support = evaluation.by_class.support
    return {
        class_id: class_sweep(evaluation, class_id)
        for class_id in class_ids.tolist()
        if 0 < support[class_id] < len(evaluation)
    }


def short_threshold(sweep: Sweep, cut: int, scores: Array) -> float:
    """A cut's threshold with no more decimals than it needs to fall between the same two scores."""
    exact = float(sweep.thresholds[cut])
    room = np.abs(scores.astype(np.float64) - exact).min() / 2
    return next(
        (short for digits in range(2, 12) if abs((short := round(exact, digits)) - exact) < room), exact
    )
