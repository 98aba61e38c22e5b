"""Each class's share, by month or by any column."""

from workbench.engine.applying.groups import columns_to_group_by
from workbench.engine.applying.tally import Findings
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Card, Choice, column, label
from workbench.gui.widgets.cells import Row, Value, count_cell, percent_cell
from workbench.gui.widgets.table import Table
from workbench.plots.canvas.chart import WideChartFigure
from workbench.plots.kinds.shares import ShareBars, SharesFigure, trend_chart


class SharesTab(ApplyTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._bars, self._trend = SharesFigure(), WideChartFigure()
        self._trend.setParent(self)
        self._trend.hide()
        self.card, self.table, self.notes = PlotCard("Shares", self._bars), Table("Shares"), label(wrap=True)
        self.by, self.shown = Choice("Group by").shrinkable(16), Choice("Class").shrinkable(16)
        self.card.add_control(self.by)
        self.card.add_control(self.shown)
        numbers = Card("The numbers")
        numbers.body.addWidget(self.notes)
        numbers.body.addWidget(self.table, 1)
        self.lay_out(layout := column(self.card, numbers))
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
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
        self.card.set_figure(self._trend if findings.groups else self._bars)
        chosen = [self.shown.currentData()] if self.shown.currentData() else []
        self.card.show_data(
            trend_chart(findings, palette, chosen) if findings.groups else ShareBars(findings, palette)
        )
        self.notes.setText(" ".join(findings.notes))
        self.notes.setVisible(bool(findings.notes))
        self._list(findings)

    def _list(self, findings: Findings) -> None:
        groups, order = [("all", findings.shares), *findings.groups.items()], ShareBars(findings, ()).order

        def line(number: int) -> Row:
            (name, shares), at = groups[number // len(order)], order[number % len(order)]
            share, span = shares.written(at)
            estimate = Value(share, shares.estimate[at], bold=True)
            return (
                name,
                count_cell(shares.texts),
                findings.classes[at],
                estimate,
                Value(span, 0),
                percent_cell(shares.counted[at]),
            )

        header = (
            "month" if findings.monthly else findings.by or "group",
            "texts",
            "class",
            "share",
            "95% interval",
        )
        self.table.fill((*header, "as counted"), len(groups) * len(order), line, (2,))
