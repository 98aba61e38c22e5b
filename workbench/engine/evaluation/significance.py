"""Testing whether the difference between two scores on the same documents could be chance."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import signed
from workbench.engine.base.phrases import counted
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import effective_count, inflation, student_95
from workbench.engine.evaluation.score import jackknife, totals_by_unit
from workbench.engine.model.metrics import ACCURACY, Metric

SIGNIFICANT = 0.05


_QUANTILES = 400


_HALVINGS = 30


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided p: the chance of so uneven a division if each change were a coin's toss."""
    changes, fewer = fixed + broken, min(fixed, broken)
    # The binomial tail, summed from its largest term by the ratios of neighbours.
    top = math.lgamma(changes + 1) - math.lgamma(fewer + 1) - math.lgamma(changes - fewer + 1)
    steps = np.arange(fewer, 0, -1)
    tail = math.exp(top - changes * math.log(2)) * (1 + np.cumprod(steps / (changes - steps + 1)).sum())
    return min(1.0, 2 * float(tail))


def fisher_exact(counts: Array, sizes: Array) -> float:
    """The two-sided p that two samples, with these `counts` out of these `sizes`, have the same share."""
    # scipy.stats has this test, but takes half a second to import and then slows every garbage collection.
    from scipy.special import gammaln

    total = int(counts.sum())
    first = np.arange(max(0, total - int(sizes[1])), min(total, int(sizes[0])) + 1)
    cells = np.array([first, sizes[0] - first, total - first, sizes[1] - total + first], np.float64)
    logs = -gammaln(cells + 1).sum(axis=0)
    chances, seen = np.exp(logs - logs.max()), logs[int(counts[0]) - first[0]]
    return float(chances[logs <= seen + 1e-7].sum() / chances.sum())


def paired_interval(fixed: int, broken: int, documents: int) -> tuple[float, float]:
    """The 95% interval of a difference in accuracy. It leaves out 0 just when `mcnemar` is significant."""
    return _lower_end(fixed, broken, documents), -_lower_end(broken, fixed, documents)


def _lower_end(fixed: int, broken: int, documents: int) -> float:
    """Fay and Lumbard's melded bound: the 2.5% quantile of T(2B - 1).

    T is the share of documents that changed and B the share of changes that are fixes. Each has the beta
    distribution of its own exact (Clopper-Pearson) bound, on the side that makes the product smaller.
    """
    from scipy.special import betainc, betaincinv

    changes, tail = fixed + broken, SIGNIFICANT / 2
    if changes == documents and not fixed:
        return -1.0
    if not fixed:
        return -float(betaincinv(changes + 1, documents - changes, 1 - tail))
    better = fixed > broken and mcnemar(fixed, broken) < SIGNIFICANT
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    if better:
        changed = betaincinv(changes, documents - changes + 1, levels)
    else:
        changed = betaincinv(changes + 1, documents - changes, levels) if changes < documents else np.ones(1)
    low, high = (0.0, 1.0) if better else (-1.0, 0.0)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        below = betainc(fixed, broken + 1, ((1 + middle / changed) / 2).clip(0, 1)).mean()
        low, high = (middle, high) if below < tail else (low, middle)
    return (low + high) / 2


def _signed_end(end: float, metric: Metric) -> str:
    """Rounding must not hide which side of 0 it is on."""
    end, usual = (100 * end, 1) if metric.is_share else (end, 2)
    return signed(end, max(usual, -math.floor(math.log10(abs(end) or 1))))


def p_in_words(p: float) -> str:
    """With as many digits as show which side of `SIGNIFICANT` it is on."""
    if p < 0.001:
        return "p < 0.001"
    digits = next((digits for digits in range(2, 9) if float(f"{p:.{digits}g}") != SIGNIFICANT), 2)
    return f"p = {p:.{digits}g}"


def _how_often(chance: float) -> str:
    if chance < 0.001:
        return "less than 1 time in 1,000"
    if chance < 0.15:
        return f"about 1 time in {1 / chance:,.0f}"
    return f"about {round(10 * chance)} times in 10" if chance < 0.95 else "almost every time"


