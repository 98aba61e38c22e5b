"""The health summary, whose findings lead to their documents."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from workbench.engine.base.arrays import Rows
from workbench.engine.base.number_format import percent
from workbench.engine.corpus.health import LOPSIDED, Finding, Health, health
from workbench.gui.state.app_state import AppState
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import ElidedLabel, Note, button, delayed, having, label
from workbench.gui.widgets.layouts import Card, ScrollPage, boxed, column, grow, row
from workbench.gui.widgets.swatches import swatch
from workbench.gui.widgets.text_size import fix_width, scaled
from workbench.gui.widgets.wording import documents, with_controls

_MOST_CLASSES = 100
_MOST_GROUPS = 10
_LINES_AT_ONCE = 10
_CHECKS = {
    "giveaway": "fields that tell the label",
    "recurring-lines": "lines that recur within one class",
    "overlap": "copies of test documents",
    "near-overlap": "near copies of test documents",
    "conflicts": "copies with different labels",
    "duplicates": "duplicates",
    "near-copies": "near copies",
    "empty": "empty texts",
    "balance": "the largest class",
    "rare-classes": "very small classes",
}

_PASSED = {
    "giveaway": "No field (an extra column) is enough to predict the label.",
    "recurring-lines": "No repeated line, such as an email signature, reveals the class of a text.",
    "overlap": "No text is a copy of a test document.",
    "near-overlap": "No text is a near copy of a test document.",
    "conflicts": "No copies of a text have different labels.",
    "duplicates": "No text occurs twice.",
    "near-copies": "No texts are near copies of each other.",
    "empty": "No text is empty.",
    "balance": f"No class has {LOPSIDED:.0%} or more of the labelled documents.",
    "rare-classes": "No class is very small.",
}


def _in_two_columns(lines: Sequence[QWidget]) -> QWidget:
    half = (len(lines) + 1) // 2
    halves = (column(*part, None, spacing=2) for part in (lines[:half], lines[half:]))
    return boxed(row(*halves, None, spacing=40, margins=(0, 0, 0, 8)))


class HealthTab(RunView):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._page, self._summary = ScrollPage("Findings"), Note()
        self._page.viewport().setBackgroundRole(QPalette.ColorRole.Base)
        # The buttons that list documents, by the kind of finding.
        self.links: dict[str, QPushButton] = {}
        self._lines_to_come: Iterator[QWidget] = iter(())
        self._more_lines = delayed(self, 2, self._add_lines)
        self.setLayout(
            column(Card("Problems that could make a score misleading", self._summary, grow(self._page)))
        )
        for signal in (state.corpus_changed, state.split_changed):
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        # What is listed may have been sealed since.
        self.show_problem("Checking the corpus…")
        super().invalidate()

    def show_problem(self, message: str) -> None:
        self._summary.setText(message)
        self.links = {}
        self._more_lines.stop()
        self._page.setWidget(QWidget())

    def refresh(self) -> None:
        if (corpus := self.state.corpus) is not None and self.state.split is not None:
            self._corpus, self._visible = corpus, self.state.visible_rows()
            self.compute("Checking the corpus", partial(health, corpus, self._visible), self._show)

    def _show(self, found: Health) -> None:
        corpus, visible = self._corpus, self._visible
        strips = [self._finding(finding, found) for finding in found.findings]
        if found.unlabelled:
            message = (
                f"There is no label on {documents(corpus, found.unlabelled)}, so the model is not trained "
                "on them."
            )
            strips.append(
                self._strip("unlabelled", message, visible[corpus.y[visible] < 0], "with no label", "info")
            )
        failed = {finding.kind for finding in found.findings}
        passed = [label(f"✓  {words}", "good") for kind, words in _PASSED.items() if kind not in failed]
        reading = [label(with_controls(line), wrap=True) for line in corpus.warnings]
        commonest = sorted(found.class_counts, key=lambda name: -found.class_counts[name])
        more = len(commonest) - _MOST_CLASSES
        self._balance = column(spacing=0)
        self._lines_to_come = (self._class_line(name, found) for name in commonest[:_MOST_CLASSES])
        self._add_lines()
        content = column(
            *strips,
            *([label("Checks that found nothing", "heading"), _in_two_columns(passed)] if passed else []),
            *([label("Notes from reading the files", "heading"), *reading] if reading else []),
            *(part for finding in found.findings if finding.groups for part in self._groups(finding)),
            label("Class balance", "heading"),
            self._balance,
            *([label(f"And {more:,} smaller classes.", "muted")] if more > 0 else []),
            None,
        )
        self._page.setWidget(boxed(content))
        sealed = (
            f" Another {found.sealed:,} are kept aside for testing, and were only checked for copies."
            if found.sealed
            else ""
        )
        self._summary.setText(f"Looked at {documents(corpus, found.documents)} of {corpus.name}.{sealed}")

    def _add_lines(self) -> None:
        """A few at a time, since a hundred classes at once would pause the window."""
        for line in islice(self._lines_to_come, _LINES_AT_ONCE):
            self._balance.addWidget(line)
            self._more_lines.start()

    def _rows_of(self, name: str) -> Rows:
        return self._visible[self._corpus.y[self._visible] == self._corpus.classes.index(name)]

    def _finding(self, finding: Finding, found: Health) -> QFrame:
        rows: Rows | Sequence[int] = finding.rows
        message = finding.message
        if finding.kind == "balance":
            rows = self._rows_of(max(found.class_counts, key=found.class_counts.__getitem__))
        elif finding.kind == "giveaway":
            rows = self._visible[np.argsort(self._corpus.y[self._visible], kind="stable")]
        elif finding.kind == "overlap" and not finding.rows:
            message += " They are not listed, because that would show texts of the test set."
        return self._strip(finding.kind, message, rows, _CHECKS.get(finding.kind, finding.kind), "warning")

    def _strip(self, kind: str, message: str, rows: Rows | Sequence[int], title: str, look: str) -> QFrame:
        strip = QFrame()
        strip.setProperty("role", look)
        strip.setLayout(layout := row(label(message, wrap=True), margins=(10, 6, 6, 6)))
        if len(rows):
            self.links[kind] = button(f"Show {len(rows):,}", lambda: self._list(rows, title), "link")
            layout.addWidget(self.links[kind])
        return strip

    def _groups(self, finding: Finding) -> list[QWidget]:
        lines = map(self._group_line, finding.groups[:_MOST_GROUPS])
        return [label("Largest groups of near copies", "heading"), *lines]

    def _group_line(self, rows: Sequence[int]) -> QWidget:
        opening = with_controls(" ".join(self._corpus.texts[rows[0]][:200].split()))
        link = button(f"Show {len(rows):,}", lambda: self._list(rows, "one group of near copies"), "link")
        return having(boxed(row(grow(ElidedLabel(opening)), link)), objectName="near-copy-group")

    def _class_line(self, name: str, found: Health) -> QWidget:
        count, dot = found.class_counts[name], label()
        dot.setPixmap(swatch(self._corpus.palette.index(name)).pixmap(16))
        share = label(percent(count / (found.documents - found.unlabelled)), "muted")
        link = button(f"{count:,}", lambda: self._list(self._rows_of(name), f"labelled {name}"), "link")
        link.setAccessibleName(f"List the documents labelled {name}")
        fix_width(share, 56)
        share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return having(boxed(row(dot, grow(ElidedLabel(name)), link, share)), maximumWidth=scaled(480))

    def _list(self, rows: Rows | Sequence[int], title: str) -> None:
        self.state.show_documents(rows, title, self._corpus)
