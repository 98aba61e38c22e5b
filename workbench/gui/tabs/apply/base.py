"""The base of Apply's tabs. It names the model and the texts, and says so when either is missing."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from workbench.engine.applying.batches import checks_of
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.labels.origins import SAMPLED
from workbench.gui.dialogs.install_offer import InstallButton
from workbench.gui.dialogs.prompts import Question, ask_files
from workbench.gui.state.app_state import AppState
from workbench.gui.state.applying import ApplyingState
from workbench.gui.widgets.basic import Choice, ElidedLabel, Note, button, label, set_role
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row
from workbench.gui.widgets.wording import with_controls

_NO_MODEL = "There is no model yet. Train one, or drop a saved model here."


class ApplyTab(QWidget):
    needs_texts = True

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state, self.applying = state, state.part(ApplyingState)
        self.about, self.message = ElidedLabel(role="muted"), Note()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._column_title = label("Text column", "muted")
        self.text_column = Choice("Text column").shrinkable(12)
        self.text_column.activated.connect(self._choose_column)
        self.choose = button(
            "Open a file of texts…", self._choose_files, "link", "Or drop them on the window."
        )
        self.close_model = button(
            "Close the model", self.applying.close_model, "link", "Go back to the run in view."
        )
        self.batch_choice = Choice("Batch").shrinkable(14)
        self.batch_choice.activated.connect(self._choose_batch)
        self.again = button(
            "", self._label_again, "link", "A batch keeps its labels until you ask for new ones."
        )
        self.remove = button("Remove batch", self._remove, "link", "Take this batch out of the project.")
        self.own = button("", self.applying.label_the_corpus, "link")
        self.whole = button("", self.applying.label_the_whole_corpus, "link")
        self.leave_out = button("Leave them out", self.applying.leave_sealed_out, "primary")
        self.show_sealed = button("Show them, and open the test set", self.applying.show_sealed)
        self._install = InstallButton(state)
        choices = ([self._install], [self.leave_out, self.show_sealed], [self.own], [self.whole])
        empty = Card("", column(None, self.message, *(row(None, *some, None) for some in choices), None))
        set_role(empty, "drop")
        self._pages = QStackedWidget()
        self._pages.addWidget(empty)
        line = row(
            self.batch_choice,
            self.remove,
            grow(self.about),
            self.again,
            self._column_title,
            self.text_column,
            self.choose,
            self.close_model,
        )
        self.setLayout(column(line, self._pages))
        self.applying.outdated.connect(self._catch_up)
        self.applying.changed.connect(self._show)

    def lay_out(self, content: QLayout) -> None:
        self._pages.addWidget(boxed(content))

    def refresh(self) -> None:
        """Fill the tab. This is called once there is a model, and labelled texts if it `needs_texts`."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.needs_texts:
            self.applying.watchers.add(self)
        self._catch_up()
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.applying.watchers.discard(self)

    def _catch_up(self) -> None:
        if self.isVisible():
            self.applying.catch_up()

    def _show(self) -> None:
        if not self.isVisible():
            return
        applying, outcome, texts = self.applying, self.applying.outcome, self.applying.texts
        about = f"Using {applying.name}"
        if outcome and texts and self.needs_texts:
            size = counted(len(outcome.results), "text")
            about = f"{texts.name}: {size}, labelled by {applying.name}"
            if applying.in_project:
                about = f"{size}, given to the model of run {outcome.batch.model.run}"
        invitation = "Drop a file here, and the model will label its texts."
        if outcome and self.needs_texts:
            invitation = "To label more texts, drop another file here."
        self.about.setText(f"{about}. {invitation}" if applying.source else "")
        self.choose.setVisible(applying.source is not None)
        self.close_model.setVisible(applying.saved is not None)
        self._offer_columns()
        self._offer_batches()
        ready = (outcome if self.needs_texts else applying.model) is not None
        self._pages.setCurrentIndex(int(ready))
        if ready:
            self.refresh()
            return
        invitation = f"Drop new texts here, and {applying.name} will label them.\nYour file is not changed."
        waiting = invitation if self.needs_texts else "Training the model…"
        self.message.setText(with_controls(applying.problem) or (waiting if applying.source else _NO_MODEL))
        self._install.show_for(applying.problem)
        corpus = self.state.corpus
        offers = self.needs_texts and texts is None and self.state.run is not None and not applying.saved
        came_labelled = len(corpus.labelled_by(*SAMPLED)) if corpus else 0
        self.own.setText("Or label the corpus's own unlabelled documents")
        self.whole.setText(f"Or make a report on all {len(corpus or ()):,} texts of the corpus")
        self.whole.setVisible(offers and self._has_unlabelled())
        self.own.setVisible(offers and 0 < came_labelled < len(corpus or ()))
        for choice in (self.leave_out, self.show_sealed):
            choice.setVisible(applying.withheld is not None)

    def _offer_columns(self) -> None:
        outcome, texts = self.applying.outcome, self.applying.texts
        roles = outcome.results.corpus.roles if outcome and texts and texts.paths else {}
        chosen = [name for name, role in roles.items() if role == "text"]
        self.text_column.fill((name, name) for name in roles)
        self.text_column.show_value(chosen[0] if chosen else None)
        for widget in (self._column_title, self.text_column):
            widget.setVisible(bool(chosen) and len(roles) > 1 and self.needs_texts and not self._checks())

    def _checks(self) -> int:
        return len(checks_of(self.applying.batch)) if self.applying.batch else 0

    def _offer_batches(self) -> None:
        applying, batches, record = self.applying, self.applying.batches, self.state.record
        batch = applying.batch if applying.in_project and self.needs_texts else None
        # A batch hides the link to the whole corpus, which would otherwise be out of reach.
        whole = ["The whole corpus"] * self._has_unlabelled()
        self.batch_choice.fill(
            (name, at) for at, name in enumerate([*(each.name for each in batches), *whole])
        )
        self.batch_choice.setPlaceholderText("Batches")
        shown = len(batches) if applying.texts and applying.texts.is_corpus else None
        self.batch_choice.show_value(batches.index(batch) if batch in batches else shown)
        self.batch_choice.setVisible(bool(batches) and self.needs_texts)
        self.remove.setVisible(batch is not None)
        self.again.setText(f"Label again with run {record.number}" if record else "")
        self.again.setVisible(bool(batch and record and record.number != batch.model.run))

    def _has_unlabelled(self) -> bool:
        corpus = self.state.corpus
        return corpus is not None and len(corpus.labelled_by(*SAMPLED)) < len(corpus)

    def _choose_batch(self, at: int) -> None:
        if at < len(self.applying.batches):
            self.applying.show_batch(self.applying.batches[at])
        else:
            self.applying.label_the_whole_corpus()

    def _label_again(self) -> None:
        assert self.applying.batch is not None
        again = partial(self.applying.show_batch, self.applying.batch, again=True)
        if not (checks := self._checks()):
            again()
            return
        text = (
            f"Your {counted(checks, 'random check')} measured the labels that this batch has now, and cannot "
            "measure new ones. Your answers will be kept as ordinary labels, but the shares will need new "
            "checks."
        )
        Question(self, "Label this batch again", text, "Label again", again).open()

    def _remove(self) -> None:
        assert self.applying.batch is not None
        lost = f" Its {counted(self._checks(), 'random check')} will be lost." if self._checks() else ""
        text = f"Take {self.applying.batch.name:.80} out of the project?{lost} Your file is not changed."
        Question(self, "Remove this batch", text, "Remove", self.applying.remove_batch).open()

    def _choose_column(self) -> None:
        if texts := self.applying.texts:
            self.applying.label_files(texts.paths, self.text_column.currentData())

    def _choose_files(self) -> None:
        if paths := ask_files(self, "Choose texts to label"):
            self.applying.label_files(paths)
