"""Labelling texts one at a time, by keyboard."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QTabBar

from workbench.engine.base.arrays import Rows
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.pool import checking_order
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.explanation.evidence import weigh
from workbench.engine.labelling.estimate import CHECKS_AT_ONCE
from workbench.engine.labelling.query import search
from workbench.engine.labelling.queue import open_rows, upcoming
from workbench.engine.labelling.strategies import STRATEGIES, likely_in
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.label.base import LabelTab
from workbench.gui.tabs.label.class_keys import KEYS, ClassFinder, ClassKeys
from workbench.gui.tabs.label.estimate_panel import classes_in_order
from workbench.gui.tabs.label.recent import RecentLabels
from workbench.gui.tabs.label.source_bar import SourceBar
from workbench.gui.tabs.label.text_card import TextCard
from workbench.gui.widgets.basic import ElidedLabel, button, column, row
from workbench.gui.widgets.wording import with_controls

ORDER_JOB, SHADE_JOB = "order texts", "shade text"
_MOST_ALIKE = 30
_Key = Qt.Key


@dataclass(eq=False)
class _Errand:
    """Some texts to go through once, labelled or not, before going back to the usual order."""

    title: str
    rows: list[int]
    # By row, what to suggest in place of the model's guess.
    hints: Mapping[int, str] = field(default_factory=dict)


class OneByOneTab(LabelTab):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Label the text by its keys")
        self.bar, self.card, self.keys, self.finder = SourceBar(), TextCard(), ClassKeys(), ClassFinder()
        self.recent = RecentLabels(state)
        self._keyed: dict[int, Callable[[], object]] = {
            _Key.Key_Space: self.skip,
            _Key.Key_Right: self.skip,
            _Key.Key_Left: self.back,
            _Key.Key_Backspace: self.back,
            _Key.Key_Return: self.accept,
            _Key.Key_Enter: self.accept,
            _Key.Key_0: self._give_none,
            _Key.Key_M: self.more_like_this,
            _Key.Key_N: partial(self._type_class, True),
            _Key.Key_Slash: partial(self._type_class, False),
            _Key.Key_S: partial(self.bar.choose, "search"),
            _Key.Key_Down: partial(self._scroll, 3),
            _Key.Key_Up: partial(self._scroll, -3),
            **{_Key.Key_1 + at: partial(self.keys.press, at) for at in range(KEYS)},
        }
        self._lay_out()
        self._connect()
        self._start_afresh()

    def _lay_out(self) -> None:
        self.status = ElidedLabel()
        self.leave = button("Stop", self._end_errand, "link")
        self.bulk = button("Label them all…", self._ask_bulk, "link", "Give every text found one class.")
        line = row(self.status, self.bulk, self.leave)
        line.setStretch(0, 1)
        line.setContentsMargins(2, 0, 2, 0)
        self.links: dict[str, QPushButton] = {}
        for title, key in (
            ("N: new class", _Key.Key_N),
            ("/: find a class", _Key.Key_Slash),
            ("Space: skip", _Key.Key_Space),
            ("←: back", _Key.Key_Left),
            ("M: more like this", _Key.Key_M),
        ):
            self.links[title] = button(title, self._keyed[key], "link")
            self.links[title].setFocusPolicy(Qt.FocusPolicy.NoFocus)
        links = row(*self.links.values(), None, spacing=16)
        self.lay_out(main := column(self.bar, line, self.card, self.keys, self.finder, links, self.recent))
        main.setStretch(2, 1)

    def _connect(self) -> None:
        self.keys.chosen.connect(self._choose)
        self.finder.chosen.connect(self._choose)
        self.finder.closed.connect(self._stop_typing)
        self.bar.changed.connect(self._change_way)
        self.recent.change_wanted.connect(self._revisit)
        labelling = self.labelling
        labelling.reset.connect(self._start_afresh)
        labelling.map_changed.connect(self._rank)
        labelling.model_changed.connect(self._rank)
        labelling.check_wanted.connect(self.check)
        labelling.review_wanted.connect(
            lambda hints: self.go_through("Review, and then go back to Apply.", list(hints), hints)
        )
        labelling.split_wanted.connect(self.split_class)
        self.state.corpus_changed.connect(self._follow_edit)
        self.state.rows_voided.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        # The row in view, its suggestion, and the rows shown before and after it.
        self.row: int | None = None
        self.suggestion = ""
        # Where a text may have several labels: a row, and those that the user has ticked for it.
        self._ticked: tuple[int, str] | None = None
        self._behind, self._ahead, self._skipped = list[int](), list[int](), set[int]()
        self._errand: _Errand | None = None
        self._order: Rows = NO_ROWS
        self._pool = set(self.labelling.pool.tolist())
        self._steps = self.state.project.steps if self.state.project else 0
        self._problem = ""
        self.state.jobs.cancel(ORDER_JOB)
        self.bar.show_way("useful")
        self._stop_typing()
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
        bar = self.card.text.verticalScrollBar()
        bar.setValue(bar.value() + lines)

    def _change_way(self) -> None:
        self._errand, self._order, self._problem = None, NO_ROWS, ""
        self._ahead.clear()
        self._skipped.clear()
        self.row = None
        self.setFocus()
        self._rank(anew=True)

    def _rank(self, *, anew: bool = False) -> None:
        """Order the texts again behind the one in view, which stays."""
        way, query = self.bar.way, self.bar.query.text()
        if self.labelling.ready and (way != "search" or (anew and query.strip())):
            known = self.labelling.known
            self.bar.classes.fill((name, name) for name in classes_in_order(known.corpus))
            name = self.bar.classes.currentData() or ""

            def work(progress: Progress) -> Rows:
                if way == "search":
                    return search(known.corpus, known.visible, query, progress)
                return likely_in(known, name) if way == "likely" else STRATEGIES[way](known)

            title = "Searching" if way == "search" else "Choosing texts"
            self.state.jobs.start(ORDER_JOB, title, work, self._ranked, self._refused, stopped=self._show)
        elif anew:
            self.state.jobs.cancel(ORDER_JOB)
        if self.row is None:
            self._show()

    def _ranked(self, order: Rows) -> None:
        self._order = order
        if self.row is None:
            self._advance()

    def _refused(self, error: object) -> None:
        self._problem = with_controls(error)
        self._show()

    def _advance(self) -> None:
        corpus = self.state.corpus
        if self.row is not None:
            self._behind.append(self.row)
        if self._errand and not (self._errand.rows or self._ahead):
            self._errand = None
        if self._ahead:
            self.row = self._ahead.pop()
        elif self._errand:
            self.row = self._errand.rows.pop(0)
        elif corpus is not None:
            text_map = self.labelling.text_map if self.bar.way != "search" else None
            self.row = next(upcoming(corpus, self._order, text_map, self._skipped), None)
        self._show()

    def _show(self) -> None:
        corpus, at = self.state.corpus, self.row
        if corpus is None or not self.isVisible():
            return
        self.state.jobs.cancel(SHADE_JOB)
        self.bar.setEnabled(self.labelling.ready)
        self._show_status(corpus)
        for title, link in self.links.items():
            link.setEnabled(bool(self._behind) if "back" in title else at is not None)
        if at is None:
            self.suggestion = ""
            self.keys.offer([], (), (), {})
            self.card.say(self._why_no_text(corpus))
            return
        blind, guesses = at in self._pool, self.labelling.guesses
        own = corpus.written(at)
        theirs = corpus.origin(at) in origins.BY_PEOPLE
        hinted = self._errand.hints.get(at, "") if self._errand else ""
        guessed = guesses.label(at) if guesses else ""
        guessed = hinted or (guessed if set(corpus.answers_in(guessed)) <= {*corpus.classes, NONE} else "")
        self.suggestion = own if own and theirs else "" if blind else guessed
        if self._ticked and self._ticked[0] == at:
            self.suggestion = self._ticked[1]
        note = (
            f"labelled “{own}” ({origins.written(corpus.origin(at))})"
            if own and (theirs or not blind)
            else ""
        )
        self.card.show_row(corpus, at, note, blind=blind)
        chosen, mark = corpus.answers_in(self.suggestion), "✓" if corpus.multi_label else "(Enter)"
        self.keys.offer(self._offered(corpus, at, blind), chosen, corpus.palette, corpus.descriptions, mark)
        if guesses and not blind and self.suggestion == guesses.label(at):
            work = partial(weigh, guesses.model, corpus.take([at]))
            shade = partial(self.card.shade, palette=corpus.palette)
            self.state.jobs.start(SHADE_JOB, "", work, shade, lambda _: None, silent=True)

    def _offered(self, corpus: Corpus, at: int, blind: bool) -> list[str]:
        """Up to nine classes keep their keys. Of more, the keys are the model's likeliest."""
        names, guesses = classes_in_order(corpus), self.labelling.guesses
        if corpus.tasks:
            senses = np.unique(corpus.y[corpus.labelled[corpus.in_task(corpus.tasks[at], corpus.labelled)]])
            names = [name for name in names if corpus.classes.index(name) in senses]
        chosen = corpus.answers_in(self.suggestion)
        if len(names) > KEYS and guesses and not blind:
            likeliest = [name for name in guesses.ranking(at) if name in corpus.class_counts]
            names = list(dict.fromkeys([*likeliest, *names]))
        names = [name for name in names if name != NONE]
        more = [name for name in chosen if name not in names[:KEYS] and name != NONE]
        spare = [name for name in names[:KEYS] if name not in chosen][::-1][
            : max(len(names[:KEYS]) + len(more) - KEYS, 0)
        ]
        return [name for name in names[:KEYS] if name not in spare] + more

    def _show_status(self, corpus: Corpus) -> None:
        errand, found = self._errand, self.bar.way == "search" and len(self._order) > 0
        left = len(open_rows(corpus, self._order)) if found else 0
        if errand:
            said = f"{errand.title} {len(errand.rows) + len(self._ahead) + 1:,} to go."
        elif found:
            said = f"Found {counted(len(self._order), 'text')}, of which {left:,} lack your label."
        elif not corpus.classes:
            said = "Read the text, press N and name its class. Or look at Themes first, to find the classes."
        elif corpus.multi_label:
            said = "Numbers tick and untick labels. Enter gives those that are ticked, and 0 gives none."
        elif len(corpus.classes) == 1:
            said = "The model needs a second class. Skip to a text of another kind, and press N."
        else:
            said = "Press a class's number, or Enter for the suggestion."
        self.status.setText(said if self.row is not None or found else "")
        self.leave.setVisible(errand is not None)
        self.bulk.setVisible(left > 1 and errand is None)

    def _why_no_text(self, corpus: Corpus) -> str:
        if said := self.labelling.unsuitable or self._problem:
            return said
        if not self.labelling.ready or self.state.jobs.running(ORDER_JOB):
            return "Choosing a text…"
        if self.bar.way == "search":
            if len(self._order):
                return "That was the last of the texts found."
            return (
                "No text matches."
                if self.bar.query.text().strip()
                else "Type a search above, and press Enter."
            )
        if skipped := len(open_rows(corpus, np.array(list(self._skipped - self._pool), np.intp))):
            return f"All are labelled but the {skipped:,} that you skipped. Choose above to see them again."
        if len(open_rows(corpus, self.labelling.visible)):
            return "Cancelled. Choose above what to show."
        return (
            "Every text has a label.\nTo start again with other classes, choose Corpus > Label from scratch."
        )

    def _choose(self, name: str) -> None:
        corpus = self.state.corpus
        if corpus is None or self.row is None or not corpus.multi_label:
            self.give(name)
            return
        ticked = corpus.answers_in(self.suggestion)
        self._ticked = (
            self.row,
            "; ".join([each for each in ticked if each != name] if name in ticked else [*ticked, name]),
        )
        self._show()

    def _give_none(self) -> None:
        if self.state.corpus and self.state.corpus.multi_label:
            self.give(NONE)

    def give(self, name: str) -> None:
        corpus, at = self.state.corpus, self.row
        if corpus is None or at is None:
            return
        if at in self._pool:
            change = Relabelling.of([at], [corpus.answers_in(name)], origins.CHECK)
        else:
            change = Relabelling.by_hand(corpus, [at], name)
        self._ticked = None
        if corpus.written(at) != name or corpus.origin(at) not in (
            *origins.SAMPLED,
            change.changes[at][1],
        ):
            self._steps += 1
            self.state.relabel(change, f"label {corpus.ids[at]:.30} as {name:.30}")
        self._advance()

    def accept(self) -> None:
        if self.suggestion:
            self.give(self.suggestion)

    def skip(self) -> None:
        if self.row is not None:
            self._skipped.add(self.row)
            self._advance()

    def back(self) -> None:
        if self._behind:
            self._revisit(self._behind.pop())

    def _revisit(self, at: int) -> None:
        if self.row is not None and self.row != at:
            self._ahead.append(self.row)
        self.row = at
        self.setFocus()
        self._show()

    def _follow_edit(self) -> None:
        """After Undo, the text whose label was taken back is in view again."""
        project = self.state.project
        if project is None or project.steps == self._steps or not self.labelling.ready:
            return
        self._steps, undone = project.steps, project.redo[-1].relabelling if project.redo else None
        if undone and self._behind and list(undone.changes) == self._behind[-1:]:
            self.back()
        else:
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
        if (corpus := self.state.corpus) is not None:
            self.ask_to_label(open_rows(corpus, self._order), self._change_way)

    def go_through(self, title: str, rows: list[int], hints: Mapping[int, str] | None = None) -> None:
        self._errand, self.row = _Errand(title, rows, hints or {}), None
        self._ahead.clear()
        self._stop_typing()
        self.setFocus()
        self._advance()

    def _end_errand(self) -> None:
        self.go_through("", [])

    def check(self) -> None:
        if (corpus := self.state.corpus) is not None:
            rows = open_rows(corpus, checking_order(self.labelling.pool))[:CHECKS_AT_ONCE]
            self.go_through(
                "A random check, with no hint. Label every one, the hard ones too.", rows.tolist()
            )

    def split_class(self, name: str) -> None:
        """Its checks come too, or they would count the new class as an error."""
        if (corpus := self.state.corpus) is not None and name in corpus.classes:
            shown = np.union1d(self.labelling.visible, self.labelling.pool)
            rows = np.intersect1d(corpus.labelled_by(*origins.BY_PEOPLE), shown)
            rows = rows[corpus.in_class(corpus.classes.index(name))[rows]]
            self.go_through(
                f"Splitting “{name:.30}”: Enter keeps a text in it, and N starts a class.", rows.tolist()
            )

    def more_like_this(self) -> None:
        corpus, text_map, at = self.state.corpus, self.labelling.text_map, self.row
        # From a check, it would carry what the pool holds into the training.
        if corpus is not None and text_map is not None and at is not None and at not in self._pool:
            alike = open_rows(corpus, text_map.most_like(at))
            rows = [at, *alike[alike != at][:_MOST_ALIKE].tolist()]
            self.go_through("This text, and then those most like it.", rows)
