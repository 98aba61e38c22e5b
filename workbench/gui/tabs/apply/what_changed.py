"""A batch against the earlier ones: new topics, the trend, and which shares changed."""

from workbench.engine.applying.changes import CLEAR, LIKELY, UNKNOWN, PeriodComparison
from workbench.engine.applying.report.content import MOST_LINES
from workbench.engine.applying.report.sentences import rough, rough_range
from workbench.engine.applying.shares import Shares
from workbench.engine.applying.timeline import Timeline
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.tabs.apply.checking import CheckBar
from workbench.gui.tabs.apply.report_dialog import ReportDialog
from workbench.gui.tabs.apply.shares import BY_MODEL, SHARE_TIPS
from workbench.gui.tabs.apply.topic_card import TopicCard
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Note, button, set_text_or_hide
from workbench.gui.widgets.cells import Row, Value, count_cell
from workbench.gui.widgets.layouts import Card, clear, column, grow, row
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.chart import ChartFigure
from workbench.plots.canvas.style import colour_of
from workbench.plots.kinds.shares import ShareBars, SharesFigure, trend_chart

_MOST_TOPICS = 3


class WhatChangedTab(ApplyTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.topics, self._topics, self.no_topics = list[TopicCard](), column(spacing=4), Note()
        self.chart = PlotCard("Shares", ChartFigure())
        self.table, self.notes = Table("Changes", sortable=True), Note()
        self.table.chosen.connect(self._draw)
        self.report = button("Write the report…", lambda: ReportDialog(self, state).open(), "primary")
        self.checks = CheckBar(self.applying, self.report)
        self.against = Card("Shares", grow(self.table), self.notes, self.checks)
        self._names: list[str] = []
        self.lay_out(
            column(self._topics, self.no_topics, grow(row(grow(self.chart), grow(self.against), spacing=6)))
        )

    def refresh(self) -> None:
        outcome = self.applying.outcome
        assert outcome is not None
        timeline, batch = outcome.timeline, outcome.corrected
        clear(self._topics)
        self.topics = [TopicCard(self.applying, each) for each in batch.topics[:_MOST_TOPICS]]
        for card in self.topics:
            self._topics.addWidget(card)
        set_text_or_hide(self.no_topics, _about_topics(timeline, len(self.topics)))
        comparison = timeline.latest
        period = comparison.now if comparison else timeline.current.whole
        title = (
            f"{period.name:.30} against {comparison.before.name:.30}" if comparison else f"{period.name:.60}"
        )
        self.against.title.setText(title)
        self._list(period.shares, comparison)
        notes = [comparison.note if comparison else "Drop the next file here to see what changed."]
        if comparison and comparison.having(LIKELY):
            notes.append(
                "“Perhaps” means that the model's count changed, but more checks are needed to be sure."
            )
        set_text_or_hide(self.notes, " ".join(filter(None, notes)))
        self.checks.refresh()
        self._draw()

    def _list(self, shares: Shares, comparison: PeriodComparison | None) -> None:
        """The classes that changed come first, since there may be too many to see at once."""
        marked = (
            [each.name for kind in (CLEAR, LIKELY) for each in comparison.having(kind)] if comparison else []
        )
        self._names = list(dict.fromkeys([*marked, *(shares.classes[at] for at in shares.order)]))
        palette = self.applying.palette

        def line(name: str) -> Row:
            at = shares.classes.index(name)
            span = f" ({span})" if (span := rough_range(shares, at)) else ""
            share = Value(rough(shares.estimate[at]) + span, shares.estimate[at])
            cells = [Value(name, colour=colour_of(name, palette)), count_cell(shares.counts[at]), share]
            if comparison:
                change = comparison.changes[name]
                known = name in comparison.before.shares.classes
                size, is_clear = (
                    0 if change.verdict == UNKNOWN else change.now - change.before,
                    change.verdict == CLEAR,
                )
                cells.append(Value(rough(change.before) if known else "–", change.before, foreground="muted"))
                cells.append(
                    Value(change.written, size, bold=is_clear, foreground="" if is_clear else "muted")
                )
            return cells

        header = ["class", "texts", "share" if shares.corrected else BY_MODEL]
        header += ["before", "change"] * bool(comparison)
        names = self._names
        self.table.fill(header, len(names), lambda number: line(names[number]), tips=SHARE_TIPS)

    def _draw(self) -> None:
        """A class that is chosen in the table is drawn alone."""
        if (outcome := self.applying.outcome) is None:
            return
        trend, palette, chosen = outcome.timeline.trend, self.applying.palette, self.table.current
        if len(trend.groups) < 2:
            self.chart.heading.setText("Shares")
            self.chart.use_figure(SharesFigure)
            self.chart.show_data(ShareBars(trend.whole, palette))
            return
        self.chart.heading.setText(f"Shares by {trend.titles[0]}")
        self.chart.use_figure(ChartFigure)
        many = len(self._names) > MOST_LINES
        self.chart.hint = "Click a class in the table to draw it alone." * many
        names = self._names[:MOST_LINES] if chosen is None else [self._names[chosen]]
        self.chart.show_data(trend_chart(trend, palette, names))


def _about_topics(timeline: Timeline, shown: int) -> str:
    batch = timeline.current.batch
    if batch.topics:
        return f"The report lists {len(batch.topics) - shown} smaller new topics too." * (
            len(batch.topics) > shown
        )
    if batch.compared_with:
        return (
            "No new topic was found. Workbench compared these texts with earlier ones from your corpus "
            "and your batches."
        )
    if len(timeline.batches) > 1:
        return "There are too few earlier texts to look for new topics." * (not batch.is_history)
    return "To look for new topics, open a project with a trained model, and drop a new file of texts here."
