"""The two forms in which a model leaves Workbench."""

from workbench.engine.applying.portable.export import refusal
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.tabs.apply.saving import export_standalone
from workbench.gui.widgets.basic import Note, button, label, set_text_or_hide, tip
from workbench.gui.widgets.layouts import Card, column, row

_AS_MODEL = (
    "To use this file, drop it on Workbench's window, or run the command “workbench predict” in a terminal. "
    "It labels new texts, says which labels to review, and estimates what share of the texts is in each "
    "class. "
)
_HOLDS_WEIGHTS = "It holds words and weights, but none of your documents."
_MAY_HOLD_TEXTS = "This learner reads raw text, so the file may hold parts of your documents."
_AS_PYTHON = (
    "For programmers: one Python file that gives the same scores without Workbench. It needs Python 3.11 or "
    "later. Run it to label each line of a text file, or call predict(texts) from your own program."
)


class ExportTab(ApplyTab):
    needs_texts = False

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.described, self.obstacle = label(wrap=True), label(role="bad", wrap=True)
        self.as_model = button(
            "Export the model…", lambda: state.action_wanted.emit("export-model"), "primary"
        )
        self.as_python = button("", lambda: export_standalone(self, state), "primary")
        self._about_file = Note()
        self._model_card = Card("As a model file", self._about_file, row(self.as_model, None))
        python = Card(
            "As Python that runs anywhere", Note(_AS_PYTHON), self.obstacle, row(self.as_python, None)
        )
        self.lay_out(column(Card("The model", self.described), self._model_card, python, None))

    def refresh(self) -> None:
        model, saved = self.applying.model, self.applying.saved is not None
        assert model is not None
        features = sum(task.preprocessor.size for task in model.tasks.values())
        raw = model.learner.reads_raw_text
        size = "" if raw else f" and {features:,} {'features' if model.learner.uses_templates else 'words'}"
        self.described.setText(
            f"{model.recipe.learner.title}. It has {len(model.classes):,} classes{size}, and learned from "
            f"{model.learnt_from}."
        )
        self.described.setToolTip(tip(model.recipe.describe()))
        self._about_file.setText(_AS_MODEL + (_MAY_HOLD_TEXTS if raw else _HOLDS_WEIGHTS))
        obstacle, curable = refusal(model, model.recipe), model.has_standalone_texts and not saved
        cure = " Open its corpus, and train it without that." if obstacle and saved else ""
        set_text_or_hide(self.obstacle, obstacle + cure)
        self.as_python.setText(
            "Retrain without that, and export…" if obstacle and curable else "Export as Python…"
        )
        self.as_python.setEnabled(curable or not obstacle)
        self._model_card.setVisible(not saved)
