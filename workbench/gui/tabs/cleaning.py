"""Choosing what the features do not see, with a document before and after."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.engine.features.cleaned import Cleaned, cleaned, hidden_spans
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.text.cleaning import RULES, squeezed
from workbench.gui.state.app_state import AppState
from workbench.gui.views.document_view import DocumentView
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import ElidedLabel, Note, button, having, label, tip
from workbench.gui.widgets.layouts import Card, column, grow, row
from workbench.gui.widgets.option_form import OptionForm
from workbench.gui.widgets.text_size import fix_width
from workbench.gui.widgets.wording import documents

_SHOWN_CHARACTERS = 20_000
_MOST_MARKS = 500


class CleaningTab(RunView):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._found: Cleaned | None = None
        self._row = -1
        self.boxes = {
            name: having(QCheckBox(rule.title), toolTip=tip(rule.help)) for name, rule in RULES.items()
        }
        for box in self.boxes.values():
            box.clicked.connect(
                lambda: self._set(clean=[name for name, box in self.boxes.items() if box.isChecked()])
            )
        self.patterns = OptionForm(FeatureOptions(), ["clean-patterns"])
        self.patterns.changed.connect(lambda options: self._set(clean_patterns=options.clean_patterns))
        self.setLayout(row(self._choices(), grow(self._sample())))
        for signal in (state.corpus_changed, state.split_changed, state.recipe_changed):
            signal.connect(self.invalidate)
        # What is shown may have been sealed since.
        for signal in (state.corpus_changed, state.split_changed):
            signal.connect(lambda: self.show_problem("Cleaning…"))
        self.invalidate()

    def _choices(self) -> QWidget:
        why = (
            "A model may learn from signatures or addresses, and not from what a text says. You can hide "
            "those from it. Your texts are not changed."
        )
        self.score = label(wrap=True)
        card = Card(
            "Hide from the model", column(Note(why), *self.boxes.values(), self.patterns, self.score, None)
        )
        fix_width(card, 290)
        return card

    def _sample(self) -> QWidget:
        self.summary, self._name = label(wrap=True), ElidedLabel(role="muted")
        self.earlier, self.later = (
            button(text, partial(self._step, by)) for text, by in (("Previous", -1), ("Next", 1))
        )
        self.before, self.after = DocumentView("As it is stored"), DocumentView("As the model reads it")
        sides = (column(label(each.text.accessibleName()), grow(each)) for each in (self.before, self.after))
        texts = grow(row(*map(grow, sides)))
        return Card("Before and after", self.summary, self._name, texts, controls=[self.earlier, self.later])

    def _set(self, **values: object) -> None:
        self.state.change_recipe(lambda old: replace(old, options=old.options.with_values(values)))

    def invalidate(self) -> None:
        if recipe := self.state.recipe:
            for name, box in self.boxes.items():
                box.setChecked(name in recipe.options.cleaning.rules)
            if self.patterns.owner != recipe.options:
                self.patterns.show_owner(recipe.options)
        self.score.clear()
        super().invalidate()

    def show_problem(self, message: str) -> None:
        self._found = None
        self.summary.setText(message)
        self._show_document()

    def refresh(self) -> None:
        project, recipe, run = self.state.project, self.state.recipe, self.state.run
        if project is None or recipe is None or self.state.split is None:
            return
        if run and run.measured and not self.state.stale:
            score = f"{run.measured.main.written} ({run.score_name})"
            self.score.setText(
                f"With these hidden, the model scores {score}. A lower score may be the more realistic one."
                if recipe.options.cleaning
                else f"With nothing hidden, the model scores {score}."
            )
        self._visible = self.state.visible_rows()
        self.compute(
            "Cleaning", partial(cleaned, project.experiment.cache, recipe.options, self._visible), self._show
        )

    def _show(self, found: Cleaned) -> None:
        self._found, self._listed = found, found.changed or self._visible.tolist()
        if self._row not in self._listed:
            self._row = self._listed[0] if self._listed else -1
        among = documents(found.before, found.looked_at)
        emptied = f" No text is left in {len(found.emptied):,} of them." if found.emptied else ""
        self.summary.setText(
            "Nothing is hidden. Tick what the model should not see."
            if found.before is found.after
            else f"This changes {len(found.changed):,} of {among}.{emptied}"
        )
        self._show_document()

    def _step(self, by: int) -> None:
        self._row = self._listed[(self._listed.index(self._row) + by) % len(self._listed)]
        self._show_document()

    def _show_document(self) -> None:
        found, before, after, name = self._found if self._row >= 0 else None, "", "", ""
        if found:
            before, after = (
                each.texts[self._row][:_SHOWN_CHARACTERS] for each in (found.before, found.after)
            )
            place = self._listed.index(self._row) + 1
            name = f"{place:,} of {len(self._listed):,}: document {found.before.ids[self._row]}"
            name += ", only its beginning" * (len(before) == _SHOWN_CHARACTERS)
        for each in (self.earlier, self.later):
            each.setEnabled(found is not None)
        self._name.setText(name)
        self.before.show_text(before, hidden_spans(before, after)[:_MOST_MARKS])
        self.after.show_text(after if after == before else squeezed(after))
        self.after.text.setPlaceholderText("Nothing is left." if before.strip() else "")
