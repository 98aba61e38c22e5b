"""Previewing how files are read as a corpus, and saying what was assumed."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from workbench.engine.base.messages import joined
from workbench.engine.corpus.scales import likely_order
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.reading.column_names import UNRANKED, label_rank
from workbench.engine.reading.read import ReadOptions
from workbench.engine.reading.samples import PREFIX
from workbench.gui.panels.notices import Notices
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import EDIT_JOB
from workbench.gui.widgets.actions import Actions


class Imports(QObject):
    def __init__(self, window: QWidget, state: AppState, notices: Notices, commands: Actions) -> None:
        super().__init__(window)
        self._window, self._state, self._notices, self._commands = window, state, notices, commands
        state.recipe_changed.connect(self._withdraw_offer)
        state.runs_changed.connect(self._doubt_the_label)
        state.ambiguous.connect(self._ask)
        state.project_changed.connect(self._say_what_was_assumed)

    def preview(self, paths: Sequence[str], options: ReadOptions) -> None:
        from workbench.gui.dialogs.importing import ImportDialog

        if paths:
            ImportDialog(self._window, self._state, paths, options).open()

    def read_again(self) -> None:
        if project := self._state.project:
            reading: dict[str, Any] = project.reading
            self.preview(project.sources, ReadOptions(**reading))

    def _ask(self, paths: Sequence[str]) -> None:
        # The preview asks the question in its own words.
        self._state.notify(topic="error")
        self.preview(paths, ReadOptions())

    def _say_what_was_assumed(self) -> None:
        project = self._state.project
        assert project is not None
        corpus = project.corpus
        from_files = any(not source.startswith(PREFIX) for source in project.sources)
        # What was taken for the text and the label matters most, and only the start may fit.
        assumed = sorted(corpus.assumptions, key=lambda line: not line.startswith(("The text", "The label")))
        self._state.notify(topic=EDIT_JOB)
        notice = self._notices.post(
            "assumed", "info", [joined(assumed)] if assumed and project.sources else []
        )
        # Last, so that the status bar shows it.
        self._notices.post("corpus", "warning", corpus.warnings)
        if from_files and (notice := notice or self._notices.shown.get("corpus")):
            notice.buttons.addWidget(self._commands.button("import-options", "Import options…"))
        order = () if project.recipe.decision.order or project.records else likely_order(corpus)
        lines = [f"These classes seem to have an order: {' < '.join(order):.200}."] if order else []
        if offer := self._notices.post("order", "warning", lines):
            offer.buttons.addWidget(self._commands.button("order-classes", "Use the order…"))

    def _doubt_the_label(self) -> None:
        """A sheet with no labels yet often has a column, such as a channel, that could pass for them."""
        project, lines = self._state.project, []
        if project and len(project.records) == 1 and (scored := project.records[0].run.evaluation):
            corpus = project.corpus
            column = next((name for name, role in corpus.roles.items() if role == "label"), "")
            guessed = column and label_rank(column) == UNRANKED and not project.reading
            hopeless = len(scored) >= HANDFUL and scored.no_better_than_guessing
            if guessed and hopeless and corpus.has_standalone_texts:
                lines = [
                    f"Workbench took the column “{column:.40}” as the label, but the model does no better "
                    "than guessing. If these texts have no labels yet, press “Label from scratch”."
                ]
        if offer := self._notices.post("doubt", "warning", lines, urgent=True):
            offer.buttons.addWidget(self._commands.button("label-from-scratch", "Label from scratch"))

    def _withdraw_offer(self) -> None:
        if self._state.recipe and self._state.recipe.decision.order:
            self._state.notify(topic="order")
