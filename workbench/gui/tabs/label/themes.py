"""Clusters of texts, to find out what the classes are and to label many at once."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSpinBox

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.labelling.queue import open_rows
from workbench.engine.labelling.text_map import TextMap
from workbench.engine.labelling.themes import Theme, as_definition, find_themes, split_theme, usual_count
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.label.base import LabelTab
from workbench.gui.widgets.basic import Note, button, having, label
from workbench.gui.widgets.cells import LEFT, Column, Value, count_cell, in_context
from workbench.gui.widgets.layouts import Card, column, grow
from workbench.gui.widgets.table import Table

JOB = "find themes"


class ThemesTab(LabelTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.themes: list[Theme] = []
        self._made_from: TextMap | None = None
        self.count = having(
            QSpinBox(minimum=2, maximum=100), accessibleName="Number of themes", keyboardTracking=False
        )
        self.table, self.texts, self.caption = Table("Themes"), Table("Texts of the theme"), Note()
        self.split = button("Split it in two", self._split)
        self.label_all = button("Label all its texts…", self._label)
        self.make_class = button(
            "Make it a class",
            self._make_class,
            "primary",
            "Add this theme to the codebook as a class. No text is labelled.",
        )
        self.again = button("Group all the texts", self._start_afresh, "link")
        # The rows that are grouped, if those are not all.
        self._within: Rows | None = None
        how_many = (self.again, label("How many", "muted"), self.count)
        found = Card("Themes", self.caption, grow(self.table), controls=how_many)
        chosen = Card(
            "The chosen theme", grow(self.texts), controls=[self.split, self.label_all, self.make_class]
        )
        self.lay_out(column(found, chosen))
        self.count.valueChanged.connect(self._find)
        self.table.chosen.connect(self._show_theme)
        self.labelling.reset.connect(self._start_afresh)
        self.labelling.themes_wanted.connect(self._start_afresh)
        self.labelling.map_changed.connect(self._follow_map)
        state.corpus_changed.connect(self.table.refresh)
        state.corpus_changed.connect(self._show_theme)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_map()

    def _start_afresh(self, within: Rows | None = None) -> None:
        self._within, self._made_from = within, None
        self._follow_map()

    def _follow_map(self) -> None:
        text_map, before = self.labelling.text_map, self._made_from
        # A map that only takes in more texts must not change the themes while they are being read.
        grown = (
            text_map
            and before
            and text_map.pretrained
            and before.pretrained
            and len(text_map.rows) > len(before.rows)
        )
        self.again.setVisible(bool(grown) or self._within is not None)
        if text_map is not None and (text_map is before or (grown and self.isVisible())):
            return
        self.state.jobs.cancel(JOB)
        self._made_from = None
        self._show([])
        self.caption.setText(
            self.labelling.unsuitable or self.labelling.problem or "Finding which texts are alike…"
        )
        if text_map is not None and self.isVisible():
            with QSignalBlocker(self.count):
                self.count.setValue(usual_count(len(text_map.rows if self._within is None else self._within)))
            self._find()

    def _find(self) -> None:
        if (text_map := self.labelling.text_map) is not None:
            count, within, self._made_from = self.count.value(), self._within, text_map
            self.again.setVisible(within is not None)
            self._start(lambda progress: find_themes(text_map, count, progress, within), 0)

    def _start(self, work: Callable[[Progress], list[Theme]], line: int) -> None:
        self.state.jobs.start(
            JOB,
            "Finding themes",
            work,
            lambda themes: self._show(themes, line),
            self.caption.say,
            stopped=lambda: self.caption.setText("Cancelled. Change the number to find themes again."),
        )

    def _split(self) -> None:
        if (line := self.table.current) is not None and (text_map := self._made_from):
            before, theme, after = self.themes[:line], self.themes[line], self.themes[line + 1 :]
            self._start(lambda progress: [*before, *split_theme(text_map, theme, progress), *after], line)

    def _show(self, themes: list[Theme], line: int = 0) -> None:
        self.themes = themes
        by = "meaning" if self._made_from and self._made_from.pretrained else "the words that they share"
        grouped, which = sum(len(theme.rows) for theme in themes), "Texts"
        if self._within is not None:
            which = "The texts that fit none of your classes,"
        elif 0 < grouped < len(self.labelling.visible):
            which = f"The first {grouped:,} texts to be read,"
        self.caption.setText(
            f"{which} grouped by {by}. A theme may be a class. Read some of its texts to find out."
        )
        columns = [
            Column("texts", lambda at: count_cell(len(themes[at].rows)), 60, align=LEFT),
            Column("key words", lambda at: ", ".join(themes[at].words) or "none stands out", stretch=True),
            Column("labelled so far", lambda at: self._labels_in(themes[at]), 240),
        ]
        self.table.show_columns(columns, len(themes))
        self.table.choose(line)
        self._show_theme()

    def _labels_in(self, theme: Theme) -> str:
        corpus = self.state.corpus
        if corpus is None:
            return ""
        counts = Counter(corpus.y[theme.rows].tolist())
        found = (f"{corpus.classes[at]} {count:,}" for at, count in counts.most_common(4) if at >= 0)
        return ", ".join(found) or "none yet"

    def _show_theme(self) -> None:
        corpus, line = self.state.corpus, self.table.current
        theme = self.themes[line] if line is not None and self.labelling.text_map else None
        self.split.setEnabled(theme is not None and len(theme.rows) > 1)
        self.make_class.setEnabled(theme is not None)
        self.label_all.setEnabled(bool(corpus and theme and len(open_rows(corpus, theme.rows))))
        if corpus is None or theme is None:
            self.texts.clear()
            return
        shown = dict.fromkeys(theme.typical.tolist(), "typical")
        shown |= {at: "random" for at in theme.sample.tolist() if at not in shown}
        rows = [
            (
                Value(why, foreground="muted"),
                in_context(corpus, at),
                ", ".join(corpus.labels[at]) or "none yet",
            )
            for at, why in shown.items()
        ]
        self.texts.show_rows(("kind of example", "text", "label"), rows, (1,))

    def _make_class(self) -> None:
        if (corpus := self.state.corpus) is not None and (line := self.table.current) is not None:
            made = as_definition(self.themes[line], corpus)
            self.labelling.define(made, f"add the class {made.name:.30}")
            self.state.tab_wanted.emit("codebook")
            self.labelling.class_wanted.emit(made.name)

    def _label(self) -> None:
        if (corpus := self.state.corpus) is not None and (line := self.table.current) is not None:
            self.ask_to_label(open_rows(corpus, self.themes[line].rows))
