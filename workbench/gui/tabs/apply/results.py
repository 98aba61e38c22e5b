"""The labels of new texts, and which of them to check."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QSlider

from workbench.engine.applying.report.sentences import topic_headline
from workbench.engine.base.arrays import Rows
from workbench.engine.base.number_format import percent, probability
from workbench.engine.base.phrases import counted
from workbench.engine.base.sets import difference
from workbench.engine.corpus.labels.origins import BY_PEOPLE, FILE, MODEL
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.labelling.themes import Theme, themes_among
from workbench.engine.model.predictions import UNFAMILIAR, UNSURE, Predictions
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.tabs.apply.report_dialog import ReportDialog
from workbench.gui.tabs.apply.review import cannot_review, start_review
from workbench.gui.tabs.apply.saving import export_sheet
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.widgets.basic import Note, button, having, label, literal, set_text_or_hide, tip
from workbench.gui.widgets.cells import LEFT, Column, Value, count_cell, in_context, written_fields
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.text_size import fix_width
from workbench.plots.canvas.style import colour_of
from workbench.plots.kinds.shares import ShareBars, SharesFigure

THEMES_JOB = "unfamiliar themes"
_VIEWS = {"all": "All", "review": "To review", "unfamiliar": "Unfamiliar"}


class ResultsTab(ApplyTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.view, self.rows, self.themes = "all", NO_ROWS, list[Theme]()
        self._themes_of: Predictions | None = None
        self.bars = PlotCard("Share of each class", SharesFigure())
        self.summary = button("Write the report…", lambda: ReportDialog(self, state).open())
        self.export = button("Export my sheet with labels…", self._export, "primary")
        self.indicators = QCheckBox("Add a column of 0 and 1 for each label")
        fix_width(side := boxed(column(self.bars, self.summary, self.indicators, self.export)), 300)
        self.lay_out(row(grow(column(self._acceptance(), grow(self._listing()))), side, spacing=6))

    def _acceptance(self) -> Card:
        self.slider = having(
            QSlider(Qt.Orientation.Horizontal), maximum=100, accessibleName="How sure the model must be"
        )
        self.slider.setValue(round(100 * self.applying.least))
        self.slider.valueChanged.connect(self._slide)
        self.least, self.accepted, self.notes = label(role="muted"), label(wrap=True), Note()
        scale = row(label("accept all", "muted"), self.slider, label("review all", "muted"))
        title = "Accept the model's label when it is sure enough"
        self.topic = button("", lambda: self.state.tab_wanted.emit("what_changed"), "link")
        return Card(title, scale, self.accepted, self.notes, self.topic, controls=[self.least])

    def _listing(self) -> Card:
        self._group = QButtonGroup(self)
        self.views = {name: button(title, partial(self._choose_view, name)) for name, title in _VIEWS.items()}
        for each in self.views.values():
            each.setCheckable(True)
            self._group.addButton(each)
        self.views[self.view].setChecked(True)
        self.review = button("Review one by one", self._review)
        self.table, self.theme_table = Table("Labelled texts"), Table("Themes of the unfamiliar texts")
        self.theme_table.setMaximumHeight(130)
        self.theme_table.chosen.connect(self._list)
        top = row(row(*self.views.values(), spacing=2), None, self.review)
        return Card("", top, self.theme_table, grow(self.table))

    def refresh(self) -> None:
        outcome = self.applying.outcome
        assert outcome is not None
        findings = outcome.findings
        self.indicators.setVisible(not outcome.results.model.scheme.exclusive)
        self.bars.show_data(ShareBars(findings.shares, self.applying.palette))
        sentences = findings.drift.sentences() if findings.drift else []
        if findings.drift and outcome.learnt:
            seen = f"The model was trained on {outcome.learnt:,} of these texts"
            sentences.insert(1, f"{seen}, so that score is probably too high.")
        sentences += filter(None, [findings.shares.note or findings.unfamiliar_note])
        topics = outcome.batch.topics
        self.topic.setText(literal(f"{topic_headline(topics[0])}. See what changed") if topics else "")
        self.topic.setVisible(bool(topics))
        set_text_or_hide(self.notes, " ".join(sentences))
        self._choose_view(self.view)

    def _export(self) -> None:
        export_sheet(self, self.state, indicators=self.indicators.isVisible() and self.indicators.isChecked())

    def _slide(self, value: int) -> None:
        self.applying.least = value / 100
        self._list()

    def _choose_view(self, name: str) -> None:
        self.view, outcome = name, self.applying.outcome
        self.theme_table.clearSelection()
        if outcome and outcome.results is not self._themes_of:
            self.state.jobs.cancel(THEMES_JOB)
            self._show_themes(None, [])
            if name == "unfamiliar":
                results = outcome.results
                work = partial(themes_among, results.cache.corpus, np.flatnonzero(results.unfamiliar))
                self.state.jobs.start(
                    THEMES_JOB, "Finding themes", work, partial(self._show_themes, results), lambda _: None
                )
        self._list()

    def _show_themes(self, of: Predictions | None, themes: list[Theme]) -> None:
        self._themes_of, self.themes = of, themes
        title = "themes of these texts (a large theme may be a missing class)"
        columns = [
            Column("texts", lambda at: count_cell(len(themes[at].rows)), 60, align=LEFT),
            Column(title, lambda at: ", ".join(themes[at].words) or "no word stands out", stretch=True),
        ]
        self.theme_table.show_columns(columns, len(themes))
        self._list()

    def _open_rows(self, results: Predictions) -> Rows:
        """The rows to review that the user has not labelled yet, the least sure first."""
        rows = difference(
            np.flatnonzero(results.to_review(self.applying.least)),
            self.applying.record.labelled_by(*BY_PEOPLE),
        )
        return rows[np.argsort(results.confidence[rows], kind="stable")].astype(np.intp)

    def _list(self) -> None:
        if (outcome := self.applying.outcome) is None or not self.isVisible():
            return
        results, least, theme = outcome.results, self.applying.least, self.theme_table.current
        findings = replace(outcome.findings, least=least, to_review=int(results.to_review(least).sum()))
        filed = len(self.applying.record.labelled_by(FILE))
        own = len(self.applying.record.labelled_by(*BY_PEOPLE)) - filed
        done = f" You have labelled {own:,}." if own else ""
        if own and (left := len(self._open_rows(results))) < findings.to_review:
            done += f" That leaves {left:,} to review."
        done += f" Your corpus already had labels for {counted(filed, 'text')}." if filed else ""
        self.least.setText(f"at least {percent(least, 0)} sure")
        self.accepted.setText(findings.acceptance + done)
        self.theme_table.setVisible(self.view == "unfamiliar" and bool(self.themes))
        if self.view == "unfamiliar":
            self.rows = np.flatnonzero(results.unfamiliar) if theme is None else self.themes[theme].rows
        else:
            self.rows = self._open_rows(results) if self.view == "review" else np.arange(len(results))
        self.table.show_columns(self._columns(results), len(self.rows))
        why_not = cannot_review(self.state, results)
        self.review.setEnabled(not why_not and len(self._to_go_through(results)) > 0)
        self.review.setToolTip(
            tip(why_not or "Label these texts with the keyboard. The model will learn from your labels.")
        )

    def _columns(self, results: Predictions) -> list[Column]:
        rows, corpus = self.rows, results.cache.corpus
        record, palette = self.applying.record, self.applying.palette
        doubted, empty = results.to_review(self.applying.least), results.is_empty

        def text(at: int) -> str:
            return in_context(corpus, at) if results.model.has_text else written_fields(corpus, at)

        def answer(at: int) -> Value:
            name = record.written(at)
            return Value(name or "no label", colour=colour_of(name, palette) if name else "")

        def sure(at: int) -> Value:
            chance = float(results.confidence[at])
            hidden = record.origin(at) != MODEL or not chance
            return Value("" if hidden else probability(chance, 0), chance)

        def why(at: int) -> Value:
            reason = UNFAMILIAR if results.unfamiliar[at] else UNSURE if doubted[at] else "no need"
            return Value(
                "your label" if record.origin(at) in BY_PEOPLE else "empty text" if empty[at] else reason,
                foreground="muted",
            )

        return [
            Column("id", lambda line: corpus.ids[rows[line]]),
            Column("text", lambda line: text(rows[line]), stretch=True),
            Column("label", lambda line: answer(rows[line]), 170),
            Column("sure", lambda line: sure(rows[line]), 62),
            Column("why review", lambda line: why(rows[line]), 90),
        ]

    def _to_go_through(self, results: Predictions) -> Rows:
        rows = self._open_rows(results)
        return rows[np.isin(rows, self.rows)] if self.view == "unfamiliar" else rows

    def _review(self) -> None:
        if outcome := self.applying.outcome:
            start_review(self.state, outcome.results, self._to_go_through(outcome.results))
