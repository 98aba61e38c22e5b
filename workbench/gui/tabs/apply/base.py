"""The base of Apply's tabs. It names the model and the texts, and says so when either is missing."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from workbench.engine.base.phrases import counted
from workbench.engine.corpus.labels.origins import SAMPLED
from workbench.gui.dialogs.install_offer import InstallButton
from workbench.gui.dialogs.prompts import ask_files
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
        self.choose = button("Choose texts…", self._choose_files, "link", "Or drop them on the window.")
        self.close_model = button(
            "Close the model", self.applying.close_model, "link", "Go back to the run in view."
        )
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
        line = row(grow(self.about), self._column_title, self.text_column, self.choose, self.close_model)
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
        self._catch_up()
        self._show()

    def _catch_up(self) -> None:
        if self.isVisible():
            self.applying.catch_up()

    def _show(self) -> None:
        if not self.isVisible():
            return
        applying, outcome, texts = self.applying, self.applying.outcome, self.applying.texts
        about = f"Using {applying.name}"
        if outcome and texts:
            about = f"{texts.name}: {counted(len(outcome.results), 'text')}, labelled by {applying.name}"
        self.about.setText(f"{about}. Files that you drop here are labelled." if applying.source else "")
        self.choose.setVisible(applying.source is not None)
        self.close_model.setVisible(applying.saved is not None)
        self._offer_columns()
        ready = (outcome if self.needs_texts else applying.model) is not None
        self._pages.setCurrentIndex(int(ready))
        if ready:
            self.refresh()
            return
        invitation = f"Drop new texts here, and {applying.name} will label them.\nYour file is not changed."
        waiting = invitation if self.needs_texts else "Fitting the model…"
        self.message.setText(with_controls(applying.problem) or (waiting if applying.source else _NO_MODEL))
        self._install.show_for(applying.problem)
        corpus = self.state.corpus
        offers = self.needs_texts and texts is None and self.state.run is not None and not applying.saved
        came_labelled = len(corpus.labelled_by(*SAMPLED)) if corpus else 0
        self.own.setText("Or label the corpus's own unlabelled documents")
        self.whole.setText(
            f"Or label all {len(corpus or ()):,} documents of the corpus, for a report on the whole"
        )
        self.whole.setVisible(offers and came_labelled < len(corpus or ()))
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
            widget.setVisible(bool(chosen) and len(roles) > 1 and self.needs_texts)

    def _choose_column(self) -> None:
        if texts := self.applying.texts:
            self.applying.label_files(texts.paths, self.text_column.currentData())

    def _choose_files(self) -> None:
        if paths := ask_files(self, "Choose texts to label"):
            self.applying.label_files(paths)
