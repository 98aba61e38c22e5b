"""Trading one kind of error for the other, with two classes."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider

from workbench.engine.base.number_format import compact, fixed
from workbench.engine.base.phrases import counted
from workbench.engine.comparison.threshold_choice import ThresholdChoice
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.thresholds import short_threshold
from workbench.engine.runs.facets import with_threshold
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.errors.views import ErrorView
from workbench.gui.views.evidence_pane import EvidencePane, Subset
from workbench.gui.widgets.basic import Choice, ElidedLabel, Note, button, having, label
from workbench.gui.widgets.cells import Row, Value, class_cell, count_cell
from workbench.gui.widgets.layouts import Card, column, row
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.text_size import follow_font
from workbench.plots.canvas.text import one_line


def _losses(judged: Evaluation, class_id: int) -> Row:
    """A row of the table: how many of a class's documents get the other class."""
    own = judged.subset(judged.truth == class_id)
    rate, most, least = (fixed(1000 * (1 - right), 1) for right in (own.accuracy, *own.interval))
    counts = count_cell(int((~own.correct).sum())), count_cell(len(own))
    return class_cell(own.corpus, class_id), *counts, Value(rate, 0), Value(f"{least} to {most}", 0)


class ThresholdView(ErrorView):
    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state, pane)
        self._cuts: ThresholdChoice | None = None
        self._threshold = 0.0
        self.slider = having(
            QSlider(Qt.Orientation.Horizontal), objectName="threshold", accessibleName="Threshold"
        )
        self.slider.setInvertedAppearance(True)
        self.slider.setInvertedControls(True)
        self.slider.valueChanged.connect(self._show_cut)
        self.most = having(
            QDoubleSpinBox(decimals=1, maximum=1000, value=1), accessibleName="Most errors allowed in 1,000"
        )
        self.spared = Choice("The class whose errors are limited").shrinkable(6)
        self.most.valueChanged.connect(self._find)
        self.spared.currentIndexChanged.connect(self._find)
        self.search = button("Find", self._find)
        self.rule, self._low, self._high = ElidedLabel(), ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self.table = Table("Errors at this threshold")
        self.use = button("Use this threshold", lambda: self._apply(self._threshold), "primary")
        self.reset = button("Use the default", partial(self._apply, None), "link")
        self.caption = Note()
        limit = row(
            label("Allow at most"), self.most, label("errors in 1,000"), self.spared, self.search, None
        )
        scale = column(self.slider, row(self._low, None, self._high), spacing=0)
        follow_font(self, lambda: self.table.setFixedHeight(3 * self.fontMetrics().height() + 32))
        buttons = row(self.use, self.reset, None)
        card = Card("Threshold", limit, scale, self.rule, self.table, self.caption, buttons, None)
        card.body.setSpacing(8)
        self.setLayout(column(card))

    def say(self, message: str) -> None:
        self._cuts = None
        self.setEnabled(False)
        self.table.clear()
        self.rule.clear()
        self.caption.setText(message)

    def show_run(self, run: Run) -> None:
        self.compute("Trying thresholds", partial(ThresholdChoice.of, run, self.state.label), self._show)

    def _show(self, cuts: ThresholdChoice) -> None:
        self._cuts, classes = None, cuts.run.corpus.classes
        self.spared.fill(zip(classes, (0, 1), strict=True))
        self._low.setText(f"more {classes[1]}")
        self._high.setText(f"more {classes[0]}")
        self.slider.setRange(0, len(cuts.sweep.thresholds) - 1)
        self.slider.setValue(cuts.current_cut)
        self._cuts = cuts
        self.setEnabled(True)
        self.reset.setEnabled(cuts.chosen)
        vote = " These counts are before the vote." if cuts.run.recipe.decision.vote else ""
        anyway = ""
        if count := int(cuts.anyway.sum()):
            anyway = (
                " A text that would get no label is given its best one. So at any threshold, this label "
                f"goes to at least {counted(count, 'text')}."
            )
        self.caption.setText(
            "You choose the threshold on these same documents, so expect more errors on new ones, up to "
            f"the top of the interval. The threshold is saved with the model.{vote}{anyway}"
        )
        self._show_threshold(cuts.current)

    def _find(self) -> None:
        if self._cuts:
            cut = self._cuts.sweep.losing_at_most(self.most.value() / 1000, self.spared.currentData() == 1)
            self.slider.setValue(cut)

    def _show_cut(self, cut: int) -> None:
        if self._cuts:
            self._show_threshold(short_threshold(self._cuts.sweep, cut, self._cuts.scores))

    def _show_threshold(self, threshold: float) -> None:
        cuts, self._threshold = self._cuts, threshold
        assert cuts is not None
        corpus, judged = cuts.run.corpus, cuts.at(threshold)
        lines = [_losses(judged, class_id) for class_id in (0, 1)]
        self.table.show_rows(("class", "errors", "of", "in 1,000", "95% interval"), lines)
        self.rule.setText(
            f"Predict {one_line(corpus.classes[1], 16)} above a score of {compact(threshold)}: "
            f"{cuts.run.split.measure(judged.main.metric.title)} {judged.main.written}"
        )
        self.use.setEnabled(threshold != cuts.current)
        answers = {"score": lambda at: Value(compact(round(float(cuts.scores[at]), 2)))}
        errors = partial(cuts.furthest_first, ~judged.correct, threshold)
        self.pane.show_subset(Subset(cuts.run, judged, "wrong at this threshold", errors, None, answers))

    def _apply(self, threshold: float | None) -> None:
        # The threshold suits the scores of the run that is shown, so it goes with that run's recipe.
        if self._cuts and (run := self.state.run):
            self.state.set_recipe(with_threshold(run, self.state.label, threshold))
            if not self.state.training:
                self.state.train()
