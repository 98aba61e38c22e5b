"""A report's tables as one workbook, with numbers that a spreadsheet can work with."""

import textwrap
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from workbench.engine.applying.breakdown import ShareBreakdown
from workbench.engine.applying.changes import PeriodComparison
from workbench.engine.applying.report.content import BatchReport, typical_texts
from workbench.engine.applying.report.sentences import method_paragraph, quotation
from workbench.engine.applying.shares import Shares
from workbench.engine.base.number_format import in_points
from workbench.engine.writing.tables import WorkbookSheet

_SHARES = (
    "class",
    "texts",
    "share (%)",
    "lowest (%)",
    "highest (%)",
    "as the model counted (%)",
    "random checks",
)
_WIDTHS = (30, 9, 11, 11, 11, 24, 15)


def report_sheets(report: BatchReport) -> Iterator[WorkbookSheet]:
    timeline, batch = report.timeline, report.batch
    lines = [report.coverage, *report.in_short, *report.trust, method_paragraph(timeline)]
    # Not every spreadsheet makes a row taller for wrapped text, so each line has a row of its own.
    summary = [[part] for line in lines for part in ("", *textwrap.wrap(line, 120))]
    yield WorkbookSheet("Summary", [report.title], summary, [135])
    yield WorkbookSheet("Shares", _SHARES, list(_share_rows(report.shares)), _WIDTHS)
    if comparisons := list(filter(None, (timeline.latest, timeline.overall))):
        header = ("from", "to", "class", "share before (%)", "share now (%)", "change")
        rows = [row for each in comparisons for row in _change_rows(each)]
        yield WorkbookSheet("Changes", header, rows, (18, 18, 30, 17, 15, 18))
    if len(report.trend.groups) > 1:
        yield _grouped("Trend", report.trend)
    for number, each in enumerate(report.breakdowns, 1):
        # Excel allows few characters in a sheet's name, so the columns are named in the sheet itself.
        yield _grouped(f"Breakdown {number}", each)
    if batch.topics:
        texts = [
            [", ".join(topic.words), batch.corpus.ids[row], quotation(batch, row)[1:-1]]
            for topic in batch.topics
            for row in topic.rows.tolist()
        ]
        yield WorkbookSheet("New topics", ("topic", "id", "text"), texts, (45, 12, 100))
    typical, shares = typical_texts(batch), report.shares
    classes = [
        [name, batch.model.codebook[name].description, *typical.get(name, ())]
        for name in (shares.classes[at] for at in shares.order)
    ]
    yield WorkbookSheet("Classes", ("class", "description", "typical texts"), classes, (30, 50, 60, 60, 60))


def _percent(share: float) -> Decimal:
    return Decimal(in_points(share))


def _share_rows(shares: Shares) -> Iterator[list[Any]]:
    """A share that is not corrected is left blank, so that nobody takes the model's count for it."""
    counts = shares.counts.tolist()
    for at in shares.order:
        known = [
            _percent(each[at]) if shares.known[at] else None
            for each in (shares.estimate, shares.low, shares.high)
        ]
        yield [shares.classes[at], counts[at], *known, _percent(shares.counted[at]), shares.checks]


def _change_rows(comparison: PeriodComparison) -> Iterator[list[Any]]:
    before, now = comparison.before, comparison.now
    for each in comparison.changes.values():
        earlier = _percent(each.before) if each.name in before.shares.classes else None
        yield [before.name, now.name, each.name, earlier, _percent(each.now), each.written]


def _grouped(name: str, breakdown: ShareBreakdown) -> WorkbookSheet:
    rows = [[*group, *row] for group, shares in breakdown.groups.items() for row in _share_rows(shares)]
    return WorkbookSheet(name, (*breakdown.titles, *_SHARES), rows, (*[18] * len(breakdown.titles), *_WIDTHS))
