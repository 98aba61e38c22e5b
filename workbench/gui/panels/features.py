"""Toggling templates, with what each one adds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLabel, QWidget

from workbench.engine.base.phrases import counted
from workbench.engine.comparison.worth import Worths, has_worths, template_worths
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.weighting import WEIGHTINGS
from workbench.engine.learners.base import Learner
from workbench.engine.model.recipe import INPUT_NAMES
from workbench.engine.runs.run import Run
from workbench.gui.panels.template_row import TemplateRow
from workbench.gui.state.app_state import SLOWEST_LIVE_SECONDS, AppState
from workbench.gui.state.settings import chosen_scheduler
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import Choice, Note, button, delayed, having, label, set_text_or_hide, tip
from workbench.gui.widgets.layouts import Card, column, grow, row
from workbench.gui.widgets.option_form import OptionForm
from workbench.gui.widgets.terms import Term
from workbench.gui.widgets.wording import with_controls

_SECTIONS = ("Around the target", "Syntax", "Whole text", "Your own")
_WORTH_PAUSE_MS = 200


class FeaturesPanel(Card):
    reveal_wanted = Signal(QWidget)

    def __init__(self, state: AppState, commands: Actions) -> None:
        super().__init__("2  Features")
        self._state = state
        self._measured: Run | None = None
        self._worths: Worths | None = None
        self._rows = {template.name: TemplateRow(state, template) for template in TEMPLATES}
        for each in self._rows.values():
            each.revealed.connect(self.reveal_wanted)
        self._headings: dict[str, QLabel] = {}
        self._heading = Term("points it adds", "muted", term="worth")
        self.header.addLayout(row(self._heading, margins=(0, 0, 4, 0)))
        self._unused = Note()
        layout = column(self._unused, spacing=0)
        for section in dict.fromkeys([*_SECTIONS, *(template.section for template in TEMPLATES)]):
            self._headings[section] = label(section, "muted")
            self._headings[section].setContentsMargins(0, 2, 0, 1)
            layout.addWidget(self._headings[section])
            for template in TEMPLATES:
                if template.section == section:
                    layout.addWidget(self._rows[template.name])
        self._own = column(spacing=0)
        layout.addLayout(self._own)
        self._all_wanted = False
        self._more = having(button("", self._toggle_more, "link"), objectName="more-templates")
        layout.addLayout(row(self._more, None, commands.button("new-template", "New template…")))
        self.body.addLayout(layout)
        self._add_settings()
        self._worth_pause = delayed(self, _WORTH_PAUSE_MS, self._measure_when_idle)
        state.recipe_changed.connect(self._show_recipe)
        state.corpus_changed.connect(self._show_recipe)
        state.templates_changed.connect(self._show_recipe)
        state.run_changed.connect(self._show_run)
        state.status_changed.connect(self._give_way)
        self._show_recipe()

    def _add_settings(self) -> None:
        state = self._state
        self._weighting = Choice("Weighting", [(each.title, each.name) for each in WEIGHTINGS]).shrinkable()
        self._weighting.setObjectName("weighting")
        self._weighting.show_value(Learner.default_weighting)
        self._weighting.currentIndexChanged.connect(
            lambda: state.change_recipe(
                lambda recipe: replace(recipe, weighting=self._weighting.currentData())
            )
        )
        self._options = OptionForm(FeatureOptions())
        self._options.changed.connect(
            lambda options: state.change_recipe(lambda old: replace(old, options=options))
        )
        self._unfold = button("", lambda: self._show_options(self._options.isHidden()), "link")
        self._measure = button(
            "What does each add?",
            # The figures that come unasked are quick, and would only be slowed by a cluster.
            lambda: self._measure_worth(chosen_scheduler()),
            "link",
            "Measure how much each template adds to the score, by training again with different sets of "
            "templates.",
        )
        self._problem = Note()
        self._problem.hide()
        weighting = row(label("Weighting"), grow(self._weighting))
        self.body.addLayout(
            column(self._measure, self._problem, weighting, self._unfold, self._options, spacing=4)
        )
        self._measure.hide()
        self._show_options(False)

    def _show_options(self, shown: bool) -> None:
        self._options.setVisible(shown)
        self._unfold.setText(f"{'Hide options' if shown else 'More options for features…'}")

    def reveal(self, names: Sequence[str]) -> None:
        """List these templates and scroll to them. If they do not all fit, the first is in view."""
        rows = [self._rows[name] for name in names if name in self._rows]
        for each in rows:
            each.keep_listed()
        if rows:
            self._show_recipe()
        for each in reversed(rows):
            # Once it has been laid out.
            QTimer.singleShot(100, each, partial(self.reveal_wanted.emit, each))

    def _toggle_more(self) -> None:
        self._all_wanted = not self._all_wanted
        self._show_recipe()

    def _follow_own_templates(self) -> None:
        """A file's templates come, change and go. One that a project is waiting for has a row too."""
        recipe = self._state.recipe
        kinds = [*TEMPLATES, *(type(each) for each in (recipe.templates if recipe else ()))]
        wanted = {kind.name: kind for kind in kinds if kind.file}
        for name, each in list(self._rows.items()):
            if each.template.file and type(each.template) is not wanted.get(name):
                self._rows.pop(name).setParent(None)
                each.deleteLater()
        for name in sorted(wanted.keys() - self._rows.keys()):
            self._rows[name] = TemplateRow(self._state, wanted[name])
            self._own.addWidget(self._rows[name])
            self._rows[name].unfold()
            if self.isVisible():
                QTimer.singleShot(100, self._rows[name], partial(self.reveal_wanted.emit, self._rows[name]))

    def _show_recipe(self) -> None:
        corpus, recipe = self._state.corpus, self._state.recipe
        self._follow_own_templates()
        for each in self._rows.values():
            each.show_recipe()
        offered = [each for each in self._rows.values() if each.offered]
        shown = [each for each in offered if each.usual or self._all_wanted]
        for each in self._rows.values():
            each.setVisible(each in shown)
        for section, heading in self._headings.items():
            heading.setVisible(any(each.template.section == section for each in shown))
        more = counted(len(offered) - len(shown), "more template")
        self._more.setText("Fewer templates" if self._all_wanted else f"{more}…")
        self._more.setVisible(not all(each.usual for each in offered))
        if corpus is None or corpus.targets is None:
            self._headings["Whole text"].hide()
        instead = INPUT_NAMES.get(recipe.learner.reads, "") if recipe else ""
        self._unused.setText(f"This learner reads {instead}, so it uses no template.")
        self._unused.setVisible(bool(instead))
        self._weighting.setEnabled(not instead)
        if recipe:
            self._weighting.show_value(recipe.weighting)
            self._weighting.setToolTip(tip(WEIGHTINGS[recipe.weighting].help))
            if self._options.owner != recipe.options:
                self._options.show_owner(recipe.options)
                self._show_options(True)

    def _show_run(self) -> None:
        run = self._state.run
        if run is not self._measured:
            self._state.jobs.cancel("worth")
            self._measured, self._worths = run, None
            self._problem.hide()
            self._worth_pause.stop()
            # To choose templates by the test set would spoil it.
            measurable = run is not None and has_worths(run) and not run.split.scores_test
            slow = run is not None and run.seconds > SLOWEST_LIVE_SECONDS
            self._measure.setVisible(measurable and slow)
            if measurable and not slow:
                self._worth_pause.start()
        self._show_figures()

    def _show_figures(self) -> None:
        run = self._measured
        counts = run.feature_counts if run else {}
        measure = run.split.measure(run.metric.title) if run else ""
        unit = "points" if run is None or run.metric.is_share else "what"
        self._heading.setText("adds, on selected texts" if run and run.split.chosen else f"{unit} it adds")
        for name, each in self._rows.items():
            each.show_figures(counts.get(name), self._worths, measure)

    def _give_way(self) -> None:
        if self._state.training and (self._worth_pause.isActive() or self._state.jobs.running("worth")):
            self._worth_pause.stop()
            self._state.jobs.cancel("worth")
            self._measure.show()

    def _measure_when_idle(self) -> None:
        """The plots in view come first."""
        if self._state.jobs.busy:
            self._worth_pause.start()
        else:
            self._measure_worth()

    def _measure_worth(self, scheduler: str = "") -> None:
        if (run := self._measured) is None:
            return
        self._measure.hide()
        work = partial(template_worths, run, scheduler=scheduler)
        self._state.jobs.start(
            "worth",
            "Measuring each template",
            work,
            self._show_worths,
            self._refuse,
            stopped=self._measure.show,
        )

    def _show_worths(self, worths: Worths) -> None:
        self._worths = worths
        self._show_figures()

    def _refuse(self, error: object) -> None:
        set_text_or_hide(self._problem, with_controls(error))
