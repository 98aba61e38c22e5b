"""The one widget that shows a document, wherever in the window it is read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.explanation.evidence import SHADED_CHARACTERS, Evidence
from workbench.gui.widgets.basic import button, having, label
from workbench.gui.widgets.cells import DOT, excerpt, written_fields
from workbench.gui.widgets.evidence_text import ShadedText, ShadingKey, evidence_marks, look
from workbench.gui.widgets.layouts import boxed, column, grow, row

# Qt lays out a paragraph in one go, so a longer text is shown a page at a time. Evidence shades the first.
PAGE = SHADED_CHARACTERS
_CHARACTERS_SEARCHED = 1_000_000
_MOST_FOUND = 200


@dataclass(frozen=True)
class _Content:
    text: str = ""
    target: Span | None = None
    sought: re.Pattern[str] | None = None
    # What cleaning hides from the model.
    removed: Sequence[Span] = ()
    # It follows the text of every page, in grey.
    footnote: str = ""
    evidence: Evidence | None = None
    palette: Sequence[str] = ()


class DocumentView(QWidget):
    """Shows a text a page at a time, with its target, search matches and evidence marked."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._content, self._page = _Content(), 0
        self.text = having(ShadedText(name), readOnly=True, undoRedoEnabled=False)
        self.key, self._place = ShadingKey(), label(role="muted")
        self.back = button("Previous", partial(self.turn, -1), "link")
        self.on = button("Next", partial(self.turn, 1), "link")
        self._pager = boxed(row(None, self._place, self.back, self.on))
        self.setLayout(column(grow(self.text), self._pager, self.key, spacing=2))
        self.key.hide()
        self._pager.hide()

    def show_row(
        self, corpus: Corpus, at: int, *, sought: re.Pattern[str] | None = None, details: bool = False
    ) -> None:
        """Show a row's text, or its fields if the corpus has no text. `details` adds what else is known."""
        text = corpus.texts[at] if corpus.has_text else written_fields(corpus, at, DOT if details else "\n")
        notes = ["This text is empty." * (not text.strip()), _details(corpus, at) if details else ""]
        self._open(_Content(text, corpus.target(at), sought, footnote="\n".join(filter(None, notes))))

    def show_text(self, text: str, removed: Sequence[Span] = ()) -> None:
        """Show a text that is not a row as it stands. The spans in `removed` are struck out."""
        self._open(_Content(text, removed=removed))

    def add_footnote(self, text: str) -> None:
        self._open(replace(self._content, footnote=text))

    def shade(self, evidence: Evidence | None, palette: Sequence[str]) -> None:
        """Shade the words by the evidence, which must be for the row that is shown."""
        self._content = replace(self._content, evidence=evidence, palette=palette)
        self.key.explain(evidence, palette)
        self._mark()

    def turn(self, pages: int) -> None:
        if 0 <= self._page + pages < self._pages:
            self._page += pages
            self._write()

    @property
    def _pages(self) -> int:
        return math.ceil(len(self._content.text) / PAGE)

    @property
    def _page_text(self) -> str:
        return self._content.text[self._page * PAGE : (self._page + 1) * PAGE]

    def _open(self, content: _Content) -> None:
        """Open at the target, or else at the first match."""
        found = content.sought and content.sought.search(content.text, 0, _CHARACTERS_SEARCHED)
        start = content.target[0] if content.target else found.start() if found else 0
        self._content, self._page = content, start // PAGE
        self.key.clear()
        self._write()
        if start:
            self.text.scroll_to(start % PAGE)

    def _write(self) -> None:
        self._pager.setVisible(self._pages > 1)
        self._place.setText(f"Page {self._page + 1:,} of {self._pages:,}")
        self.back.setEnabled(self._page > 0)
        self.on.setEnabled(self._page + 1 < self._pages)
        self.text.show_text("\n".join(filter(None, (self._page_text, self._content.footnote))))
        self._mark()

    def _mark(self) -> None:
        content, text, offset = self._content, self._page_text, self._page * PAGE
        spans = [(span, look("removed")) for span in content.removed]
        spans += [(content.target, look("target"))] if content.target else []
        spans += evidence_marks(content.evidence, content.palette) if content.evidence else []
        marks = [((start - offset, min(end - offset, len(text))), style) for (start, end), style in spans]
        if content.sought:
            matches = islice(content.sought.finditer(text), _MOST_FOUND)
            marks += [(match.span(), look("found")) for match in matches]
        if content.footnote:
            marks.append(((len(text), len(text) + 1 + len(content.footnote)), look("footnote")))
        self.text.mark(marks)

    def hasHeightForWidth(self) -> bool:
        """The key wraps, but must take its room from the text, and not make the page round it taller."""
        return False

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "text"):
            self._mark()


def _details(corpus: Corpus, at: int) -> str:
    word = corpus.tasks[at] if corpus.tasks else ""
    group = corpus.groups[at] if corpus.groups and not corpus.token_labelling else ""
    named = {"word": word, "group": group, "label's origin": corpus.origin(at)}
    fields = written_fields(corpus, at, DOT) if corpus.has_text else ""
    return DOT.join(
        filter(None, [fields, *(f"{name}: {excerpt(cell)}" for name, cell in named.items() if cell)])
    )
