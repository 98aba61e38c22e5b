"""Asking the user whenever some work needs texts to be sent to a language model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.engine.asking.client import lacking
from workbench.engine.asking.requests import NotSent, Sending
from workbench.engine.corpus.marks import mark
from workbench.gui.dialogs.install_offer import offer_install
from workbench.gui.dialogs.sending import SendDialog
from workbench.gui.panels.notices import Notices
from workbench.gui.state.app_state import AppState, Send
from workbench.gui.widgets.basic import button, having

_JOB, _TOPIC = "send for a view", "unsent"


def offer_sending(window: QWidget, state: AppState, notices: Notices) -> None:
    """Work that the user started gets the dialog at once. A view's work gets a notice that leads to it."""

    def ask(sending: Sending, start: Callable[[Send], object]) -> None:
        if offer_install(window, state, lacking(), partial(ask, sending, start)):
            return
        if (corpus := state.corpus) and state.split:
            hidden = state.split.hidden.tolist()
            sending = sending.hiding([mark(corpus.texts[row], corpus.target(row)) for row in hidden])
        SendDialog(window, state, sending, start).open()

    def notify(error: NotSent | None, again: Callable[[], object]) -> None:
        def start(send: Send) -> None:
            notices.post(_TOPIC, "", ())
            state.jobs.start(_JOB, "Asking the language model", send, lambda _: again())

        notice = notices.post(_TOPIC, "warning", [str(error)] if error else [], urgent=True)
        if notice and error:
            offer = button("See what would be sent…", partial(ask, error.sending, start))
            notice.buttons.addWidget(having(offer, objectName="offer-sending"))

    state.sending_wanted.connect(ask)
    state.jobs.unsent.connect(notify)
    state.run_changed.connect(state.jobs.forget_unsent)
