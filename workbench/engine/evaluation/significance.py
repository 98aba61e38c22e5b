"""Testing whether the difference between two scores on the same documents could be chance."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.number_format import signed
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import inflation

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


def _signed_end(end: float) -> str:
    """Rounding must not hide which side of 0 it is on."""
    decimals = max(1, -math.floor(math.log10(abs(100 * end))))
    return signed(100 * end, decimals)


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


@dataclass(frozen=True, eq=False)
class Comparison:
    """A run against a reference that was scored on the same documents."""

    documents: int
    # Positions in either evaluation: right only in the run, and right only in the reference.
    fixed: Array
    broken: Array
    macro_f1_difference: float
    # The tokens of a sentence change together, so this many of them count as one document.
    inflation: float = 1.0

    @property
    def _counts(self) -> tuple[int, int, int]:
        fixed, broken = (round(len(each) / self.inflation) for each in (self.fixed, self.broken))
        return fixed, broken, max(round(self.documents / self.inflation), fixed + broken, 1)

    @property
    def difference(self) -> float:
        return (len(self.fixed) - len(self.broken)) / self.documents

    @property
    def interval(self) -> tuple[float, float]:
        return paired_interval(*self._counts)

    @property
    def interval_in_points(self) -> str:
        return " to ".join(map(_signed_end, self.interval))

    @property
    def p(self) -> float:
        return mcnemar(*self._counts[:2])

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANT

    def in_words(self) -> str:
        return f"It fixes {len(self.fixed):,} and breaks {len(self.broken):,} of {self.documents:,}."

    def verdict(self, name: str, reference: str) -> str:
        """McNemar's test in plain words, for runs called such as "Run 4" and "run 1"."""
        if not len(self.fixed) + len(self.broken):
            return f"{name} and {reference} are right and wrong on exactly the same documents."
        p = self.p
        if self.significant:
            opening = (
                f"{name} is very likely {'better' if self.difference > 0 else 'worse'} than {reference}."
            )
        else:
            opening = f"These documents cannot tell {name[0].lower()}{name[1:]} from {reference}."
        return (
            f"{opening} It fixed {len(self.fixed):,} and broke {len(self.broken):,}; if both were equally "
            f"good, luck would give so wide a gap {_how_often(p)} (McNemar's exact test, {p_in_words(p)})."
        )


def between(ours: Evaluation, theirs: Evaluation) -> Comparison:
    """Of two scorings of the same documents."""
    return Comparison(
        len(ours),
        np.flatnonzero(ours.correct & ~theirs.correct),
        np.flatnonzero(~ours.correct & theirs.correct),
        ours.macro_f1 - theirs.macro_f1,
        inflation(1.0 * ours.correct - theirs.correct, ours.sentences),
    )
