"""Typing weights for a few features, and seeing the score and the mistakes that they give."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import in_full, signed
from workbench.engine.base.progress import Progress
from workbench.engine.runs.run import Run
from workbench.engine.runs.worksheet import LARGEST_WEIGHT, MOST_WEIGHTS, HandWeight
from workbench.engine.teaching.hand_weights import (
    HandTrial,
    feature_named,
    first_weights,
    try_weights,
)
from workbench.gui.state.app_state import AppState
from workbench.gui.views.plot_controls import class_items
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import Choice, ElidedLabel, Note, button, having, label, set_text_or_hide
from workbench.gui.widgets.cells import RIGHT, Column, Value, answer_cell, count_cell, in_context, labels_cell
from workbench.gui.widgets.layouts import Card, grow, row
from workbench.gui.widgets.table import Table

_HOW = (
    "A text's score for a class is the sum of the weights of the features that it has, and the highest "
    "score wins. Double-click a weight to change it."
)


class WeightsByHand(RunView):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.trial: HandTrial | None = None
        self._revealed = False
        self.feature = having(QLineEdit(placeholderText="A word or a feature"), accessibleName="Feature")
        self.label = Choice("For the class").shrinkable(7)
        self.weight = QDoubleSpinBox(minimum=-LARGEST_WEIGHT, maximum=LARGEST_WEIGHT, decimals=1, value=2)
        self.weight.setAccessibleName("Weight")
        self.add = button("Add", self._add)
        self.feature.returnPressed.connect(self._add)
        self.remove = button("Remove", self._remove, "link", "Remove the selected weight.")
        self.learn = button(
            "Let a learner try",
            self._reveal,
            "link",
            "Let MaxEnt learn weights for your features alone, and see how it scores.",
        )
        self.weights, self.mistakes = Table("Your weights"), Table("Mistakes of your weights")
        self.problem, self.others = label(role="bad", wrap=True), Note()
        self.score, self._measure = label(role="figure"), ElidedLabel(role="muted")
        self.problem.hide()
        entry = row(grow(self.feature), self.label, self.weight, self.add, spacing=4)
        left = Card(
            "Your weights", entry, self.problem, grow(self.weights), controls=[self.remove, self.learn]
        )
        right = Card("", row(self.score, grow(self._measure)), self.others, grow(self.mistakes))
        self.setLayout(row(grow(left, 4), grow(right, 5), spacing=6))
        state.project_changed.connect(self._forget)

    def _forget(self) -> None:
        self._revealed = False

    @property
    def _current(self) -> list[HandWeight]:
        """Without those for a class that has since been renamed or dropped."""
        project, run, task = self.state.project, self.state.run, self.state.task
        if project is None or run is None:
            return []
        kept = [each for each in project.hand_weights.get(task, ()) if each.label in run.corpus.classes]
        return kept or first_weights(run, task)

    def _set(self, weights: list[HandWeight]) -> None:
        if project := self.state.project:
            project.hand_weights = {**project.hand_weights, self.state.task: tuple(weights)}
            self.state.modified.emit()
        self.problem.hide()
        self.invalidate()

    def refresh(self) -> None:
        if (run := self.state.run) is None:
            self.show_problem("Train a model first.")
            return
        self.label.fill(class_items(run, self.state.task))
        task, weights = self.state.task, self._current

        def work(progress: Progress) -> HandTrial:
            trial = try_weights(run, task, weights, progress)
            # The baseline is remembered, so the window need not wait for it.
            trial.by_hand.main.to_json()
            return trial

        self.compute("Scoring your weights", work, partial(self._show, run))

    def show_problem(self, message: str) -> None:
        self.trial = None
        self.others.say(message)
        for part in (self.score, self._measure, self.weights, self.mistakes):
            part.clear()

    def _add(self) -> None:
        run, task, typed = self.state.run, self.state.task, self.feature.text().strip()
        name, weight = self.label.currentData(), self.weight.value()
        if run is None or not typed or name is None:
            return

        def found(feature: str) -> None:
            others = [each for each in self._current if (each.feature, each.label) != (feature, name)]
            if len(others) >= MOST_WEIGHTS:
                self._refuse(f"You may set {MOST_WEIGHTS} weights. Remove one first.")
                return
            if self.feature.text().strip() == typed:
                self.feature.clear()
            self._set([*others, HandWeight(feature, name, weight)])

        def if_still_shown(feature: str) -> None:
            if self.state.run and self.state.run.corpus is run.corpus and self.state.task == task:
                found(feature)

        work = partial(feature_named, run, task, typed)
        self.state.jobs.start((id(self), typed), "Finding the feature", work, if_still_shown, self._refuse)

    def _refuse(self, problem: WorkbenchError | str) -> None:
        set_text_or_hide(self.problem, str(problem))

    def _remove(self) -> None:
        if self.trial and (at := self.weights.current) is not None:
            self._set([each for each in self._current if each != self.trial.weights[at]])

    def _change(self, old: HandWeight, typed: str) -> None:
        try:
            weight = float(typed.replace("−", "-").replace(",", "."))
        except ValueError:
            weight = np.nan
        if abs(weight) <= LARGEST_WEIGHT:
            self._set([replace(each, weight=weight) if each == old else each for each in self._current])
        else:
            self._refuse(f"Give a number from −{LARGEST_WEIGHT} to {LARGEST_WEIGHT}.")

    def _reveal(self) -> None:
        self._revealed = True
        self.invalidate()

    def _show(self, run: Run, trial: HandTrial) -> None:
        self.trial, main, palette = trial, trial.by_hand.main, run.corpus.palette
        wrong = np.flatnonzero(~trial.by_hand.correct)
        self.score.setText(main.written)
        measure = run.split.score_name(main.metric.title)
        self._measure.setText(
            f"{measure} of your weights; {len(wrong):,} of {len(trial.by_hand):,} are wrong"
        )
        learners = (
            f"MaxEnt scores {trial.learnt.main.written} with your features alone, and this run "
            f"scores {trial.whole.main.written} with all the features."
        )
        guessing = f"Guessing scores {main.metric.written(main.baseline)}."
        self.others.say(f"{guessing} {learners if self._revealed else _HOW}")
        self.learn.setVisible(not self._revealed)
        weights = trial.weights
        columns = [
            Column("feature", lambda at: weights[at].feature, stretch=True),
            Column("for", lambda at: labels_cell([weights[at].label], palette), widest=110),
            Column(
                "texts",
                lambda at: count_cell(int(trial.documents[at])),
                help="How many training texts have this feature.",
            ),
            Column(
                "weight",
                lambda at: Value(in_full(weights[at].weight), foreground="accent", bold=True),
                align=RIGHT,
                help="Double-click a weight to change it.",
                edit=lambda at, typed: self._change(weights[at], typed),
            ),
            Column(
                "MaxEnt",
                lambda at: signed(trial.learnt_weights[at], 1),
                align=RIGHT,
                help="MaxEnt's weight for this class, minus its mean weight for the other classes.",
            ),
        ]
        self.weights.show_columns(columns if self._revealed else columns[:-1], len(weights))
        self._list_mistakes(trial, wrong.tolist())

    def _list_mistakes(self, trial: HandTrial, wrong: list[int]) -> None:
        corpus, rows = trial.by_hand.corpus, trial.by_hand.rows

        def why(line: int) -> str:
            parts = (
                f"{each.feature}: {signed(each.weight, 1)} for {each.label}"
                for each in trial.reasons(wrong[line])
            )
            return "\n".join([in_context(corpus, rows[wrong[line]]), "", *parts])

        columns = [
            Column(
                "label",
                lambda line: labels_cell(corpus.labels[rows[wrong[line]]], corpus.palette),
                widest=100,
            ),
            Column("yours", lambda line: answer_cell(trial.by_hand, wrong[line]), widest=100),
            Column(
                "mistaken text",
                lambda line: in_context(corpus, rows[wrong[line]], 20),
                stretch=True,
                tooltip=why,
            ),
        ]
        self.mistakes.show_columns(columns, len(wrong))
