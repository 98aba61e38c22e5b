"""The language model in the Label workspace: the card that asks it, and its score beside our model's."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.engine.asking.client import lacking
from workbench.engine.base.number_format import interval, percent
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.labels.origins import LANGUAGE_MODEL
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.labelling.language_model import SideBySide, disagreements
from workbench.engine.model.metrics import ACCURACY
from workbench.gui.dialogs.asking import AskDialog
from workbench.gui.dialogs.install_offer import offer_install
from workbench.gui.state.app_state import ASK_JOB, AppState
from workbench.gui.state.labelling import LabellingState
from workbench.gui.widgets.basic import Note, button, having, label
from workbench.gui.widgets.layouts import Card, column
from workbench.gui.widgets.text_size import fix_width

_DISAGREEMENTS_JOB = "find disagreements"


class AskCard(Card):
    def __init__(self, state: AppState) -> None:
        self._state, self._labelling = state, state.part(LabellingState)
        note, ask = Note(), having(button("", self._ask), objectName="ask-language-model")
        super().__init__("Ask a language model", note, ask)
        self.note, self.ask = note, ask
        for signal in (state.status_changed, self._labelling.reset):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        corpus, busy = self._state.corpus, self._state.jobs.running(ASK_JOB)
        asked = corpus is not None and corpus.asked is not None
        self.ask.setEnabled(self._labelling.ready and not busy and len(corpus.classes if corpus else ()) > 1)
        self.ask.setText("Asking…" if busy else "Ask again…" if asked else "Set it up…")
        if corpus and asked:
            labels = counted(len(corpus.labelled_by(LANGUAGE_MODEL)), "label")
            self.note.setText(f"{labels} came from {corpus.asked_with.model[:30] or 'one'}.")
        elif len(corpus.classes if corpus else ()) < 2:
            self.note.setText("Optional. An AI service can label your texts. First name two classes or more.")
        else:
            self.note.setText(
                "Optional. Your texts are sent to an AI service, which labels them. Nothing is sent until "
                "you agree."
            )

    def _ask(self) -> None:
        if (session := self._labelling.session) and not offer_install(
            self, self._state, lacking(), self._ask
        ):
            AskDialog(self.window(), self._state, session).open()


class SideBySideView(QWidget):
    """Both scores on the same checks, and the way to the texts on which the two models differ."""

    def __init__(self, state: AppState, width: int) -> None:
        super().__init__()
        self._state, self._labelling = state, state.part(LabellingState)
        self._compared: tuple[Evaluation | None, SideBySide | None] = None, None
        grid, self.note = QGridLayout(), Note()
        self.names = [label("Your model"), label("Language model")]
        self.scores = [label(role="heading") for _ in self.names]
        self.intervals = [label(role="muted") for _ in self.names]
        for line, parts in enumerate(zip(self.names, self.scores, self.intervals, strict=True)):
            for place, part in enumerate(parts):
                grid.addWidget(part, line, place)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(3, 1)
        self.differ = button("See where the two disagree", self._find_disagreements, "link")
        fix_width(self.note, width)
        self.setLayout(column(grid, self.note, self.differ, spacing=4))

    def show_checks(self, checks: Evaluation | None) -> bool:
        """Returns whether there are two scores to show."""
        if checks is not self._compared[0]:
            self._compared = checks, SideBySide.of(checks) if checks else None
        corpus, both = self._state.corpus, self._compared[1]
        asked = corpus is not None and corpus.asked is not None
        both = both if asked else None
        self.setVisible(asked)
        self.differ.setVisible(corpus is not None and len(corpus.labelled_by(LANGUAGE_MODEL)) > 0)
        for part in (*self.names, *self.scores, *self.intervals):
            part.setVisible(both is not None)
        if both is None:
            unasked = "Ask the language model again, so that these checks measure it too."
            self.note.setText(unasked if checks else "The same check will measure the language model.")
            return False
        for score, span, found in zip(self.scores, self.intervals, (both.ours, both.theirs), strict=True):
            score.setText(percent(found.accuracy, 0))
            span.setText(f"right, {interval(found.interval, 0)}")
        ours, theirs = both.ours.main, both.theirs.main
        main = f" Their {ours.metric.title} is {ours.written} and {theirs.written}." * (
            ours.metric != ACCURACY
        )
        some = f"Measured on the {len(both.ours):,} checks that the language model was asked about. "
        self.note.setText(some * bool(both.left_out) + both.verdict + main)
        return True

    def _find_disagreements(self) -> None:
        if (session := self._labelling.session) is None:
            return

        def landed(hints: dict[int, str]) -> None:
            if session is not self._labelling.session:
                return
            if hints:
                self._state.tab_wanted.emit("one_by_one")
                self._labelling.disagreements_wanted.emit(hints)
            else:
                self._state.notify("Your model agrees with every label of the language model.")

        work = partial(disagreements, session.experiment, session.project.recipe, session.visible)
        self._state.jobs.start(_DISAGREEMENTS_JOB, "Comparing the two models", work, landed)
