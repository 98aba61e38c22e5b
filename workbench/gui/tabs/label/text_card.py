"""The text that is being labelled, in large type."""

from dataclasses import replace

from PySide6.QtCore import Qt

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.explanation.evidence import SHADED_CHARACTERS, Evidence
from workbench.gui.widgets.basic import Card, ElidedLabel, Note
from workbench.gui.widgets.cells import excerpt
from workbench.gui.widgets.evidence_text import ShadedText, ShadingKey
from workbench.gui.widgets.text_size import follow_font, scaled
from workbench.plots.canvas.style import class_colour

_MOST_FIELDS = 4


class TextCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.details, self.text = ElidedLabel(role="muted"), ShadedText("The text to label")
        self.message = Note()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.key = ShadingKey()
        self.text.setReadOnly(True)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        follow_font(
            self, lambda: self.text.setStyleSheet(f"border: none; padding: 0; font-size: {scaled(18)}px")
        )
        for widget, stretch in ((self.details, 0), (self.text, 1), (self.message, 1), (self.key, 0)):
            self.body.addWidget(widget, stretch)
        self._whole = False

    def say(self, message: str) -> None:
        self.details.clear()
        self.key.clear()
        self.text.clear()
        self.text.hide()
        self.message.setText(message)
        self.message.show()

    def show_row(self, corpus: Corpus, row: int, note: str, *, blind: bool = False) -> None:
        """A blind check shows no field, since one may hold an earlier label."""
        text, target = corpus.texts[row], corpus.target(row)
        start = max(0, target[1] - SHADED_CHARACTERS // 2) if target and len(text) > SHADED_CHARACTERS else 0
        shown, self._whole = text[start : start + SHADED_CHARACTERS], start == 0
        fields = [
            excerpt(cells[row])[:40] for cells in list(corpus.fields.values())[: 0 if blind else _MOST_FIELDS]
        ]
        cut = "only a part is shown" if len(shown) < len(text) else ""
        self.details.setText("  ·  ".join(filter(None, [corpus.ids[row], *fields, cut, note])))
        self.message.hide()
        self.key.say(" ")
        self.text.show()
        self.text.show_text(shown)
        self.text.setPlaceholderText("This text is empty.")
        self.text.mark_target(shown, (target[0] - start, target[1] - start) if target else None)

    def shade(self, evidence: Evidence | None, palette: tuple[str, ...]) -> None:
        def colour_of(name: str) -> str:
            return class_colour(palette.index(name) if name in palette else 0)

        if evidence and self._whole:
            # With few labels most words are unknown, and marking them would only slow the reading.
            evidence = replace(evidence, unknown=[], target=None)
            self.text.shade(evidence, colour_of)
            self.key.explain(evidence, colour_of)
