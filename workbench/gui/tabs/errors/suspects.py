"""Labels that are probably wrong, corrected in place."""

from collections.abc import Hashable

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import relabel
from workbench.engine.labelling.suspects import Suspects, find_suspects
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import start_edit
from workbench.gui.tabs.errors.views import ErrorView
from workbench.gui.views.evidence_pane import EvidencePane, snippet
from workbench.gui.widgets.basic import Choice, Note, button, label
from workbench.gui.widgets.cells import Row, Value, class_cell, labels_cell
from workbench.gui.widgets.layouts import Card, column, grow, row
from workbench.gui.widgets.table import Table


class SuspectsView(ErrorView):
    """Lists labels that cross-validation contradicts. The list stays still while they are corrected."""

    def __init__(self, state: AppState, pane: EvidencePane) -> None:
        super().__init__(state, pane)
        self._found: Suspects | None = None
        self._found_for: Hashable = None
        self.table, self.caption = Table("Suspect labels"), Note()
        self.table.chosen.connect(self._read)
        self.label = Choice("The right label").shrinkable(14)
        self.correct = button("Correct the label", self._correct, "primary")
        self.again = button(
            "Rank again", self._rank_again, "link", "Train again with your corrections, and make a new list."
        )
        correcting = row(label("It should be"), self.label, self.correct, None)
        card = Card("Suspect labels", grow(self.table), correcting, self.caption, controls=[self.again])
        self.setLayout(column(card))
        state.corpus_changed.connect(self._follow_edit)
        state.split_changed.connect(self._follow_edit)

    def _subject(self) -> Hashable:
        """What the list depends on, beside the labels."""
        corpus, recipe = self.state.corpus, self.state.recipe
        assert corpus is not None and recipe is not None
        return id(corpus.ids), corpus.classes, recipe.features, recipe.protocol, recipe.seed

    def say(self, message: str) -> None:
        self._found = None
        self.table.clear()
        self.caption.setText(message)
        self.correct.setEnabled(False)

    def show_run(self, run: Run) -> None:
        subject, project = self._subject(), self.state.project
        assert project is not None
        if self._found and subject == self._found_for:
            self._read(self.table.current)
            return
        experiment, recipe = project.experiment, project.recipe

        def work(progress: Progress) -> Suspects:
            experiment.check(recipe)
            return find_suspects(experiment, recipe, experiment.split(recipe, progress), progress)

        self.show_problem("Cross-validating…")
        self.compute("Looking for suspect labels", work, lambda found: self._show(found, subject))

    def _show(self, found: Suspects, subject: Hashable) -> None:
        if subject != self._subject():
            self.invalidate()
            return
        self._found, self._found_for = found, subject
        self.correct.setText("Correct the label" if found.run.scheme.exclusive else "Add the label")
        self.caption.setText(
            f"A model that was not trained on them disagrees with {len(found.rows):,} of the "
            f"{found.run.evaluated:,} labels outside the test set. Read each text before you correct its "
            "label. If you only copy the model's answers, its score rises even when it is wrong."
        )
        self._fill(0)

    def _fill(self, chosen: int) -> None:
        found, corpus = self._found, self.state.corpus
        assert found is not None and corpus is not None

        def line(number: int) -> Row:
            row = int(found.rows[number])
            changed = corpus.labels[row] != found.run.corpus.labels[row]
            suggested = (
                Value("corrected", bold=True) if changed else class_cell(corpus, found.suggested[number])
            )
            return labels_cell(corpus.labels[row], corpus.palette), suggested, snippet(corpus, row)

        bar = self.table.verticalScrollBar()
        scrolled = bar.value()
        self.table.fill(("label", "suggested", "document"), len(found.rows), line, (2,), widest=120)
        bar.setValue(scrolled)
        self.correct.setEnabled(bool(len(found.rows)))
        self.table.choose(min(chosen, len(found.rows) - 1))

    def _follow_edit(self) -> None:
        if self._found and self._subject() == self._found_for:
            self._fill(self.table.current or 0)
        elif self._found:
            self._rank_again()

    def _rank_again(self) -> None:
        self.say("Cross-validating…")
        self.invalidate()

    def _read(self, number: int | None) -> None:
        if not self.isVisible():
            return
        if self._found is None or number is None:
            self.pane.clear()
            return
        run, row = self._found.run, int(self._found.rows[number])
        offered = run.corpus.offered(run.corpus.tasks[row] if run.corpus.tasks else "")
        self.label.fill((run.corpus.classes[at],) * 2 for at in offered)
        self.label.show_value(run.corpus.classes[self._found.suggested[number]])
        self.pane.read_one(run, row, f"Document {run.corpus.ids[row]}")

    def _correct(self) -> None:
        corpus, number = self.state.corpus, self.table.current
        if self._found is None or corpus is None or number is None:
            return
        row = int(self._found.rows[number])
        name = corpus.corrected(row, self.label.currentData())

        def move_on() -> None:
            if self._found and self.table.current == number:
                self.table.choose(number + 1)

        if corpus.labels[row] == (name,):
            move_on()
        else:
            description = f"label document {corpus.ids[row]:.30} as {name:.30}"
            start_edit(self.state, corpus, description, lambda _: relabel(corpus, [row], name), move_on)