@dataclass(frozen=True)
class Gain:
    """A gain in some metric, with its standard error. It is tested against 0 as by Student's t."""

    value: float
    error: float
    # The degrees of freedom. A gain that rests on a few units needs more standard errors to count.
    freedom: float
    units: int

    @classmethod
    def of(cls, value: float, by_unit: Array) -> "Gain":
        """`by_unit` says how far each unit moves the gain, as `jackknife` gives it."""
        error = float(np.linalg.norm(by_unit))
        if error < 1e-12:
            # Every unit changed alike, which is as likely as so many heads in a row.
            return cls(value, abs(value) / len(by_unit) ** 0.5, len(by_unit), len(by_unit))
        # Satterthwaite's degrees of freedom.
        return cls(value, error, min(effective_count(by_unit**2), len(by_unit) - 1), len(by_unit))

    @classmethod
    def between(cls, metric: Metric, ours: Array, theirs: Array) -> "Gain":
        """From two models' totals for the same units."""
        value = metric.gain(*(float(metric.formula(each.sum(axis=0))) for each in (ours, theirs)))
        found = cls.of(value, jackknife(metric, ours) - jackknife(metric, theirs))
        # Each model's score has doubts of its own.
        doubts = np.hypot(*(metric.doubts(each.sum(axis=0)) for each in (ours, theirs)))
        return replace(found, error=math.hypot(found.error, *doubts.tolist()))

    @property
    def z(self) -> float:
        return self.value / self.error if self.error else 0.0

    @property
    def p(self) -> float:
        from scipy.special import stdtr

        return float(2 * stdtr(max(self.freedom, 1), -abs(self.z)))

    @property
    def reach(self) -> float:
        """Half the width of the 95% interval. If no unit changed, it is the share of them that might have."""
        return student_95(self.freedom) * self.error or 1 - (SIGNIFICANT / 2) ** (1 / self.units)

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self.reach, self.value + self.reach


@dataclass(frozen=True, eq=False)
class Comparison:
    """A run against a reference that was scored on the same documents."""

    documents: int
    # Positions in either evaluation: right only in the run, and right only in the reference.
    fixed: Array
    broken: Array
    # The rows of one unit change together, so this many of them count as one document.
    inflation: float = 1.0
    metric: Metric = ACCURACY
    # For any other metric. McNemar's test is only for counts of right answers.
    resampled: Gain | None = None

    @property
    def _counts(self) -> tuple[int, int, int]:
        fixed, broken = (round(len(each) / self.inflation) for each in (self.fixed, self.broken))
        return fixed, broken, max(round(self.documents / self.inflation), fixed + broken, 1)

    @property
    def gain(self) -> float:
        """How much better the run is than the reference."""
        return (
            self.resampled.value if self.resampled else (len(self.fixed) - len(self.broken)) / self.documents
        )

    @property
    def error(self) -> float:
        """The standard error of the gain."""
        changed = len(self.fixed) + len(self.broken)
        return self.resampled.error if self.resampled else (changed * self.inflation) ** 0.5 / self.documents

    @cached_property
    def interval(self) -> tuple[float, float]:
        return self.resampled.interval if self.resampled else paired_interval(*self._counts)

    @property
    def written(self) -> str:
        return self.metric.written_gain(self.gain)

    @property
    def written_interval(self) -> str:
        return " to ".join(_signed_end(end, self.metric) for end in self.interval)

    @property
    def test(self) -> str:
        return f"a paired jackknife test of {self.metric.title}" if self.resampled else "McNemar's exact test"

    @property
    def p(self) -> float:
        return self.resampled.p if self.resampled else mcnemar(*self._counts[:2])

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANT

    def verdict(self, name: str, reference: str) -> str:
        """The test in plain words, for runs called such as "Run 4" and "run 1"."""
        if not (len(self.fixed) + len(self.broken) or self.gain):
            return f"{name} and {reference} are correct on exactly the same documents."
        p = self.p
        if self.significant:
            opening = f"{name} is very likely {'better' if self.gain > 0 else 'worse'} than {reference}."
        else:
            opening = f"There is no clear difference between {name[0].lower()}{name[1:]} and {reference}."
        against = ""
        if self.gain * (len(self.fixed) - len(self.broken)) < 0:
            against = f" ({self.metric.heading} does not simply count errors, so it can move the other way.)"
        return (
            f"{opening} {name} fixed {counted(len(self.fixed), 'error')} and made "
            f"{counted(len(self.broken), 'new one')}.{against} If both were equally good, luck would give "
            f"at least this gap {_how_often(p)} ({self.test}, {p_in_words(p)})."
        )


def between(ours: Evaluation, theirs: Evaluation, metric: Metric | None = None) -> Comparison:
    """Of two scorings of the same documents, by the main score of the first unless a metric is given."""
    metric, units, resampled = metric or ours.main.metric, ours.unit_numbers, None
    if metric != ACCURACY:
        both = ours.score(metric).counts, theirs.score(metric).counts
        resampled = Gain.between(metric, *totals_by_unit(both, units))
    return Comparison(
        len(ours),
        np.flatnonzero(ours.correct & ~theirs.correct),
        np.flatnonzero(~ours.correct & theirs.correct),
        inflation(1.0 * ours.correct - theirs.correct, units),
        metric,
        resampled,
    )
