"""Each class's share, by month or by any column."""

from workbench.engine.applying.groups import columns_to_group_by
from workbench.engine.applying.tally import Findings
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Choice, label, set_text_or_hide
from workbench.gui.widgets.cells import Row, Value, count_cell, percent_cell
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.chart import WideChartFigure
from workbench.plots.kinds.shares import ShareBars, SharesFigure, trend_chart


class SharesTab(ApplyTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.card = PlotCard("Shares", SharesFigure())
        self.table, self.notes = Table("Shares"), label(wrap=True)
        self.by, self.shown = Choice("Group by").shrinkable(16), Choice("Class").shrinkable(16)
        self.card.add_controls(self.by, self.shown)
        self.lay_out(column(grow(self.card, 3), grow(Card("The numbers", self.notes, grow(self.table)), 2)))
        self.by.activated.connect(lambda: self.applying.group_by(self.by.currentData(), self._refuse))
        self.shown.activated.connect(self.refresh)

    def _refuse(self, error: object) -> None:
        self.card.show_message(str(error))

    def refresh(self) -> None:
        outcome, palette = self.applying.outcome, self.applying.palette
        assert outcome is not None
        findings = outcome.findings
        columns = columns_to_group_by(outcome.results.corpus)
        self.by.fill([("all together", ""), *((f"by {name}", name) for name in columns)])
        self.by.show_value(findings.by)
        self.shown.fill([("the largest classes", ""), *((name, name) for name in findings.classes)])
        self.shown.setVisible(bool(findings.groups))
        self.card.use_figure(WideChartFigure if findings.groups else SharesFigure)
        chosen = [self.shown.currentData()] if self.shown.currentData() else []
        self.card.show_data(
            trend_chart(findings, palette, chosen) if findings.groups else ShareBars(findings, palette)
        )
        set_text_or_hide(self.notes, " ".join(findings.notes))
        self._list(findings)

    def _list(self, findings: Findings) -> None:
        groups, order = [("all", findings.shares), *findings.groups.items()], ShareBars(findings, ()).order

        def line(number: int) -> Row:
            (name, shares), at = groups[number // len(order)], order[number % len(order)]
            share, span = shares.written(at)
            estimate, raw = Value(share, shares.estimate[at], bold=True), percent_cell(shares.counted[at])
            return name, count_cell(shares.texts), findings.classes[at], estimate, Value(span, 0), raw

        group = "month" if findings.monthly else findings.by or "group"
        header = (group, "texts", "class", "share", "95% interval", "as counted")
        self.table.fill(header, len(groups) * len(order), line, (2,))
