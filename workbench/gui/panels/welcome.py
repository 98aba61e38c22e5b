"""What fills the middle before a corpus is open: a drop target, the samples and the recent files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QSizePolicy

from workbench.engine.reading.samples import PREFIX, PROVENANCE, SAMPLES, Sample
from workbench.gui.state.settings import recent_files
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.basic import button, having, label
from workbench.gui.widgets.card_button import card_button
from workbench.gui.widgets.layouts import Item, column, grow, row
from workbench.gui.widgets.text_size import follow_font, scaled

_COLUMNS = 4
_CARD_WIDTH = 250
_RECENT_SHOWN = 4


class Welcome(QFrame):
    def __init__(self, commands: Actions, open_paths: Callable[[Sequence[str]], None]) -> None:
        super().__init__()
        self.setProperty("role", "drop")
        cards = having(QGridLayout(), spacing=10)
        for index, sample in enumerate(SAMPLES):
            cards.addWidget(
                _card(sample, partial(open_paths, [PREFIX + sample.name])), *divmod(index, _COLUMNS)
            )
        actions = {
            "open": "Open…",
            "open-folder": "Open folder…",
            "paste-corpus": "Type or paste…",
            "get-corpus": "Get a real corpus…",
        }
        buttons = [
            commands.button(name, text, "primary" if name == "open" else "") for name, text in actions.items()
        ]
        recent = [
            button(self.fontMetrics().elidedText(Path(path).name, Qt.TextElideMode.ElideMiddle, 170),
                   partial(open_paths, [path]), "link", path)
            for path in recent_files()[:_RECENT_SHOWN]
        ]  # fmt: skip
        formats = (
            "A corpus is a collection of texts: a spreadsheet, a folder for each class, emails, a zip "
            "file and more."
        )
        lines: list[list[Item]] = [
            [label("Drop a corpus here", "title")],
            [label(formats, "muted")],
            [*buttons],
            [label("Or try a sample", "heading")],
            [grow(cards, 100)],
            [label(PROVENANCE, "muted")],
        ]
        if recent:
            lines.append([label("Recent", "heading"), *recent])
        centred = (row(None, *line, None) for line in lines)
        self.setLayout(layout := column(None, *centred, None, spacing=12, margins=(12, 0, 12, 0)))
        layout.insertSpacing(4, 18)


def _card(sample: Sample, clicked: Callable[[], None]) -> QPushButton:
    card = card_button(PREFIX + sample.name, sample.title, sample.description, clicked, 3)
    follow_font(card, lambda: card.setMaximumWidth(scaled(_CARD_WIDTH)))
    card.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return card
