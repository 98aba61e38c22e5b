"""Each class's share, by month or by any one or two columns."""

from workbench.engine.applying.breakdown import ShareBreakdown
from workbench.engine.applying.groups import columns_to_group_by
from workbench.engine.applying.timeline import OVER_TIME
from workbench.engine.corpus.labels.classes import NONE
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.tabs.apply.checking import CheckBar
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Choice, Note, set_text_or_hide
from workbench.gui.widgets.cells import Row, Value, count_cell, percent_cell
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.chart import WideChartFigure
from workbench.plots.kinds.shares import ShareBars, SharesFigure, trend_chart

BY_MODEL = "before correction"
SHARE_TIPS = {
    "estimated number": "About how many of the texts truly belong to the class. It comes from the share.",
    BY_MODEL: "The share that you get by counting only the labels that the model gave. The model makes "
    "mistakes, so this can differ from the true share.",
    NONE: "Texts that belong to none of the classes. The model's count puts a text here if it seems to be on "
    "a new topic.",
}


class SharesTab(ApplyTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.card = PlotCard("Shares", SharesFigure())
        self.table, self.notes, self.checks = Table("Shares"), Note(), CheckBar(self.applying)
        self.by, self.and_by = Choice("Group by").shrinkable(20), Choice("And by").shrinkable(16)
        self.by.setToolTip("Choose a column, to see the shares for each of its values.")
        self.and_by.setToolTip("Choose a second column, to divide each group again.")
        self.shown = Choice("Class").shrinkable(16)
        self.card.add_controls(self.by, self.and_by, self.shown)
        numbers = Card("The numbers", self.checks, self.notes, grow(self.table))
        self.lay_out(column(grow(self.card), grow(numbers)))
        for choice in (self.by, self.and_by):
            choice.activated.connect(self._group)
        self.shown.activated.connect(self.refresh)

    def _group(self) -> None:
        first, second = self.by.currentData(), self.and_by.currentData()
        self.applying.group_by(
            [first, second] if first else [], lambda error: self.card.show_message(str(error))
        )

    def refresh(self) -> None:
        outcome, palette = self.applying.outcome, self.applying.palette
        assert outcome is not None
        breakdown, timeline = outcome.findings.breakdown, outcome.timeline
        columns, (first, second, *_) = columns_to_group_by(outcome.batch.corpus), (*breakdown.columns, "", "")
        over_time = [(f"by {timeline.unit}, all batches", OVER_TIME)] * (len(timeline.batches) > 1)
        self.by.fill([("all together", ""), *over_time, *((f"by {name}", name) for name in columns)])
        self.by.show_value(first)
        self.and_by.fill(
            [("no second column", ""), *((f"and by {name}", name) for name in columns if name != first)]
        )
        self.and_by.show_value(second)
        self.and_by.setVisible(bool(first) and self.and_by.count() > 1)
        usual = "the largest class" if second else "the largest classes"
        self.shown.fill([(usual, ""), *((name, name) for name in breakdown.whole.classes)])
        self.shown.setVisible(bool(breakdown.groups))
        self.card.use_figure(WideChartFigure if breakdown.groups else SharesFigure)
        chosen = [self.shown.currentData()] if self.shown.currentData() else []
        self.card.show_data(
            trend_chart(breakdown, palette, chosen)
            if breakdown.groups
            else ShareBars(breakdown.whole, palette)
        )
        set_text_or_hide(
            self.notes, " ".join(each for each in outcome.findings.notes if each != breakdown.whole.note)
        )
        self.checks.refresh()
        self._list(breakdown, chosen)

    def _list(self, breakdown: ShareBreakdown, chosen: list[str]) -> None:
        whole, titles = breakdown.whole, breakdown.titles or ("group",)
        groups = [(("all", "all")[: len(titles)], whole)] * (breakdown.columns[:1] != (OVER_TIME,))
        names = chosen if chosen and breakdown.groups else [whole.classes[at] for at in whole.order]
        lines = [
            (group, shares, name)
            for group, shares in (*groups, *breakdown.groups.items())
            for name in names
            if name in shares.classes
        ]

        def line(number: int) -> Row:
            group, shares, name = lines[number]
            share, span = shares.written(at := shares.classes.index(name))
            estimate, raw = Value(share, shares.estimate[at], bold=True), percent_cell(shares.counted[at])
            sizes = count_cell(shares.texts), count_cell(shares.checks)
            return *group, *sizes, name, count_cell(shares.counts[at]), estimate, Value(span, 0), raw

        sizes = "texts in the group", "checked"
        header = (*titles, *sizes, "class", "estimated number", "share", "95% interval", BY_MODEL)
        self.table.fill(header, len(lines), line, (len(titles) + 2,), tips=SHARE_TIPS)
