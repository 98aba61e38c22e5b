"""A new topic: its words and examples, and what can be done about it."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialogButtonBox, QFrame, QWidget

from workbench.engine.applying.batches import checks_of
from workbench.engine.applying.report.sentences import quotation, topic_fate, topic_headline
from workbench.engine.corpus.labels.origins import IN_BULK
from workbench.engine.runs.batch import NewTopic
from workbench.engine.workflows.topic_class import topic_definition, with_topic_class
from workbench.gui.dialogs.prompts import Dialog
from workbench.gui.state.applying import ApplyingState
from workbench.gui.state.edits import start_edit
from workbench.gui.widgets.basic import ElidedLabel, button
from workbench.gui.widgets.cells import DOT, Column, in_context, labels_cell
from workbench.gui.widgets.layouts import column, grow, row
from workbench.gui.widgets.table import Table


class TopicCard(QFrame):
    def __init__(self, applying: ApplyingState, topic: NewTopic) -> None:
        super().__init__()
        assert applying.outcome is not None
        self._applying, self._topic, batch = applying, topic, applying.outcome.corrected
        self.setProperty("role", "info" if topic.has_class else "warning")
        self.headline = ElidedLabel(topic_headline(topic), "heading")
        examples = ElidedLabel(DOT.join(quotation(batch, at) for at in topic.typical.tolist()))
        self.fate = ElidedLabel(topic_fate(batch, topic))
        self.read = button("Read them", lambda: TopicDialog(self.window(), applying, topic).open())
        help = "Add these texts to the corpus as a new class, and train again. Undo takes it back."
        self.make = button("Make a class", self._make_class, "primary", help)
        words = column(self.headline, examples, self.fate, spacing=2)
        self.setLayout(row(grow(words), self.read, self.make, margins=(12, 8, 12, 8)))
        # Between the click and the next model, the texts have the new class from the corpus.
        made = np.isin(topic.rows, batch.corpus.labelled_by(IN_BULK)).mean() > 0.5
        self.make.setVisible(applying.in_project and not (topic.has_class or made))

    def _make_class(self) -> None:
        applying, state = self._applying, self._applying.state
        project, outcome = state.project, applying.outcome
        assert project is not None and outcome is not None
        definition = topic_definition(outcome.corrected, self._topic, project.corpus)

        def made() -> None:
            applying.awaited = state.corpus
            then = (
                "This batch keeps its labels and your checks until you choose Label again."
                if len(checks_of(outcome.batch))
                else "The next model that is trained will label this batch again."
            )
            state.notify(
                f"Made the class “{definition.name}”. You can rename it under Label > Codebook. {then}"
            )

        change = partial(with_topic_class, project, outcome, self._topic, definition)
        start_edit(state, project.corpus, f"add the class {definition.name:.30}", change, made)


class TopicDialog(Dialog):
    def __init__(self, parent: QWidget, applying: ApplyingState, topic: NewTopic) -> None:
        super().__init__(parent, "A possible new topic")
        assert applying.outcome is not None
        batch, rows, palette = applying.outcome.corrected, topic.rows.tolist(), applying.palette
        self.table = Table("Texts on the new topic")
        columns = [
            Column("id", lambda line: batch.corpus.ids[rows[line]]),
            Column("text", lambda line: in_context(batch.corpus, rows[line]), stretch=True),
            Column("the model's label", lambda line: labels_cell(batch.labels[rows[line]], palette), 190),
        ]
        self.table.show_columns(columns, len(rows))
        close = self.button_box(QDialogButtonBox.StandardButton.Close)
        self.lay_out(ElidedLabel(topic_headline(topic), "heading"), grow(self.table), close)
        self.resize(900, 520)
