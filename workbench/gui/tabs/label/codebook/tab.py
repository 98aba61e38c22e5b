"""Describing the classes, and seeing at once which texts each would take."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabBar

from workbench.engine.base.phrases import counted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import drop_classes, rename_classes
from workbench.engine.corpus.labels.classes import NONE, spelling_key
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.corpus.labels.origins import BY_PEOPLE, SAMPLED
from workbench.engine.labelling.codebook_effect import CodebookEffect, codebook_effect
from workbench.engine.model.codebook_recipe import with_codebook_learner
from workbench.engine.model.schemes import scheme_for
from workbench.engine.reading.codebooks import read_codebook
from workbench.engine.runs.codebook_data import vector_templates
from workbench.gui.dialogs.codebooks import PasteCodebookDialog, export_codebook
from workbench.gui.dialogs.prompts import Question, ask_files
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import start_edit
from workbench.gui.tabs.label.base import LabelTab
from workbench.gui.tabs.label.codebook.class_list import ClassList
from workbench.gui.tabs.label.codebook.editor import DefinitionEditor
from workbench.gui.tabs.label.codebook.effect_pane import EffectPane
from workbench.gui.tabs.label.language_model import AskCard
from workbench.gui.widgets.basic import Note, button, label, set_text_or_hide, tip
from workbench.gui.widgets.cells import Column, count_cell
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row
from workbench.gui.widgets.table import Table

JOB = "codebook effect"
_MOST_OVERLAPS, _SAMPLE = 30, 10
_START = (
    "Name your classes, and say in a sentence what each is for. The model starts from that, before you "
    "label anything.\n\nIf you have a list already, paste it or drop a table here."
)


class CodebookTab(LabelTab):
    def __init__(self, state: AppState) -> None:
        overlaps, about_overlaps = Table("Classes most often confused"), Note()
        confused, asking = Card("Most often confused", about_overlaps, grow(overlaps)), AskCard(state)
        super().__init__(state, boxed(column(asking, grow(confused))))
        self.asking = asking
        self.overlaps, self._about_overlaps = overlaps, about_overlaps
        self.classes, self.editor, self.pane = ClassList(), DefinitionEditor(), EffectPane()
        self.effect: CodebookEffect | None = None
        # The class in view, or "" for a new one, and the class to compare it with first.
        self._name = self._rival = ""
        self._adding = self._on_misfits = False
        self._lay_out()
        self.classes.chosen.connect(self.choose)
        self.overlaps.chosen.connect(self._compare)
        self.editor.named.connect(self._name_class)
        self.editor.edited.connect(lambda each: self.labelling.define(each, f"describe {each.name:.30}"))
        self.editor.deleted.connect(self._ask_to_delete)
        self.pane.labelled.connect(self._label)
        self.labelling.class_wanted.connect(self._edit_class)
        self.labelling.reset.connect(self._start_afresh)
        for signal in (self.labelling.model_changed, self.labelling.map_changed):
            signal.connect(self._measure)
        for signal in (state.corpus_changed, state.recipe_changed):
            signal.connect(self._show)
        self._start_afresh()

    def _lay_out(self) -> None:
        self.paste = button("Paste a list", self._paste, "link")
        self.load = button("Import", self._import, "link", "From a spreadsheet, a CSV file or a document.")
        self.export = button("Export", self._export, "link")
        self.add = button("+ Add a class", self._add, "link")
        self.misfits = button("", self._list_misfits, "link")
        self.unused = button("Learn from the codebook", self._use_codebook)
        self._start, self._note, self._counted = Note(_START), Note(), label("texts", "muted")
        self._counted.setToolTip(tip("About how many of all the texts the model would put in each class."))
        left = Card(
            "Your classes",
            self._start,
            row(None, self._counted, margins=(0, 0, 8, 0)),
            grow(self.classes),
            self._note,
            self.unused,
            self.add,
            self.misfits,
            controls=[self.paste, self.load, self.export],
        )
        self.lay_out(row(grow(left, 10), grow(column(self.editor, grow(self.pane)), 11), spacing=6))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()
        self._measure()
        if not (event.spontaneous() or self._name or isinstance(self.window().focusWidget(), QTabBar)):
            self.editor.name.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.editor.finish()
        super().hideEvent(event)

    def _start_afresh(self) -> None:
        self.state.jobs.cancel(JOB)
        self.effect, self._adding, self._on_misfits = None, False, False
        self._show()

    def _measure(self) -> None:
        found = self.labelling.predictions
        if found is None or not self.isVisible():
            self.state.jobs.cancel(JOB)
            self._measured(None)
        else:
            self.state.jobs.start(
                JOB,
                "Reading the result",
                partial(codebook_effect, found, self.labelling.text_map),
                self._measured,
            )

    def _measured(self, effect: CodebookEffect | None) -> None:
        self.effect = effect
        overlaps = effect.overlaps[:_MOST_OVERLAPS] if effect else []
        columns = [
            Column(
                "class", lambda at: overlaps[at].classes[0], stretch=True, elide=Qt.TextElideMode.ElideMiddle
            ),
            Column(
                "other class",
                lambda at: overlaps[at].classes[1],
                stretch=True,
                elide=Qt.TextElideMode.ElideMiddle,
            ),
            Column(
                "texts", lambda at: count_cell(effect.in_all(len(overlaps[at].rows)) if effect else 0), 52
            ),
        ]
        self.overlaps.show_columns(columns if overlaps else (), len(overlaps))
        self._show()

    def _show(self) -> None:
        corpus, effect = self.state.corpus, self.effect
        if corpus is None or not self.isVisible():
            return
        if len(offered := corpus.offered(self.state.task)) < len(corpus.classes):
            # A class that no document has yet belongs to no word, so it is always listed.
            unused = (name for name in corpus.codebook.names if not corpus.class_counts[name])
            codebook = corpus.codebook.of_classes([*(corpus.classes[at] for at in offered), *unused])
        else:
            codebook = corpus.full_codebook
        if self._name not in codebook and not self._adding:
            self._name = next(iter(codebook.names), "")
        self._on_misfits &= bool(effect and len(effect.misfits))
        for part in (self.editor, self.paste, self.load, self.add):
            part.setEnabled(not self.labelling.unsuitable)
        self.export.setEnabled(bool(codebook))
        self._start.setVisible(not codebook)
        self._counted.setVisible(effect is not None)
        counts = {name: effect.in_all(count) for name, count in effect.counts.items()} if effect else {}
        self.classes.show_classes(codebook, corpus.palette, counts)
        self.classes.mark("" if self._on_misfits else self._name)
        misfits = effect.in_all(len(effect.misfits)) if effect else 0
        self.misfits.setText(f"{counted(misfits, 'text')} {'fits' if misfits == 1 else 'fit'} none of these")
        self.misfits.setVisible(misfits > 0)
        self.editor.setVisible(not self._on_misfits)
        self.editor.show_definition(codebook[self._name], has_words=bool(corpus.tasks))
        self._about_overlaps.setText(self._what_overlaps_are(corpus))
        self._show_note(corpus)
        self._show_pane(corpus)

    def _what_overlaps_are(self, corpus: Corpus) -> str:
        if self.effect and self.effect.overlaps:
            return "Each row counts the unlabelled texts that could belong to either of two classes."
        # A model is sure of the texts that it learned from, so those cannot show what it confuses.
        if self.effect and np.isin(self.labelling.visible, corpus.labelled_by(*BY_PEOPLE)).all():
            return "Every text has a label. To see which classes the model confuses, go to Check > Errors."
        if len(corpus.classes) < 2:
            return "After you name your classes, this lists the ones that the model confuses."
        return "So far, the model has found no unlabelled texts that fit two classes."

    def _show_note(self, corpus: Corpus) -> None:
        recipe, note = self.state.recipe, ""
        unused = bool(recipe and corpus.classes and not recipe.learner.reads_codebook)
        if recipe and unused:
            note = f"The model ({recipe.learner.title}) learns from the labels alone."
        elif recipe and corpus.classes and not vector_templates(recipe):
            note = "Without “Use meaning”, the model matches only the exact words of your descriptions."
        if len(corpus.offered(self.state.task)) < len(corpus.classes):
            note = f"These are the senses of “{self.state.task}”. Choose another word in the Data workspace."
        set_text_or_hide(self._note, "" if self.labelling.unsuitable else note)
        self.unused.setVisible(unused and not self.labelling.unsuitable)

    def _show_pane(self, corpus: Corpus) -> None:
        effect, name, labelling = self.effect, self._name, self.labelling
        heading = f"Texts for “{name}”" if name else "Texts for a class"
        if labelling.unsuitable:
            self.pane.say("No codebook for this corpus", labelling.unsuitable)
        elif effect and self._on_misfits:
            self.pane.show_misfits(corpus, effect.misfits, self._find_themes)
        elif effect and name in effect.typical:
            self.pane.show_class(corpus, effect, name, self._rival, choices=scheme_for(corpus).exclusive)
        elif len(corpus.full_codebook) < 2:
            sample = labelling.visible[:: len(labelling.visible) // _SAMPLE + 1]
            self.pane.show_sample(corpus, sample, partial(self.state.tab_wanted.emit, "themes"))
        elif not name:
            self.pane.say(heading, "Type its name, and press Enter.")
        else:
            self.pane.say(heading, self._why_no_texts(corpus))

    def _why_no_texts(self, corpus: Corpus) -> str:
        recipe = self.state.recipe
        if recipe and not recipe.learner.reads_codebook and not corpus.class_counts[self._name]:
            return "No text has this label yet."
        if corpus.tasks and self.effect and not corpus.codebook[self._name].word:
            return "Type above which word has this sense."
        return self.labelling.problem or "The model has not read the texts yet."

    def choose(self, name: str, rival: str = "") -> None:
        self.editor.finish()
        self._name, self._rival, self._adding, self._on_misfits = name, rival, False, False
        self._show()

    def _edit_class(self, name: str) -> None:
        self.choose(name)
        self.editor.name.setFocus()
        self.editor.name.selectAll()

    def _compare(self, line: int) -> None:
        if self.effect:
            self.choose(*self.effect.overlaps[line].classes)

    def _list_misfits(self) -> None:
        self.editor.finish()
        self._on_misfits = True
        self._show()

    def _find_themes(self) -> None:
        if effect := self.effect:
            self.state.tab_wanted.emit("themes")
            self.labelling.themes_wanted.emit(effect.misfits)

    def _add(self) -> None:
        self.editor.finish()
        self._name, self._adding, self._on_misfits = "", True, False
        self._show()
        self.editor.name.setFocus()

    def _name_class(self, name: str) -> None:
        if (corpus := self.state.corpus) is None:
            return
        old = self.editor.shown.name
        taken = [
            each
            for each in (*corpus.classes, NONE)
            if spelling_key(each) == spelling_key(name) and each != old
        ]
        if taken or not name:
            same = f"There is already a class “{''.join(taken[:1]):.40}”. To merge two, use Corpus > Classes."
            self.editor.refuse(same if taken else "A class needs a name.")
            return
        self._name, self._adding = name, False
        if old:
            self.state.edit_corpus(rename_classes(corpus, {old: name}), f"rename {old:.30} as {name:.30}")
        else:
            self.labelling.define(self.editor.new_definition(name), f"add the class {name:.30}")

    def _ask_to_delete(self) -> None:
        if (corpus := self.state.corpus) is None or (name := self._name) not in corpus.class_counts:
            return

        def delete() -> None:
            start_edit(self.state, corpus, f"delete {name:.30}", lambda _: drop_classes(corpus, [name]))

        if not (count := corpus.class_counts[name]):
            delete()
            return
        came_labelled = (
            not corpus.multi_label
            and corpus.counts_in(corpus.labelled_by(*SAMPLED))[corpus.classes.index(name)]
        )
        fate = (
            "Texts that were added to the corpus with this class will be removed. The others will lose the "
            "label."
            if came_labelled
            else "They will lose the label."
        )
        text = f"Texts with the label “{name:.40}”: {count:,}. {fate} Edit > Undo brings everything back."
        Question(self.window(), "Delete the class", text, "Delete", delete).open()

    def _label(self, at: int, name: str) -> None:
        if session := self.labelling.session:
            session.update({at: (name,)})

    def _use_codebook(self) -> None:
        if (corpus := self.state.corpus) is not None:
            if not corpus.codebook:
                self.labelling.set_codebook(corpus.full_codebook, "start a codebook")
            self.state.change_recipe(lambda recipe: with_codebook_learner(recipe, corpus))

    def take(self, given: Codebook) -> None:
        """Add the classes of a list or a file. Those that are there already get its descriptions."""
        self.editor.finish()
        if (corpus := self.state.corpus) is not None:
            self._adding, merged = False, corpus.codebook.merged(given, corpus.classes)
            new = sum(name not in corpus.class_counts for name in merged.names)
            self.labelling.set_codebook(
                merged, f"add {counted(len(given), 'class')} from {given.names[0]:.30} on"
            )
            updated = f", and updated {len(given) - new:,}" if len(given) > new else ""
            self.state.notify(f"Added {counted(new, 'class')} to the codebook{updated}.")

    def _paste(self) -> None:
        PasteCodebookDialog(self.window(), self.state, self.take).open()

    def _import(self) -> None:
        for path in ask_files(self, "Import a codebook")[:1]:
            self.state.jobs.start(
                "read codebook", "Reading the codebook", partial(read_codebook, path), self.take
            )

    def _export(self) -> None:
        self.editor.finish()
        export_codebook(self, self.state)
