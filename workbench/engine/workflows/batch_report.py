"""Gathering the report on a batch."""

from collections.abc import Sequence

from workbench.engine.applying.groups import column_named, columns_to_group_by, date_column
from workbench.engine.applying.margin import USUAL_MARGIN
from workbench.engine.applying.report.content import BatchReport
from workbench.engine.applying.timeline import OVER_TIME, Timeline
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.columns import is_bookkeeping, written_labels
from workbench.engine.workflows.batches import Applied, shares_by

_MOST_VALUES, _MOST_OFFERED = 30, 5


def usual_title(timeline: Timeline) -> str:
    name, periods = timeline.current.whole.name, timeline.current.periods
    if len(periods) > 1:
        return f"What changed from {periods[0].name} to {periods[-1].name}"
    return f"What changed in {name}" if timeline.latest else f"What the texts of {name} are about"


def breakdown_columns(timeline: Timeline) -> list[str]:
    """The first few columns that have few enough values for a table, such as a channel or a region."""
    corpus = timeline.current.batch.corpus
    ours = {date_column(corpus), *written_labels(list(corpus.columns))}
    return [
        name
        for name, cells in columns_to_group_by(corpus).items()
        if name not in ours
        and corpus.roles.get(name) != "label"
        and not is_bookkeeping(name, corpus.columns)
        and 1 < len(set(cells[:10_000])) <= _MOST_VALUES
    ][:_MOST_OFFERED]


def batch_report(
    applied: Applied,
    progress: Progress,
    title: str = "",
    breakdowns: Sequence[Sequence[str]] = (),
    margin: float = USUAL_MARGIN,
) -> BatchReport:
    """Each of `breakdowns` is one column or two."""
    progress.update("Preparing the report")
    timeline, findings = applied.timeline, applied.findings
    wanted = dict.fromkeys(_over_time(timeline, by) for by in breakdowns)
    tables = [shares_by(timeline, by, progress) for by in wanted if by not in ((), (OVER_TIME,))]
    notes = [findings.breakdown.date_note, findings.unfamiliar_note]
    report = BatchReport(
        " ".join(title.split()) or usual_title(timeline),
        timeline,
        tables,
        margin,
        list(filter(None, notes)),
    )
    # Cached here, so that the window does not have to choose the typical texts.
    _ = report.parts
    return report


def _over_time(timeline: Timeline, by: Sequence[str]) -> tuple[str, ...]:
    """In a report, a table by month covers every period that there is."""
    corpus = timeline.current.batch.corpus
    columns = [name if name == OVER_TIME else column_named(corpus, name) for name in by if name]
    others = [name for name in columns if name not in (OVER_TIME, date_column(corpus))]
    return (
        (OVER_TIME, *others) if len(others) < len(columns) and len(timeline.periods) > 1 else tuple(columns)
    )
