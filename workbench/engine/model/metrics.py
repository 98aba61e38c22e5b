"""The ways of scoring answers. Each is a formula over totals, to which every document adds its counts.

Accuracy, for example, is the total of right answers over the total of documents. The label scheme does the
counting. Because every metric has this form, one piece of code gives them all an interval and a test.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import fixed, in_points, signed


def _ratio(totals: Array) -> Array:
    return totals[..., 0] / np.maximum(totals[..., 1], 1e-12)


def _mean_f1(totals: Array) -> Array:
    """The totals are twice each class's right answers, and then each class's true and given labels."""
    right, either = np.split(totals, 2, axis=-1)
    return (right / np.maximum(either, 1e-12)).sum(axis=-1) / np.maximum((either > 0).sum(axis=-1), 1)


def _rare_class_doubts(totals: Array) -> Array:
    """The F1 of a class with few documents or none is biased, and resampling them cannot show by how much."""
    documents = np.split(totals, 2)[1] / 2
    return 0.65 / (1 + documents) ** 1.5 / len(documents)


def _quadratic_kappa(totals: Array) -> Array:
    """The totals are of 1, the true step t, the given step g, t² + g², and (t − g)²."""
    documents, true, given, squares, observed = np.moveaxis(totals, -1, 0)
    by_chance = squares - 2 * true * given / np.maximum(documents, 1)
    return np.where(by_chance > 1e-9, 1 - observed / np.maximum(by_chance, 1e-9), 0)


@dataclass(frozen=True)
class Metric:
    # In JSON. As an option's value, it has hyphens.
    key: str
    # A label scheme may give a metric another title.
    title: str = field(compare=False)
    # From totals along the last axis to the metric's value.
    formula: Callable[[Array], Array] = _ratio
    # A share is written in per cent, and its differences in points.
    is_share: bool = True
    limits: tuple[float, float] = (0, 1)
    # -1 where a lower value is better.
    direction: int = 1
    # From the totals, how far each part of the value may be off, beyond what resampling shows.
    doubts: Callable[[Array], Array] = lambda _: np.zeros(1)

    @property
    def name(self) -> str:
        return self.key.replace("_", "-")

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    @property
    def unit(self) -> str:
        return "%" if self.is_share else ""

    def number(self, value: float) -> str:
        """Such as "81.2", for a place that names the unit."""
        return in_points(value) if self.is_share else fixed(value, 2)

    def written(self, value: float) -> str:
        return self.number(value) + self.unit

    def written_interval(self, ends: tuple[float, float]) -> str:
        return " to ".join(map(self.number, ends))

    def written_range(self, ends: tuple[float, float]) -> str:
        """Such as "75.0% to 86.2%", for a sentence."""
        return " to ".join(map(self.written, ends))

    def written_gain(self, gain: float) -> str:
        return signed(100 * gain, 1) if self.is_share else signed(gain, 2)

    def gain(self, value: float, reference: float) -> float:
        """How much better one value is than another. A positive gain is always good."""
        return self.direction * (value - reference)


ACCURACY = Metric("accuracy", "accuracy")
MACRO_F1 = Metric("macro_f1", "macro-F1", _mean_f1, doubts=_rare_class_doubts)
MICRO_F1 = Metric("micro_f1", "micro-F1")
PRECISION_AT_1 = Metric("precision_at_1", "top label right")
ENTITY_F1 = Metric("entity_f1", "entity F1")
WEIGHTED_KAPPA = Metric("weighted_kappa", "weighted kappa", _quadratic_kappa, is_share=False, limits=(-1, 1))
MEAN_ERROR = Metric("mean_error", "mean error in steps", is_share=False, limits=(0, np.inf), direction=-1)
# Curves can draw this one. It needs probabilities, so it is never the main score.
LOG_LOSS = Metric("log_loss", "log loss", is_share=False, limits=(0, np.inf), direction=-1)
METRICS = {
    each.name: each
    for each in (ACCURACY, MACRO_F1, MICRO_F1, PRECISION_AT_1, ENTITY_F1, WEIGHTED_KAPPA, MEAN_ERROR)
}
