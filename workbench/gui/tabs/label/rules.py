"""Words, phrases and patterns that label texts, each with how well it does."""

from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.memo import Memo
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins
from workbench.engine.labelling.rules import (
    Rule,
    RuleReport,
    Votes,
    parse_rules,
    read_rules,
    rules_text,
    suggested_rules,
)
from workbench.gui.dialogs.prompts import ask_files
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import start_relabelling
from workbench.gui.tabs.label.base import LabelTab
from workbench.gui.tabs.label.rounds import Rounds
from workbench.gui.widgets.basic import Note, button, monospaced_box, tip
from workbench.gui.widgets.cells import Column, Value, count_cell
from workbench.gui.widgets.layouts import Card, column, grow, row
from workbench.gui.widgets.table import Table

JOB = "judge rules"
_MATCHES_BYTES = 100_000_000
_HINT = "refund: money back\nrefund: return*\ndelivery: late OR lost"
_SYNTAX = (
    "Write a class, a colon, and the words to look for. A star stands for any ending: return* also finds "
    "“returned”. For a search pattern (a regular expression), use slashes: /not (yet )?arrived/ finds "
    "“not arrived” and “not yet arrived”."
)
_GUIDE = (
    "On each line, write a class, a colon and the words to find. A star stands for any ending. Join words "
    "with AND, OR or NOT. A rule never replaces your own label."
)


class RulesTab(LabelTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._written: tuple[Rule, ...] = ()
        self._suggested: list[Rule] = []
        self._matches = Memo(_MATCHES_BYTES)
        self.editor, self.outcome = monospaced_box("Rules", _HINT), Note(_GUIDE)
        self.editor.setToolTip(tip(_SYNTAX))
        self.editor.setTabChangesFocus(True)
        self.apply = button("Use them", self._apply, "primary", "Ctrl+Enter")
        self.table, self.words = Table("Rules", sortable=True), Table("Suggested words")
        self.rounds = Rounds(state)
        self._lay_out()
        QShortcut(QKeySequence("Ctrl+Return"), self.editor, self.apply.click)
        self.editor.textChanged.connect(self._follow_typing)
        self.words.activated.connect(self._add_word)
        self.labelling.reset.connect(self._start_afresh)
        for signal in (state.corpus_changed, self.labelling.model_changed):
            signal.connect(self._show)

    def _lay_out(self) -> None:
        self._none_yet, self._about_words = Note(), Note()
        controls = (button("From a file…", self._open, "link"), self.apply)
        written = Card("Rules", grow(self.editor), self.outcome, controls=controls)
        judged = Card("What each rule matches", self._none_yet, grow(self.table))
        further = Card("Suggested words", self._about_words, grow(self.words))
        upper = row(grow(written, 2), grow(judged, 3), spacing=6)
        lower = row(grow(further, 2), grow(self.rounds, 3), spacing=6)
        self.lay_out(column(grow(upper), grow(lower)))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _start_afresh(self) -> None:
        self._matches, self._written = Memo(_MATCHES_BYTES), ()
        self.editor.clear()
        self._show()

    def _follow_typing(self) -> None:
        changed = self.editor.toPlainText().strip() != rules_text(self._written).strip()
        self.apply.setEnabled(changed and self.labelling.ready)
        self.outcome.say(self.labelling.unsuitable or _GUIDE)

    def _open(self) -> None:
        if (corpus := self.state.corpus) is not None and (paths := ask_files(self, "Open a file of rules")):
            try:
                self._add([rule for path in paths for rule in read_rules(path, corpus.classes)])
            except WorkbenchError as error:
                self.outcome.refuse(error)

    def _add_word(self) -> None:
        if (line := self.words.current) is not None:
            self._add([self._suggested[line]])

    def _add(self, rules: list[Rule]) -> None:
        self.editor.setPlainText(f"{self.editor.toPlainText().strip()}\n{rules_text(rules)}".lstrip())
        self._apply()

    def _apply(self) -> None:
        corpus, rows, matches = self.state.corpus, self.labelling.visible, self._matches
        if corpus is None or not self.labelling.ready:
            return
        try:
            rules = parse_rules(self.editor.toPlainText(), corpus.classes)
        except WorkbenchError as error:
            self.outcome.refuse(error)
            return
        start_relabelling(
            self.state,
            corpus,
            "change the rules",
            lambda progress: Votes.of(corpus, rows, rules, progress, matches).relabelling(corpus),
            self.outcome.refuse,
        )

    def _show(self) -> None:
        corpus, matches = self.state.corpus, self._matches
        rows, predictions = self.labelling.visible, self.labelling.predictions
        if corpus is None or not self.isVisible():
            return
        if corpus.rules != self._written:
            self._written = corpus.rules
            self.editor.setPlainText(rules_text(corpus.rules))
        self._follow_typing()

        def work(progress: Progress) -> tuple[list[RuleReport], list[Rule]]:
            reports = Votes.of(corpus, rows, corpus.rules, progress, matches).reports(corpus)
            return reports, suggested_rules(corpus, predictions.model) if predictions else []

        ruled = len(corpus.labelled_by(origins.RULE))
        summary = (
            f"The rules label {counted(ruled, 'text')}. They skip the texts for random checks, and any text "
            "that matches two classes equally."
        )
        self._none_yet.setText(summary if corpus.rules else "Write some rules, and press “Use them”.")
        self.state.jobs.start(
            JOB, "Judging the rules", work, lambda found: self._fill(*found), self.outcome.refuse
        )

    def _fill(self, reports: list[RuleReport], suggested: list[Rule]) -> None:
        def agreement(line: int) -> Value:
            each = reports[line]
            return (
                Value(f"{each.agreed:,} of {each.judged:,}", each.agreed / each.judged)
                if each.judged
                else Value("–", -1)
            )

        columns = [
            Column("rule", lambda line: f"{reports[line].label}: {reports[line].pattern}", stretch=True),
            Column(
                "texts",
                lambda line: count_cell(reports[line].covered),
                56,
                help="How many texts the rule matches.",
            ),
            Column(
                "texts in conflict",
                lambda line: count_cell(reports[line].conflicts),
                118,
                help="How many of those texts also match a rule of another class.",
            ),
            Column(
                "same as your label",
                agreement,
                130,
                help="Of the matching texts that you labelled yourself, how many you gave the rule's class.",
            ),
        ]
        self.table.show_columns(columns, len(reports))
        self._suggested = suggested
        about = "After you label some texts of different classes, this suggests words for new rules."
        if suggested:
            about = "The model relies on these words. Double-click one to make it a rule."
        elif (recipe := self.state.recipe) and not ("weights" in recipe.learner.shows or self.state.costly):
            about = f"{recipe.learner.title} has no weights for words, so it cannot suggest any."
        self._about_words.setText(about)
        self.words.show_rows(("class", "word"), suggested, (0, 1))
