"""Shares for each value of one column, or of two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.engine.applying.groups import MONTH, by_months, check_group_count, column_named, groups_in
from workbench.engine.applying.label_counts import Group, LabelCounts
from workbench.engine.applying.shares import Shares
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import Progress
from workbench.engine.runs.batch import FileBatch, ModelVersion

MOST_COLUMNS = 2
# It stands between the two values of a group, where that must have one name.
BETWEEN = " / "


@dataclass(frozen=True, eq=False)
class ShareBreakdown:
    # The columns, and the title of each: a column of dates is called "month".
    columns: tuple[str, ...]
    titles: tuple[str, ...]
    whole: Shares
    groups: dict[Group, Shares]
    # Whether the values of the first column follow each other in time.
    in_time: bool = False
    date_note: str = ""

    @property
    def notes(self) -> list[str]:
        notes = [self.whole.note, self.date_note]
        if small := [group for group, each in self.groups.items() if each.note not in ("", self.whole.note)]:
            notes.append(f"{self.groups[small[0]].note[:-1]}: {quoted(map(BETWEEN.join, small), most=4)}.")
        return list(filter(None, notes))


class BreakdownCount:
    """Gathers one part of a file after another."""

    def __init__(self, by: str | Sequence[str]) -> None:
        self._by = tuple(dict.fromkeys(filter(None, [by] if isinstance(by, str) else by)))
        if len(self._by) > MOST_COLUMNS:
            raise WorkbenchError(cure="{shares_by} takes one column or two.")
        self._counts: LabelCounts | None = None

    def add(self, batch: FileBatch, progress: Progress) -> "BreakdownCount":
        self._counts = self._counts or LabelCounts(batch.model)
        self._by = tuple(dict.fromkeys(column_named(batch.corpus, name) for name in self._by))
        groups = groups_in(batch.corpus, self._by)
        check_group_count(self._counts.groups | set(groups), self._by)
        self._counts.add(batch, groups, progress)
        return self

    def to_saved(self) -> dict[str, Any]:
        assert self._counts is not None
        return {"by": self._by, "kinds": self._counts.to_saved()}

    def add_file(self, saved: Mapping[str, Any], model: ModelVersion) -> Shares:
        """Add what `to_saved` gave for one of many files, and give that file's own shares."""
        if self._counts is None:
            self._counts, self._by = LabelCounts(model), tuple(saved["by"])
        own = self._counts.add_file(saved["kinds"])
        check_group_count(self._counts.groups if self._by else (), self._by)
        return own

    def breakdown(self) -> ShareBreakdown:
        assert self._counts is not None
        names, monthly, note = by_months(self._counts.groups)
        monthly = monthly or [False] * len(self._by)
        titles = tuple(MONTH if dated else name for name, dated in zip(self._by, monthly, strict=True))
        whole, groups = self._counts.by_group(names if self._by else {})
        return ShareBreakdown(self._by, titles, whole, groups, any(monthly[:1]), note)


def breakdown_of(batch: FileBatch, by: str | Sequence[str], progress: Progress) -> ShareBreakdown:
    return BreakdownCount(by).add(batch, progress).breakdown()
