"""The texts that a class would take, those that it shares with another, and those that fit no class."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy

from workbench.engine.base.arrays import Rows
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import RULE
from workbench.engine.labelling.codebook_effect import CodebookEffect, Overlap
from workbench.gui.widgets.basic import ElidedLabel, Note, button, label, tip
from workbench.gui.widgets.layouts import Card, Item, ScrollPage, boxed, column, grow, row
from workbench.gui.widgets.swatches import swatch
from workbench.plots.canvas.style import style_of
from workbench.plots.canvas.text import excerpt, one_line

_TYPICAL, _RIVALS, _DISPUTED, _MISFITS = 5, 2, 2, 40
_REACH = 70


def _text(corpus: Corpus, at: int) -> QLabel:
    made = label(excerpt(corpus.texts[at], corpus.target(at), _REACH).strip(), wrap=True)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    if len(corpus.texts[at]) > 2 * _REACH:
        made.setToolTip(tip(one_line(corpus.texts[at], 1000)))
    return made


def _heading(text: str) -> Item:
    return column(ElidedLabel(text, "muted"), margins=(0, 6, 0, 0))


class EffectPane(Card):
    # A row, and the class that the user gives it.
    labelled = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.heading, self.advice, self._page = ElidedLabel(role="heading"), Note(), ScrollPage()
        self.buttons: list[QPushButton] = []
        self.body.addLayout(column(self.heading, grow(self._page), self.advice, spacing=4))

    def _fill(self, heading: str, advice: str, *content: Item) -> None:
        """The place in the page stays while the heading does."""
        place = self._page.verticalScrollBar().value() if heading == self.heading.text() else 0
        self.heading.setText(heading)
        self.advice.setText(advice)
        self.advice.setVisible(bool(advice))
        if old := self._page.takeWidget():
            # Not at once, since one of its buttons may be what was clicked.
            old.deleteLater()
        self._page.setWidget(page := boxed(column(*content, None, margins=(0, 0, 6, 0))))
        page.setAutoFillBackground(False)
        self._page.viewport().setAutoFillBackground(False)
        self._page.verticalScrollBar().setValue(place)

    def say(self, heading: str, text: str) -> None:
        self.buttons = []
        self._fill(heading, "", Note(text))

    def show_sample(self, corpus: Corpus, rows: Rows, find_themes: Callable[[], object]) -> None:
        self.buttons = [button("Find their themes", find_themes)]
        advice = "Once there are two classes, you see here which texts the model would put in each."
        texts = (_text(corpus, at) for at in rows.tolist() if corpus.texts[at].strip())
        self._fill("Some of your texts", advice, *texts, row(*self.buttons, None, margins=(0, 6, 0, 0)))

    def show_class(
        self, corpus: Corpus, effect: CodebookEffect, name: str, rival: str, *, choices: bool
    ) -> None:
        """The texts that it shares with `rival` come first. With `choices`, a click labels one."""
        self.buttons = []
        typical = [_text(corpus, at) for at in effect.typical[name][:_TYPICAL].tolist()]
        content = [_heading("Most typical"), *typical] if typical else [Note("No text would get this class.")]
        overlaps = sorted(effect.overlaps_of(name), key=lambda each: each.other_than(name) != rival)[:_RIVALS]
        for each in overlaps:
            content += self._disputed(corpus, effect, each, name, choices)
        advice = "Say in the descriptions how the classes differ" + (
            ", or label a few texts." if choices else "."
        )
        if not typical:
            advice = "Describe it in the words that its texts would use, or give an example."
        self._fill(f"Texts for “{name}”", advice if overlaps or not typical else "", *content)

    def _disputed(
        self, corpus: Corpus, effect: CodebookEffect, overlap: Overlap, name: str, choices: bool
    ) -> list[Item]:
        other = overlap.other_than(name)
        texts = counted(effect.in_all(len(overlap.rows)), "text")
        content = [_heading(f"{texts} could also be “{other}”." + " Label these examples:" * choices)]
        for at in [at for at in overlap.rows[:50].tolist() if corpus.accepts(at, RULE)][:_DISPUTED]:
            content.append(_text(corpus, at))
            if choices:
                content.append(
                    row(*(self._choice(corpus, at, each) for each in (name, other)), None, spacing=6)
                )
        return content

    def _choice(self, corpus: Corpus, at: int, name: str) -> QPushButton:
        shown = self.fontMetrics().elidedText(
            one_line(name), Qt.TextElideMode.ElideMiddle, self.width() // 2 - 75
        )
        made = button(shown, partial(self.labelled.emit, at, name), help=f"Label this text “{name}”.")
        made.setIcon(swatch(style_of(name, corpus.palette)))
        made.setAccessibleName(name)
        self.buttons.append(made)
        return made

    def show_misfits(self, corpus: Corpus, rows: Rows, find_themes: Callable[[], object]) -> None:
        self.buttons = [button("See their themes", find_themes)]
        self._fill(
            "Texts that fit none of your classes",
            "The model still gives them the nearest class. If some have a topic in common, add a class for "
            "it.",
            row(*self.buttons, None),
            _heading("The worst fit first"),
            *(_text(corpus, at) for at in rows[:_MISFITS].tolist()),
        )
