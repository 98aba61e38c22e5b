"""Which shares changed from one period to another by more than chance would explain."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.applying.shares import Shares
from workbench.engine.base.number_format import percent
from workbench.engine.evaluation.intervals import Z_95
from workbench.engine.runs.batch import FileBatch

# The chance of marking any class at all when nothing has changed, and the part of it that goes to LIKELY.
_FALSE_ALARMS, _FALSE_HINTS = 0.05, 0.01
# A change is clear; or the model's count shows one that the checks cannot confirm; or there is none to be
# seen; or the two shares cannot be compared.
CLEAR, LIKELY, UNCLEAR, UNKNOWN = "clear", "likely", "unclear", "unknown"


@dataclass(frozen=True, eq=False)
class Period:
    """A batch, or one month of a batch that covers several."""

    name: str
    shares: Shares
    batch: FileBatch
    # As in 2026-07, if it is one month of its batch.
    month: str = ""


@dataclass(frozen=True)
class ShareChange:
    name: str
    before: float
    now: float
    verdict: str

    @property
    def size(self) -> str:
        """Such as "up 6 points". It is the difference of the two shares as they are written."""
        places = self._places
        points = abs(round(100 * self.now, places) - round(100 * self.before, places))
        way = "up" if self.now > self.before else "down"
        return f"{way} {points:.{places}f} point{'' if points == 1 and not places else 's'}"

    @property
    def _places(self) -> int:
        return 0 if abs(self.now - self.before) >= 0.02 else 1

    @property
    def written(self) -> str:
        if self.verdict == LIKELY:
            return f"perhaps {self.size.split()[0]}"
        return {CLEAR: self.size, UNCLEAR: "no clear change", UNKNOWN: "not known"}[self.verdict]

    @property
    def movement(self) -> str:
        """Such as "rose from 8% to 31%"."""
        before, now = (percent(share, self._places) for share in (self.before, self.now))
        return f"{'rose' if self.now > self.before else 'fell'} from {before} to {now}"


@dataclass(frozen=True, eq=False)
class PeriodComparison:
    before: Period
    now: Period
    # For each class of the later period.
    changes: dict[str, ShareChange]
    note: str = ""

    def having(self, verdict: str) -> list[ShareChange]:
        """The largest first."""
        found = (each for each in self.changes.values() if each.verdict == verdict)
        return sorted(found, key=lambda each: -abs(each.now - each.before))

    def to_json(self) -> dict[str, Any]:
        classes = {
            name: {"before": each.before, "now": each.now, "verdict": each.verdict}
            for name, each in self.changes.items()
        }
        return {"before": self.before.name, "now": self.now.name, "classes": classes}


def compare_periods(before: Period, now: Period) -> PeriodComparison:
    """Chance has two parts: which texts happen to come in, and what is not known of their labels."""
    first, second, changes = before.shares, now.shares, {}
    other_classes = not set(before.batch.model.classes) <= set(now.batch.model.classes)
    comparable = first.texts and second.texts and not other_classes
    for at, name in enumerate(second.classes):
        was = first.classes.index(name) if name in first.classes else None
        verdict = _verdict(before, was, now, at) if was is not None and comparable else UNKNOWN
        earlier = 0.0 if was is None else float(first.estimate[was])
        changes[name] = ShareChange(name, earlier, float(second.estimate[at]), verdict)
    return PeriodComparison(before, now, changes, _why_unknown(before, now, changes, other_classes))


def _verdict(before: Period, was: int, now: Period, at: int) -> str:
    """`was` and `at` are one class's places in the two periods' shares."""
    first, second = before.shares, now.shares
    moved, alarm = second.estimate[at] - first.estimate[was], before.batch.topics or now.batch.topics
    # A model makes fewer mistakes on the texts that it learnt from.
    learnt = before.batch.is_history and before.batch is not now.batch and 2 * first.by_people > first.texts
    one_model = before.batch.model.run == now.batch.model.run and not learnt
    unread = not any(each.sample or 2 * each.by_people > each.texts for each in (first, second))
    if one_model and unread and not alarm:
        return CLEAR if _count_moved(before, was, now, at, _FALSE_ALARMS) else UNCLEAR
    if has_intervals := first.known[was] and second.known[at]:
        ends = (first.high[was], second.low[at]) if moved > 0 else (first.low[was], second.high[at])
        doubt = np.hypot(ends[0] - first.estimate[was], ends[1] - second.estimate[at]) / Z_95
        luck = _sampling_error(first.estimate[was], first.texts, second.estimate[at], second.texts)
        if abs(moved) > _reach(now, _FALSE_ALARMS - _FALSE_HINTS) * np.hypot(doubt, luck) + _step(
            first, second
        ):
            return CLEAR
    if one_model and _count_moved(before, was, now, at, _FALSE_HINTS):
        return LIKELY
    return UNCLEAR if has_intervals or (one_model and not alarm) else UNKNOWN


def _count_moved(before: Period, was: int, now: Period, at: int, false_alarms: float) -> bool:
    """One model makes the same mistakes in both periods, so they cancel out of a comparison of its counts."""
    first, second = before.shares, now.shares
    moved, corrected = second.counted[at] - first.counted[was], second.estimate[at] - first.estimate[was]
    error = _sampling_error(first.counted[was], first.texts, second.counted[at], second.texts)
    chance = _reach(now, false_alarms) * error
    # The search misses some of a new topic's texts, and the model counts those in its own classes.
    missed = max(len(each.without_class) / len(each.counted) for each in (before.batch, now.batch)) / 2
    # A count also moves when another class, which the model takes for this one, has moved. The share does
    # not.
    return bool(abs(moved) > chance + _step(first, second) + missed and corrected * np.sign(moved) > chance)


def _reach(period: Period, false_alarms: float) -> float:
    """How many standard errors a change must exceed, with Bonferroni's correction for the classes."""
    from scipy.special import ndtri

    classes = len(period.shares.classes)
    # With two classes and one label a text, the two changes are one and the same.
    tests = 1 if classes == 2 and not period.batch.model.multi_label else classes
    return float(-ndtri(false_alarms / 2 / tests))


def _sampling_error(before: float, earlier: int, now: float, later: int) -> float:
    """The standard error of a difference between two shares, were the texts of both drawn from one source."""
    pooled = (before * earlier + now * later) / max(earlier + later, 1)
    return float(np.sqrt(pooled * (1 - pooled) * (1 / max(earlier, 1) + 1 / max(later, 1))))


def _step(first: Shares, second: Shares) -> float:
    """Yates's allowance for counts being whole numbers, which matters for a rare class."""
    return (1 / max(first.texts, 1) + 1 / max(second.texts, 1)) / 2


def _why_unknown(before: Period, now: Period, changes: dict[str, ShareChange], other_classes: bool) -> str:
    if other_classes:
        return (
            f"{before.name} was labelled with other classes. To compare the two batches, label that one "
            "again."
        )
    if any(each.verdict in (CLEAR, UNCLEAR) for each in changes.values()):
        return ""
    unchecked = " and ".join(each.name for each in (before, now) if not each.shares.corrected)
    return unchecked and f"To tell what changed, check some texts of {unchecked} at random."
