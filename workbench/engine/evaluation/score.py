"""One metric on some answers: its value, its 95% interval and its baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, scipy_sparse
from workbench.engine.evaluation import intervals
from workbench.engine.model.metrics import ACCURACY, Metric

# Beyond this many units by counts, units are merged, which keeps their variance and saves memory.
_MOST_CELLS, _FEWEST_MERGED = 200_000, 200


def totals_by_unit(tables: Sequence[Array | Matrix], units: Array | None) -> list[Array]:
    """From tables of the same rows by counts, to tables of the same units by counts."""
    rows, width = tables[0].shape[0], max(table.shape[1] for table in tables)
    number = np.arange(rows) if units is None else np.unique(units, return_inverse=True)[1]
    number = number % max(_MOST_CELLS // width, _FEWEST_MERGED)
    members = scipy_sparse().csr_matrix((np.ones(rows), (number, np.arange(rows))))
    return [
        members @ table if isinstance(table, np.ndarray) else (members @ table).toarray() for table in tables
    ]


def jackknife(metric: Metric, by_unit: Array) -> Array:
    """How far each unit moves the value, found by leaving it out. The squares add up to the variance."""
    without = metric.formula(by_unit.sum(axis=0) - by_unit)
    return (without.mean() - without) * (1 - 1 / len(by_unit)) ** 0.5


@dataclass(frozen=True, eq=False)
class Score:
    metric: Metric
    # What each row adds to the totals of the metric's formula, and the number of each row's unit.
    counts: Array | Matrix
    units: Array | None
    # Gives the same for the best answer that ignores the text.
    guess: Callable[[], Array | Matrix]

    def _value_of(self, counts: Array | Matrix) -> float:
        return float(self.metric.formula(np.asarray(counts.sum(axis=0), float).ravel()))

    @cached_property
    def value(self) -> float:
        return self._value_of(self.counts)

    @cached_property
    def baseline(self) -> float:
        return self._value_of(self.guess())

    @property
    def gain_over_baseline(self) -> float:
        return self.metric.gain(self.value, self.baseline)

    @property
    def by_unit(self) -> Array:
        return totals_by_unit([self.counts], self.units)[0]

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval: Wilson's, on as many documents as would vary as much as the units do."""
        if self.metric == ACCURACY:
            right, documents = self.counts.T
            if self.units is None:
                return intervals.wilson_interval(float(right.sum()), float(documents.sum()))
            return intervals.share_interval(right, self.units)
        by_unit, (least, most) = self.by_unit, self.metric.limits
        sizes = np.abs(by_unit).sum(axis=1)
        telling = max(int(np.count_nonzero(sizes)), 1)
        reach = np.linalg.norm(jackknife(self.metric, by_unit))
        reach *= intervals.student_95(intervals.effective_count(sizes) - 1)
        error = np.hypot(reach, self.metric.doubts(by_unit.sum(axis=0)).sum()) / intervals.Z_95
        # A metric with no upper limit is given one so far off that it does not matter.
        span = min(most - least, max(2, 10 * self.value))
        share = min((self.value - least) / span, 1)
        size = share * (1 - share) * (span / error) ** 2 if error > 1e-9 and 0 < share < 1 else telling
        low, high = intervals.wilson_interval(share * size, size)
        return least + span * low, least + span * high

    @property
    def written(self) -> str:
        return self.metric.written(self.value)

    @property
    def written_interval(self) -> str:
        return self.metric.written_interval(self.interval)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.metric.key,
            "value": self.value,
            "interval": self.interval,
            "baseline": self.baseline,
        }
