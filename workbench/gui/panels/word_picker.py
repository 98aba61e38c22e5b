"""For a corpus of many target words: which one the plots show, and a table of them all.

With several labels a text, it chooses the label that is set against the rest.
"""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.engine.base.number_format import percent
from workbench.engine.base.progress import Progress, checked
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.model.metrics import ACCURACY
from workbench.engine.runs.facets import facets_of
from workbench.engine.runs.run import Run
from workbench.engine.runs.target_words import by_part_of_speech, by_word
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Choice, button, tip
from workbench.gui.widgets.cells import Row, accuracy_cells, count_cell, percent_cell, signed_cell
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.table import Table


def _row(name: str, part: Evaluation) -> Row:
    gain = signed_cell(100 * part.score(ACCURACY).gain_over_baseline, 1)
    return name, count_cell(len(part)), *accuracy_cells(part), percent_cell(part.baseline), gain


def _tables(run: Run, progress: Progress) -> tuple[list[Row], list[Row], str]:
    """A row for each word, one for each part of speech, and a sentence on them all."""
    assert run.measured is not None
    words, totals = (
        [_row(name, part) for name, part in checked(parts.items(), progress)]
        for parts in (by_word(run), by_part_of_speech(run))
    )
    accuracy, baseline = percent(run.measured.accuracy), percent(run.measured.baseline)
    return (
        words,
        totals,
        f"The accuracy over all words is {accuracy}. Always choosing each word's commonest sense scores "
        f"{baseline}.",
    )


class WordPicker(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._words: tuple[str, ...] = ()
        self._choice = Choice("Target word").shrinkable(10)
        self._choice.setObjectName("word")
        self._choice.currentIndexChanged.connect(lambda: state.set_task(self._choice.currentData()))
        self._all = button(
            "All…", self._show_table, "link", "Show a table with the score for each target word."
        )
        self._all.setObjectName("words")
        self._label = Choice("Label to show").shrinkable(16)
        self._label.setObjectName("facet")
        self._label.setToolTip(
            tip("Choose the label to show in the boundary plot, the confusion matrix and the threshold view.")
        )
        self._label.activated.connect(lambda: state.set_label(self._label.currentData()))
        self.setLayout(row(self._label, self._choice, self._all, spacing=4))
        self.hide()
        state.run_changed.connect(self._show)

    def _show(self) -> None:
        run = self._state.run
        words = run.corpus.task_names if run and run.corpus.tasks else ()
        if words != self._words:
            self._words = words
            self._choice.fill((word, word) for word in words)
        self._choice.show_value(self._state.task)
        self._all.setEnabled(bool(run and run.measured))
        labels = facets_of(run) if run else []
        self._label.fill((f"{name} or not", name) for name in labels)
        self._label.show_value(self._state.label or next(iter(labels), ""))
        for widget, wanted in ((self._label, labels), (self._choice, words), (self._all, words)):
            widget.setVisible(bool(wanted))
        self.setVisible(bool(words or labels))

    def _show_table(self) -> None:
        if (run := self._state.run) and run.measured:
            self._state.jobs.start("words", "Scoring each word", partial(_tables, run), self._open_table)

    def _open_table(self, found: tuple[list[Row], list[Row], str]) -> None:
        parts, totals, text = found
        words, view, summary = (
            [str(each[0]) for each in parts],
            Table("Words", sortable=True),
            Table("Parts of speech"),
        )
        view.mark_sorted((0, False))
        for table, title, shown in ((view, "word", parts), (summary, "part of speech", totals)):
            header = (title, "scored", "accuracy", "95% interval", "commonest sense", "gain")
            table.show_rows(header, shown, range(6))
        summary.fit_height()
        view.choose(words.index(self._state.task) if self._state.task in words else 0)

        def choose() -> None:
            if view.current is not None:
                self._state.set_task(words[view.current])

        dialog = Question(self, "Target words", text, "Show this word", choose, summary, view)
        summary.setVisible(bool(totals))
        view.doubleClicked.connect(dialog.accept)
        dialog.resize(820, 560)
        dialog.open()
