"""Labelling texts one at a time, by keyboard."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QTabBar

from workbench.engine.base.arrays import Rows
from workbench.engine.base.phrases import counted
from workbench.engine.base.sets import intersection
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE, tidy
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.explanation.evidence import weigh
from workbench.engine.labelling.queue import open_rows
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.labelling.suggestions import SUGGESTIONS
from workbench.engine.model.predictions import Predictions
from workbench.engine.model.schemes import scheme_for
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.label.base import LabelTab
from workbench.gui.tabs.label.class_keys import KEYS, ClassFinder, ClassKeys
from workbench.gui.tabs.label.estimate_panel import classes_in_order
from workbench.gui.tabs.label.recent import RecentLabels
from workbench.gui.tabs.label.reference import Reference
from workbench.gui.tabs.label.strategy_bar import StrategyBar
from workbench.gui.tabs.label.text_card import TextCard
from workbench.gui.widgets.basic import ElidedLabel, button
from workbench.gui.widgets.layouts import column, grow, row
from workbench.gui.widgets.wording import with_controls

ORDER_JOB, SHADE_JOB = "order texts", "shade text"
_Key = Qt.Key
_FIND = "Find a class (/)"
# Characters in a text, and the labelled texts that are shown beside it.
_SHORT_TEXT, _NEAREST = 200, 5


class OneByOneTab(LabelTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Label the text with the keyboard")
        self.bar, self.card, self.keys, self.finder = StrategyBar(), TextCard(), ClassKeys(), ClassFinder()
        self.recent = RecentLabels(state)
        self.reference = Reference(partial(state.tab_wanted.emit, "codebook"))
        self._keyed: dict[int, Callable[[], object]] = {
            _Key.Key_Space: self._move(LabellingSession.skip),
            _Key.Key_Right: self._move(LabellingSession.skip),
            _Key.Key_Left: self._move(LabellingSession.back),
            _Key.Key_Backspace: self._move(LabellingSession.back),
            _Key.Key_Return: self.accept,
            _Key.Key_Enter: self.accept,
            _Key.Key_0: self._give_none,
            _Key.Key_M: self._move(LabellingSession.more_like_this),
            _Key.Key_N: partial(self._type_class, True),
            _Key.Key_Slash: partial(self._type_class, False),
            _Key.Key_S: partial(self.bar.choose, "search"),
            _Key.Key_Down: partial(self._scroll, 3),
            _Key.Key_Up: partial(self._scroll, -3),
            _Key.Key_PageDown: partial(self.card.reader.turn, 1),
            _Key.Key_PageUp: partial(self.card.reader.turn, -1),
            **{_Key.Key_1 + at: partial(self.keys.press, at) for at in range(KEYS)},
        }
        self._lay_out()
        self._connect()
        self._start_afresh()

    def _lay_out(self) -> None:
        self.status = ElidedLabel()
        self.leave = button("Stop", lambda: self.go_through("", []), "link")
        self.bulk = button(
            "Label them all…",
            self._ask_bulk,
            "link",
            "Give one class to all the texts that the search found.",
        )
        line = row(grow(self.status), self.bulk, self.leave, margins=(2, 0, 2, 0))
        self.links: dict[str, QPushButton] = {}
        for title, key in (
            ("New class (N)", _Key.Key_N),
            (_FIND, _Key.Key_Slash),
            ("Skip (Space)", _Key.Key_Space),
            ("Back (←)", _Key.Key_Left),
            ("More like this (M)", _Key.Key_M),
        ):
            self.links[title] = button(title, self._keyed[key], "link")
            self.links[title].setFocusPolicy(Qt.FocusPolicy.NoFocus)
        links = row(*self.links.values(), None, spacing=16)
        self._middle = column(self.card, self.reference)
        self.lay_out(column(self.bar, line, grow(self._middle), self.keys, self.finder, links, self.recent))

    def _connect(self) -> None:
        self.keys.chosen.connect(self._choose)
        self.finder.chosen.connect(self._choose)
        self.finder.closed.connect(self._stop_typing)
        self.bar.changed.connect(self._change_strategy)
        self.recent.change_wanted.connect(self._move(LabellingSession.revisit))
        labelling = self.labelling
        labelling.reset.connect(self._start_afresh)
        labelling.map_changed.connect(self._rank)
        labelling.model_changed.connect(self._rank)
        labelling.check_wanted.connect(self._move(LabellingSession.check))
        labelling.review_wanted.connect(
            lambda hints: self.go_through("Review these. Then click Apply, at the left.", list(hints), hints)
        )
        labelling.disagreements_wanted.connect(
            lambda hints: self.go_through(
                "The two models disagree. Enter gives your model's answer.", list(hints), hints
            )
        )
        labelling.split_wanted.connect(self._move(LabellingSession.split_class))
        self.state.corpus_changed.connect(self._follow_edit)
        self.state.rows_voided.connect(self._start_afresh)

    @property
    def row(self) -> int | None:
        """The row in view."""
        return self.labelling.session.row if self.labelling.session else None

    def _move(self, step: Callable[..., object]) -> Callable[..., None]:
        """A slot that takes a step of the session, and shows the text that it leads to."""

        def slot(*arguments: object) -> None:
            if session := self.labelling.session:
                step(session, *arguments)
                self._stop_typing()
                self.setFocus()
                self._show()

        return slot

    def go_through(self, title: str, rows: list[int], hints: Mapping[int, str] | None = None) -> None:
        self._move(LabellingSession.go_through)(title, rows, hints)

    def _start_afresh(self) -> None:
        self.suggestion, self._problem, self._giving = "", "", False
        # Where a text may have several labels: a row, and those that the user has ticked for it.
        self._ticked: tuple[int, str] | None = None
        self.state.jobs.cancel(ORDER_JOB)
        self.bar.show_strategy(self.labelling.session.strategy.name if self.labelling.session else "useful")
        self._stop_typing()
        texts = self.state.corpus.texts if self.state.corpus else ()
        sample = texts[:: len(texts) // 200 + 1]
        # Short texts leave most of the room to the descriptions.
        is_long = sum(map(len, sample)) > _SHORT_TEXT * len(sample)
        for at, share in enumerate((2, 1) if is_long else (2, 3)):
            self._middle.setStretch(at, share)
        self._rank()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous() and not isinstance(QApplication.focusWidget(), QTabBar):
            self.setFocus()
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        held = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        if event.key() in self._keyed and not held:
            # A key that is held down must not label a run of unread texts.
            if not event.isAutoRepeat() or event.key() in (_Key.Key_Up, _Key.Key_Down):
                self._keyed[event.key()]()
        else:
            super().keyPressEvent(event)

    def _scroll(self, lines: int) -> None:
        bar = self.card.reader.text.verticalScrollBar()
        bar.setValue(bar.value() + lines)

    def _change_strategy(self) -> None:
        self._problem = ""
        if session := self.labelling.session:
            session.choose(self.bar.strategy)
        self.setFocus()
        self._rank(anew=True)

    def _rank(self, *, anew: bool = False) -> None:
        """Order the texts again behind the one in view, which stays."""
        session, query = self.labelling.session, self.bar.query.text()
        searches = session is not None and session.strategy.takes == "search"
        if session and (not searches or (anew and query.strip())):
            self.bar.classes.fill((name, name) for name in classes_in_order(session.corpus))
            work = session.ranking(query if searches else self.bar.classes.currentData() or "")
            title, ranked = "Searching" if searches else "Choosing texts", partial(self._ranked, session)
            self.state.jobs.start(ORDER_JOB, title, work, ranked, self._refused, stopped=self._show)
        elif anew:
            self.state.jobs.cancel(ORDER_JOB)
        # A text that came into view before there was a model gets its suggestion now.
        if self.row is None or not self.suggestion:
            self._show()

    def _ranked(self, session: LabellingSession, order: Rows) -> None:
        session.order = order
        if session.row is None:
            session.advance()
            self._show()

    def _refused(self, error: object) -> None:
        self._problem = with_controls(error)
        self._show()

    def _show(self) -> None:
        corpus, session, at = self.state.corpus, self.labelling.session, self.row
        if corpus is None or not self.isVisible():
            return
        self.state.jobs.cancel(SHADE_JOB)
        self.bar.setEnabled(self.labelling.ready)
        self._show_status(corpus, session)
        self.labelling.end_review()
        for title, link in self.links.items():
            link.setEnabled(bool(session and session.behind) if "back" in title else at is not None)
        self.reference.setVisible(at is not None)
        if session is None or at is None:
            self.suggestion = ""
            self.keys.offer([], (), (), corpus.codebook)
            self.card.say(self._why_no_text(session))
            return
        blind, found, own = session.is_blind(at), session.predictions, corpus.written(at)
        self.suggestion = (
            self._ticked[1] if self._ticked and self._ticked[0] == at else session.suggestion(at)
        )
        note = f"labelled “{own}” ({origins.cell_for(corpus.origin(at))})" if session.shows_label(at) else ""
        self.card.show_row(corpus, at, note, blind=blind)
        chosen, mark = corpus.answers_in(self.suggestion), "(Enter)" if scheme_for(corpus).exclusive else "✓"
        names = session.shortlist(at, classes_in_order(corpus), chosen, KEYS)
        self.keys.offer(names, chosen, corpus.palette, corpus.codebook, mark)
        every = list(dict.fromkeys([*names, *session.classes_for(at, classes_in_order(corpus))]))
        # Or a class with no key would seem not to exist.
        unkeyed = len(every) - len(names)
        self.links[_FIND].setText(f"Show {counted(unkeyed, 'more class')} (/)" if unkeyed else _FIND)
        self.reference.show_for(corpus, every, session.nearest_labelled(at, _NEAREST), blind=blind)
        if late := session.scoring_late(at):
            self.state.jobs.start(
                SHADE_JOB, "", late, partial(self._scored_late, session), lambda _: None, silent=True
            )
        elif found and not blind and self.suggestion == SUGGESTIONS["model"].suggest(session.data, at):
            work = partial(weigh, found.model, corpus.take([at]))
            shade = partial(self.card.shade, palette=corpus.palette)
            self.state.jobs.start(SHADE_JOB, "", work, shade, lambda _: None, silent=True)

    def _scored_late(self, session: LabellingSession, found: Predictions) -> None:
        session.late = found
        self._show()

    def _show_status(self, corpus: Corpus, session: LabellingSession | None) -> None:
        batch = session and session.batch
        order = session.order if session and session.strategy.takes == "search" else NO_ROWS
        found, left = len(order) > 0, len(open_rows(corpus, order))
        if session and batch:
            message = f"{batch.title} {len(batch.rows) + len(session.ahead) + 1:,} to go."
            message += " Tick its labels, then press Enter." * (not scheme_for(corpus).exclusive)
        elif found:
            message = f"Found {counted(len(order), 'text')}, of which {left:,} still need your label."
        elif not corpus.classes:
            message = "Read the text, press N and name its class. Or start in the Codebook or in Themes."
        elif not scheme_for(corpus).exclusive:
            message = "Numbers tick and untick labels. Enter gives those that are ticked, and 0 gives none."
        elif len(corpus.classes) == 1:
            message = "The model needs a second class. Skip to a text of another kind, and press N."
        else:
            message = "Press a class's number, or Enter for the suggestion."
        self.status.setText(message if self.row is not None or found else "")
        self.leave.setVisible(batch is not None)
        self.bulk.setVisible(left > 1 and batch is None)

    def _why_no_text(self, session: LabellingSession | None) -> str:
        if message := self.labelling.unsuitable or self._problem:
            return message
        if session is None or self.state.jobs.running(ORDER_JOB):
            return "Choosing a text…"
        if session.strategy.takes == "search":
            if len(session.order):
                return "That was the last of the texts found."
            return (
                "No text matches."
                if self.bar.query.text().strip()
                else "Type a search above, and press Enter."
            )
        if skipped := len(
            open_rows(session.corpus, intersection(session.visible, list(session.skipped)).astype(int))
        ):
            return (
                f"All are labelled but the {skipped:,} that you skipped. To see them again, choose under "
                "“Show me”."
            )
        if len(open_rows(session.corpus, session.visible)):
            return "Cancelled. To go on, choose under “Show me” which texts to see."
        return (
            "Every text has a label.\nTo start again with other classes, choose Corpus > Label from scratch."
        )

    def _choose(self, name: str) -> None:
        corpus = self.state.corpus
        if corpus is None or self.row is None or scheme_for(corpus).exclusive:
            self.give(name)
            return
        ticked = corpus.answers_in(self.suggestion)
        self._ticked = (
            self.row,
            "; ".join([each for each in ticked if each != name] if name in ticked else [*ticked, name]),
        )
        self._show()

    def _give_none(self) -> None:
        if self.state.corpus and not scheme_for(self.state.corpus).exclusive:
            self.give(NONE)

    def give(self, name: str) -> None:
        if (session := self.labelling.session) and session.row is not None:
            # The text is not drawn again with its new label, since the next one replaces it.
            self._ticked, self._giving = None, True
            session.update({session.row: session.corpus.answers_in(tidy(name))})
            self._giving = False
            session.advance()
            self._show()

    def accept(self) -> None:
        if self.suggestion:
            self.give(self.suggestion)

    def _follow_edit(self) -> None:
        """After Undo, the text whose label was taken back is in view again."""
        if session := self.labelling.session:
            redo = session.project.redo
            undone = redo[-1].relabelling if redo else None
            if undone and session.behind and list(undone.changes) == session.behind[-1:]:
                session.back()
            if not self._giving:
                self._show()

    def _type_class(self, naming: bool) -> None:
        if (corpus := self.state.corpus) is not None and self.row is not None:
            self.keys.hide()
            self.finder.start(classes_in_order(corpus), naming=naming or not corpus.classes)

    def _stop_typing(self) -> None:
        if self.finder.isVisible():
            self.setFocus()
        self.finder.hide()
        self.keys.show()

    def _ask_bulk(self) -> None:
        if session := self.labelling.session:
            self.ask_to_label(open_rows(session.corpus, session.order), self._change_strategy)
