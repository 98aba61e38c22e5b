"""The two forms in which a model leaves Workbench."""

from PySide6.QtWidgets import QLabel, QPushButton

from workbench.engine.applying.portable.export import refusal
from workbench.gui.state.app_state import AppState
from workbench.gui.tabs.apply.base import ApplyTab
from workbench.gui.tabs.apply.saving import export_standalone
from workbench.gui.widgets.basic import Card, button, column, label, row

_AS_MODEL = (
    "For Workbench itself: drop it on the window, or give it to “workbench predict”. It labels raw text, "
    "says what to review and corrects the shares. It holds words and weights, but none of your documents."
)
_AS_PYTHON = (
    "One readable file that needs only Python 3.11 or later, and gives the same scores. Run it to label the "
    "lines of standard input, or import it and call predict(texts)."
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
        self._model_card = _card("As a model file", label(_AS_MODEL, "muted", wrap=True), self.as_model)
        python = _card(
            "As Python that runs anywhere",
            label(_AS_PYTHON, "muted", wrap=True),
            self.obstacle,
            self.as_python,
        )
        self.lay_out(column(_card("The model", self.described), self._model_card, python, None))

    def refresh(self) -> None:
        model, saved = self.applying.model, self.applying.saved is not None
        assert model is not None
        features = sum(task.preprocessor.size for task in model.tasks.values())
        self.described.setText(
            f"{model.recipe.describe()}. It has {len(model.classes):,} classes and {features:,} features, "
            f"and learnt from {model.learnt_from}."
        )
        said = refusal(model, model.recipe)
        curable = model.has_standalone_texts and not saved
        self.obstacle.setText(
            f"{said} Open its corpus, and train it without that." if said and saved else said
        )
        self.obstacle.setVisible(bool(said))
        self.as_python.setText(
            "Retrain without that, and export…" if said and curable else "Export as Python…"
        )
        self.as_python.setEnabled(curable or not said)
        self._model_card.setVisible(not saved)


def _card(title: str, *parts: QLabel | QPushButton) -> Card:
    card = Card(title)
    for part in parts:
        card.body.addLayout(row(part, None) if isinstance(part, QPushButton) else row(part))
    return card
