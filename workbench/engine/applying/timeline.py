"""A batch among the others: the shares over time, and what changed."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from workbench.engine.applying.breakdown import ShareBreakdown
from workbench.engine.applying.changes import Period, PeriodComparison, compare_periods
from workbench.engine.applying.groups import (
    MONTH,
    check_group_count,
    columns_to_group_by,
    date_column,
    date_in_words,
    days,
    groups_in,
)
from workbench.engine.applying.label_counts import Group, LabelCounts
from workbench.engine.applying.shares import Shares
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import unique
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.runs.batch import FileBatch

# A batch that covers more days than this is shown month by month.
_LONGEST_PERIOD = 45
_NEARLY_ALL = 0.9
# In place of a column's name, it asks for the shares of every period. No column can have this name.
OVER_TIME = "\0over time"


@dataclass(frozen=True, eq=False)
class DatedBatch:
    whole: Period
    # Its months if it covers several, and otherwise just the whole.
    periods: list[Period]
    # By row, as in 2026-07-04 or blank, and the first and last of those. Both are empty if it has no dates.
    days: Sequence[str]
    span: tuple[str, ...]

    @classmethod
    def of(cls, batch: FileBatch, progress: Progress) -> "DatedBatch":
        by_row = _days_of(batch)
        dated = sorted(filter(None, (by_row[row] for row in batch.counted.tolist()))) if by_row else []
        span = (dated[0], dated[-1]) if dated else ()
        counts = LabelCounts(batch.model).add(batch, [(day[:7],) for day in by_row], progress)
        shares, months = counts.by_group({group: group for group in counts.groups} if dated else {})
        name = batch.name
        for month, texts in Counter(day[:7] for day in dated).most_common(1):
            name = date_in_words(month) if texts >= _NEARLY_ALL * len(dated) else name
        whole = Period(name, shares, batch)
        parts = [
            Period(date_in_words(month), each, batch, month)
            for (month,), each in months.items()
            if month and each.texts >= HANDFUL
        ]
        first, last = (datetime.date.fromisoformat(day) for day in span or ("2000-01-01",) * 2)
        is_long = len(parts) > 1 and (last - first).days > _LONGEST_PERIOD
        return cls(whole, parts if is_long else [whole], by_row, span)

    @property
    def batch(self) -> FileBatch:
        return self.whole.batch

    def by_file_name(self) -> "DatedBatch":
        """As one period, for when a month would not tell it from another batch."""
        whole = replace(self.whole, name=self.batch.name)
        return replace(self, whole=whole, periods=[whole])

    @cached_property
    def months(self) -> list[str]:
        """The month of each period, as in 2026-07. A single period has that of most of its texts."""
        if len(self.periods) > 1:
            return [each.month for each in self.periods]
        return [month for month, _ in Counter(day[:7] for day in self.days if day).most_common(1)]

    def overlaps(self, later: "DatedBatch") -> bool:
        """Whether showing the two month by month would go back in time, or name a month twice."""
        long = sum(len(each.periods) > 1 for each in (self, later))
        if not (long and self.months and later.months):
            return False
        last, first = self.months[-1], later.months[0]
        return last > first or (last == first and long == 2)


def _days_of(batch: FileBatch) -> list[str]:
    if not (name := date_column(batch.corpus)):
        return []
    cells = [value for (value,) in groups_in(batch.corpus, [name])]
    day_of = {value: day for value, day in days(set(cells))[0].items() if _is_a_day(day)}
    return [day_of.get(value, "") for value in cells]


def _is_a_day(day: str) -> bool:
    try:
        datetime.date.fromisoformat(day)
    except ValueError:
        return False
    return True


@dataclass(frozen=True, eq=False)
class Timeline:
    # In the order of their dates, or else as they came. It ends with the batch in view.
    batches: list[DatedBatch]

    @classmethod
    def of(cls, batches: Sequence[FileBatch], batch: FileBatch, progress: Progress) -> "Timeline":
        """`batch` is one of `batches`. Those that come after it are left out."""
        dated = [DatedBatch.of(each, progress) for each in batches if len(each.counted) or each is batch]
        if all(each.span or each.batch.is_history for each in dated):
            dated.sort(key=lambda each: each.span[-1:])
        dated = dated[: 1 + [each.batch for each in dated].index(batch)]
        if any(earlier.overlaps(later) for earlier, later in combinations(dated, 2)):
            return cls([each.by_file_name() for each in dated])
        uses = Counter(period.name for each in dated for period in each.periods)
        shared = [each for each in dated if len(each.periods) == 1 and uses[each.whole.name] > 1]
        return cls([each.by_file_name() if each in shared else each for each in dated])

    @property
    def current(self) -> DatedBatch:
        return self.batches[-1]

    @property
    def periods(self) -> list[Period]:
        return [period for each in self.batches for period in each.periods]

    @cached_property
    def latest(self) -> PeriodComparison | None:
        """This batch against the last. A batch that stands alone has its last two months compared."""
        if len(self.batches) == 1:
            return compare_periods(*self.periods[-2:]) if len(self.periods) > 1 else None
        last, is_long = self.batches[-2], len(self.current.periods) > 1
        return compare_periods(last.whole if is_long else last.periods[-1], self.current.whole)

    @cached_property
    def overall(self) -> PeriodComparison | None:
        """The last period against the first, if that is another comparison than `latest`."""
        # A corpus with no dates may be no period at all, such as one made to have even classes.
        periods = [
            each for one in self.batches for each in one.periods if one.span or not one.batch.is_history
        ]
        latest = self.latest
        if len(periods) < 2 or (latest and (latest.before, latest.now) == (periods[0], periods[-1])):
            return None
        return compare_periods(periods[0], periods[-1])

    @property
    def unit(self) -> str:
        """What one step of the trend is called."""
        return MONTH if all(each.name != each.batch.name for each in self.periods) else "batch"

    @cached_property
    def names(self) -> dict[Period, str]:
        """A different name for each period, though two files may have one name."""
        uses = Counter(each.name for each in self.periods)
        names = (
            f"{period.name} (batch {number})" if uses[period.name] > 1 else period.name
            for number, each in enumerate(self.batches, 1)
            for period in each.periods
        )
        return dict(zip(self.periods, unique(names), strict=True))

    @cached_property
    def trend(self) -> ShareBreakdown:
        groups: dict[Group, Shares] = {(self.names[each],): each.shares for each in self.periods}
        return ShareBreakdown((OVER_TIME,), (self.unit,), self.current.whole.shares, groups, True)

    def breakdown(self, column: str, progress: Progress) -> ShareBreakdown:
        """The shares of each value of a column in each period. A batch that lacks the column is left out."""
        groups: dict[Group, Shares] = {}
        for each in self.batches:
            if column not in columns_to_group_by(each.batch.corpus):
                continue
            values = groups_in(each.batch.corpus, [column])
            check_group_count(set(values), [column])
            names = {period.month: self.names[period] for period in each.periods}
            months = [day[:7] for day in each.days] if len(each.periods) > 1 else [""] * len(values)
            keys = [(month, *own) for month, own in zip(months, values, strict=True)]
            counts = LabelCounts(each.batch.model).add(each.batch, keys, progress)
            found = counts.by_group({key: key for key in counts.groups})[1]
            groups |= {
                (names[month], own): shares for (month, own), shares in found.items() if month in names
            }
        return ShareBreakdown(
            (OVER_TIME, column), (self.unit, column), self.current.whole.shares, groups, True
        )
