"""Checking a batch at random, and the line that says what its shares rest on."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from workbench.engine.applying.batches import next_checks, start_checking, with_check
from workbench.engine.applying.label_counts import FEWEST_CHECKS
from workbench.engine.applying.report.sentences import more_checks_line
from workbench.engine.base.phrases import natural_order
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.labelling.estimate import CHECKS_AT_ONCE
from workbench.gui.dialogs.prompts import Dialog
from workbench.gui.state.applying import ApplyingState
from workbench.gui.tabs.label.class_keys import KEYS, ClassFinder, ClassKeys
from workbench.gui.tabs.label.text_card import TextCard
from workbench.gui.widgets.basic import Choice, Note, button, label, set_role, set_text_or_hide
from workbench.gui.widgets.layouts import Item, column, grow, row

_MARGINS = (0.01, 0.02, 0.03, 0.05, 0.1)
_LISTED = 12
_NOT_KEPT = (
    "These texts are not part of a project, so your checks are not saved. To keep them, export your sheet "
    "with labels from the Results tab."
)


def _in_key_order(classes: Sequence[str], corpus: Corpus | None) -> list[str]:
    """As in the Label workspace, so that a habit formed there does not give wrong answers here."""
    names = set(classes) - {NONE}
    usual = [name for name in corpus.full_codebook.names if name in names] if corpus else []
    return [*usual, *sorted(names - set(usual), key=natural_order)]


class CheckDialog(Dialog):
    """It never shows the model's answer, which would sway the user's. Each answer is kept at once."""

    def __init__(self, parent: QWidget, applying: ApplyingState) -> None:
        super().__init__(parent, "Check at random")
        assert applying.outcome and applying.batch
        self._applying, corrected = applying, applying.outcome.corrected
        self._batch = start_checking(applying.batch, corrected)
        self.rows, self.answered = next_checks(self._batch, CHECKS_AT_ONCE).tolist(), 0
        self._model, self._ticked = corrected.model, list[str]()
        self._classes = _in_key_order(self._model.classes, applying.state.corpus)
        self.place, self.card = label(role="heading"), TextCard()
        self.keys, self.finder, self._chosen = ClassKeys(), ClassFinder(_LISTED), label(wrap=True)
        self.keys.chosen.connect(self._choose)
        self.finder.chosen.connect(self._choose)
        # It hides itself after each use, but here it is the only way to answer.
        self.finder.closed.connect(lambda: QTimer.singleShot(0, self, self._offer))
        self.finder.note.hide()
        keyed = len(self._classes) <= KEYS
        self.none = button("0  None of these" if keyed else "None of these", lambda: self._answer((NONE,)))
        self.next = button("Next text", self._confirm, "primary")
        self.back = button("Go back one", self._go_back, "link")
        self.next.setVisible(self._model.multi_label)
        self._chosen.setVisible(self._model.multi_label)
        for each in (self.none, self.next, self.back):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        how = "Press a class's number." if keyed else "Type part of a class's name, and press Enter."
        how += " Choose every label that fits, and then press Next text." * self._model.multi_label
        hint = Note(
            f"{how} The model's answer is hidden. You can stop at any time, and your answers are kept."
        )
        close = self.button_box(QDialogButtonBox.StandardButton.Close)
        close.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        answers = row(self.none, self.next, self.back, None, close)
        self.lay_out(self.place, grow(self.card), self._chosen, self.keys, self.finder, hint, answers)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(720, 440 if keyed else 540)
        self.finished.connect(self._finish)
        self._show()
        if keyed:
            self.setFocus()

    def _show(self) -> None:
        self._ticked = []
        self.place.setText(f"Text {self.answered + 1} of {len(self.rows)}: which class is it?")
        self.card.show_row(self._batch.corpus, self.rows[self.answered], "", blind=True)
        self.back.setEnabled(self.answered > 0)
        self._offer()

    def _offer(self) -> None:
        self._chosen.setText(f"Chosen: {', '.join(self._ticked) or 'nothing yet'}")
        self.next.setEnabled(bool(self._ticked))
        self.keys.setVisible(len(self._classes) <= KEYS)
        if len(self._classes) <= KEYS:
            self.keys.offer(self._classes, self._ticked, self._applying.palette, self._model.codebook, "✓")
        else:
            self.finder.start([*self._classes, NONE], naming=False)

    def _choose(self, name: str) -> None:
        if name == NONE or not self._model.multi_label:
            self._answer((name,))
        else:
            self._ticked = [each for each in self._classes if (each in self._ticked) != (each == name)]
            self._offer()

    def _confirm(self) -> None:
        if self._ticked:
            self._answer(tuple(self._ticked))

    def _answer(self, answers: Answers) -> None:
        if self.answered == len(self.rows):
            return
        self._keep(answers)
        self.answered += 1
        if self.answered < len(self.rows):
            self._show()
        else:
            self.accept()

    def _go_back(self) -> None:
        if self.answered:
            self.answered -= 1
            self._keep(())
            self._show()

    def _keep(self, answers: Answers) -> None:
        self._batch = with_check(self._batch, self.rows[self.answered], answers)
        self._applying.change_batch(self._batch)

    def _finish(self) -> None:
        if self.answered and not self._applying.in_project:
            self._applying.state.notify(_NOT_KEPT, level="warning", topic="checks")
        self._applying.outdated.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() == "0":
            self._answer((NONE,))
        elif event.text() in map(str, range(1, KEYS + 1)):
            self.keys.press(int(event.text()) - 1)
        elif event.key() == Qt.Key.Key_Backspace:
            self._go_back()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._confirm()
        else:
            super().keyPressEvent(event)


class CheckBar(QWidget):
    """What the shares rest on, how many more checks they need, and the button that starts those."""

    def __init__(self, applying: ApplyingState, *beside: Item) -> None:
        super().__init__()
        self._applying, self.basis = applying, label(wrap=True)
        self.check = button("", self._check)
        titles = ((f"within {100 * each:g} point{'s' * (each > 0.01)}", each) for each in _MARGINS)
        self.margin = Choice("How exact the shares should be", titles)
        self.margin.activated.connect(lambda: applying.set_margin(self.margin.currentData()))
        self.setLayout(column(self.basis, row(self.check, self.margin, None, *beside), spacing=4))

    def refresh(self) -> None:
        applying, outcome = self._applying, self._applying.outcome
        assert outcome and applying.texts
        shares = outcome.findings.shares
        lines = [shares.note or shares.basis, more_checks_line(shares, applying.margin)]
        if shares.checks and not (shares.sample or shares.exact):
            lines.append(f"You have checked {shares.checks}. They are used once there are {FEWEST_CHECKS}.")
        set_text_or_hide(self.basis, " ".join(filter(None, lines)))
        left = min(CHECKS_AT_ONCE, shares.texts - shares.by_people)
        self.check.setText(f"Check {left} more" if shares.checks else f"Check {left} at random")
        # The corpus has a random pool of its own, which the Label workspace checks.
        can_check = outcome.results.model.has_standalone_texts and not applying.texts.is_corpus
        self.check.setVisible(can_check and left > 0)
        set_role(self.check, "" if shares.corrected else "primary")
        self.margin.show_value(applying.margin)
        self.margin.setVisible(shares.sample is not None and not shares.exact)

    def _check(self) -> None:
        outcome, batch = self._applying.outcome, self._applying.batch
        if outcome and batch and len(next_checks(start_checking(batch, outcome.corrected), 1)):
            CheckDialog(self, self._applying).open()
