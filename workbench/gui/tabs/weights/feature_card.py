"""A feature's uses in context, and the button that bans it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.explanation.weight_tables import rows_with
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.run import Run
from workbench.gui.state.app_state import AppState
from workbench.gui.views.run_view import RunView
from workbench.gui.widgets.basic import ElidedLabel, Note, button
from workbench.gui.widgets.layouts import Card, column, grow, row
from workbench.gui.widgets.theme import current
from workbench.plots.canvas.style import class_colour, tint
from workbench.plots.canvas.text import around

MOST_USES = 50
MOST_CLASSES_COUNTED = 4


@dataclass(frozen=True, eq=False)
class _Uses:
    rows: Rows
    summary: str
    # The class's id, then the text before, at and after the feature.
    lines: list[tuple[int, str, str, str]]


def _find_uses(run: Run, task: str, feature: str, progress: Progress) -> _Uses:
    corpus, space = run.corpus, run.model(progress).tasks[task].space
    rows, lines = rows_with(run, task, feature, progress), []
    for at in rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_USES)).astype(int)].tolist():
        progress.check()
        (spans,) = space.spans(run.experiment.cache, at, [space.column(feature) or 0], progress.quiet())
        span = spans[0] if spans else corpus.target(at) or (0, 0)
        lines.append((int(corpus.y[at]), *around(corpus.texts[at] or f"Row {corpus.ids[at]}", span, 50)))
    sizes = np.bincount(corpus.y[rows] + 1, minlength=1)[1:]
    commonest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_CLASSES_COUNTED)]
    counts = ", ".join(f"{corpus.classes[class_id]} {sizes[class_id]:,}" for class_id in commonest)
    more = ", …" if np.count_nonzero(sizes) > MOST_CLASSES_COUNTED else "."
    return _Uses(
        rows,
        f"Documents with this feature, outside the test set: {len(rows):,}. {counts}{more if counts else ''}",
        lines,
    )


class FeatureCard(RunView):
    """Hidden until it is given a feature."""

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._feature, self._rows = "", NO_ROWS
        self.name, self.summary = ElidedLabel("", "heading"), Note()
        self.uses = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.uses.setAccessibleName("Uses")
        self.list_button = button("List all", self._list, help="Show these documents in the Documents tab.")
        self.ban_button = button("Ban and retrain", self._ban, help="Leave this feature out of the recipe.")
        title = row(grow(self.name), button("Close", self.hide, "link"))
        buttons = row(self.list_button, None, self.ban_button)
        self.setLayout(column(Card("", title, self.summary, grow(self.uses), buttons)))
        self.hide()
        self.state.run_changed.connect(self.hide)

    def show_feature(self, feature: str) -> None:
        self._feature = feature
        self.name.setText(feature)
        self.show_problem("Looking…")
        self.show()
        self.invalidate()

    def refresh(self) -> None:
        if run := self.state.run:
            work = partial(_find_uses, run, self.state.task, self._feature)
            self.compute("Finding the feature's uses", work, partial(self._show_uses, run))

    def show_problem(self, message: str) -> None:
        self.summary.setText(message)
        self.uses.clear()
        self.list_button.setEnabled(False)

    def _show_uses(self, run: Run, found: _Uses) -> None:
        self.show_problem(found.summary)
        self._rows = found.rows
        self.list_button.setEnabled(bool(len(found.rows)))
        cursor, plain, strong = QTextCursor(self.uses.document()), QTextCharFormat(), QTextCharFormat()
        strong.setFontWeight(QFont.Weight.Bold)
        cursor.beginEditBlock()
        spacing = cursor.blockFormat()
        spacing.setBottomMargin(6)
        cursor.setBlockFormat(spacing)
        for class_id, before, use, after in found.lines:
            tag = QTextCharFormat()
            colour = class_colour(run.corpus.styles[class_id]) if class_id >= 0 else current().faint
            tag.setBackground(tint(colour, 0.3))
            name = run.corpus.classes[class_id] if class_id >= 0 else "unlabelled"
            for text, look in (
                (f"\xa0{name}\xa0", tag),
                (f" {before}", plain),
                (use, strong),
                (f"{after}\n", plain),
            ):
                cursor.insertText(text, look)
        cursor.endEditBlock()
        self.uses.moveCursor(QTextCursor.MoveOperation.Start)

    def _list(self) -> None:
        self.state.show_documents(self._rows, f"With {self._feature}")

    def _ban(self) -> None:
        def without(recipe: Recipe) -> Recipe:
            return recipe.with_settings(
                {"banned": tuple(dict.fromkeys((*recipe.options.banned, self._feature)))}
            )

        self.state.change_recipe(without)
        if not self.state.training:
            self.state.train()
