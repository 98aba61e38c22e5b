"""Choosing the server, the texts and the prompt with which a language model is asked for labels."""

from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from workbench.engine.asking.prompt import CLASSES, INSTRUCTIONS, MOST_EXAMPLES
from workbench.engine.asking.requests import Sending
from workbench.engine.asking.server import EXAMPLE_ADDRESS, Server
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.origins import BY_PEOPLE, LANGUAGE_MODEL
from workbench.engine.labelling.language_model import SCOPES, Asking, rows_to_ask
from workbench.engine.labelling.session import LabellingSession
from workbench.gui.dialogs.sending import SendDialog
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState, Send
from workbench.gui.state.asking import start_asking_model
from workbench.gui.state.settings import settings
from workbench.gui.widgets.basic import Choice, Note, button, having, label
from workbench.gui.widgets.layouts import grow, row

_USUAL_COUNT = 200
_INTRODUCTION = (
    "A language model reads your codebook and one text at a time. It may run on this computer, in a program "
    "such as Ollama or LM Studio, or at a paid service. Nothing is sent until you have seen the next step."
)
_ABOUT_SCOPE = {
    "all": (
        "The texts that are set aside for random checks are sent too, so that you can measure the "
        "language model."
    ),
    "useful": (
        "Your own model learns from these answers, and can then label the rest for free. Some of the "
        "texts that are set aside for random checks are sent too, so that you can measure both models."
    ),
    "labelled": "Your labels stay as they are. Data > Coders then shows how well it agrees with you.",
}


class AskDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState, session: LabellingSession) -> None:
        corpus, saved = session.corpus, settings()
        before = corpus.asked_with
        address = QLineEdit(
            str(saved.value("language_model/server", "")), placeholderText=f"such as {EXAMPLE_ADDRESS}"
        )
        model = QLineEdit(
            str(saved.value("language_model/model", "")), placeholderText="its name, as the server lists it"
        )
        own = len(corpus.labelled_by(*BY_PEOPLE))
        scope = Choice(
            "Texts", ((title, name) for name, title in SCOPES.items() if own or name != "labelled")
        )
        scope.show_value("labelled" if own == len(corpus) else "all")
        count = having(QSpinBox(minimum=1, maximum=1_000_000, singleStep=50), value=_USUAL_COUNT)
        examples = having(QSpinBox(maximum=MOST_EXAMPLES), value=before.examples, enabled=own > 0)
        instructions = having(QPlainTextEdit(before.instructions or INSTRUCTIONS), tabChangesFocus=True)
        reset = button("Use the usual instructions", lambda: instructions.setPlainText(INSTRUCTIONS), "link")
        about, form = Note(), QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("Server", address)
        form.addRow("Model", model)
        form.addRow("Examples", row(examples, label("of your labelled texts for each class", "muted"), None))
        form.addRow("Texts", row(scope, count, None))
        for name, control in {
            "Server": address,
            "Model": model,
            "How many texts": count,
            "Examples for each class": examples,
            "Instructions": instructions,
        }.items():
            control.setAccessibleName(name)
        heading = row(
            label("Instructions"), label(f"{CLASSES} stands for your codebook.", "muted"), None, reset
        )
        super().__init__(
            parent,
            state,
            "Ask a language model",
            _INTRODUCTION,
            "Next…",
            form,
            about,
            heading,
            grow(instructions),
        )
        self.setObjectName("ask-dialog")
        self.address, self.model, self.scope, self.count = address, model, scope, count
        self.examples, self.instructions, self._about, self._session = examples, instructions, about, session
        scope.currentIndexChanged.connect(self._show_scope)
        for signal in (state.project_changed, state.rows_voided):
            signal.connect(self.reject)
        self._show_scope()
        self.resize(680, 500)

    def _show_scope(self) -> None:
        self.count.setVisible(self.scope.currentData() == "useful")
        self._about.setText(_ABOUT_SCOPE[self.scope.currentData()])

    def refuse(self, problem: object, *, ready: bool = True) -> None:
        super().refuse(problem, ready=ready)

    def submit(self) -> None:
        try:
            server = Server(self.address.text(), self.model.text())
        except WorkbenchError as error:
            self.refuse(error)
            return
        settings().setValue("language_model/server", server.address)
        settings().setValue("language_model/model", server.model)
        session, scope, count = self._session, self.scope.currentData(), self.count.value()
        data, order = session.data, session.project.labelling_order()
        instructions, examples = self.instructions.toPlainText().strip(), self.examples.value()

        def work(progress: Progress) -> tuple[Asking, Sending]:
            asking = Asking.plan(
                data.corpus,
                rows_to_ask(data, session.pool, scope, count),
                server,
                progress,
                visible=data.visible,
                instructions="" if instructions == INSTRUCTIONS else instructions,
                examples=examples,
                order=order,
            )
            if not asking.requests:
                raise WorkbenchError("There are no such texts. Choose others under “Texts”.")
            return asking, asking.sending(progress).summed_up()

        self.work("Writing the requests", work, lambda made: self._planned(*made))

    def _planned(self, asking: Asking, sending: Sending) -> None:
        def start(send: Send) -> None:
            state = self.state
            self.finish()
            start_asking_model(state, asking, send)

        self.say("", ready=True)
        if not sending:
            start(lambda _: None)
            return
        earlier = len(asking.corpus.labelled_by(LANGUAGE_MODEL)) * asking.replaces(asking.corpus)
        note = (
            f"The model or the prompt has changed, so its {counted(earlier, 'earlier label')} will be "
            "removed. Edit > Undo brings them back."
        )
        dialog = SendDialog(self, self.state, sending, start, note if earlier else "")
        dialog.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Back")
        dialog.open()
