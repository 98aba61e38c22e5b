"""Turning a corpus into a word-sense task."""

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import name_target
from workbench.engine.corpus.targets import inflections
from workbench.engine.runs.experiment import check_classes
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import having
from workbench.gui.widgets.wording import tally

_GUIDE = (
    "Use this if your labels are the meanings (senses) of one word. The model then looks at the words "
    "around it. Workbench finds English forms such as plurals. For another language, list the forms with "
    "commas: banco, bancos."
)


class TargetDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, corpus: Corpus) -> None:
        word = having(QLineEdit(placeholderText="serve"), accessibleName="Target word")
        super().__init__(parent, state, "Name a target word", _GUIDE, "Use this word", word)
        self._corpus, self._senses, self.word = corpus, corpus, word
        self.outcome.setMinimumHeight(5 * self.fontMetrics().lineSpacing())
        word.textChanged.connect(self._look)
        self._look()

    def _look(self) -> None:
        corpus, word = self._corpus, self.word.text().strip()
        if not word:
            self.stop_work()
            self.say("", ready=False)
            return

        def find(progress: Progress) -> tuple[Corpus, list[str]]:
            senses = name_target(corpus, word, progress)
            check_classes(senses)
            return senses, sorted(inflections(word))

        self.work("Searching", find, lambda found: self._show(*found))

    def _show(self, senses: Corpus, forms: list[str]) -> None:
        self._senses = senses
        lines = [f"Looks for {', '.join(forms):.160}.", f"Found in {tally(senses)}."]
        if lost := len(self._corpus) - len(senses):
            lines.append(f"Leaves out the other {lost:,}, until you undo this.")
        self.say("\n".join(lines), ready=True)

    def submit(self) -> None:
        senses = self._senses
        self.edit(self._corpus, f"name the target {self.word.text().strip():.30}", lambda _: senses)
