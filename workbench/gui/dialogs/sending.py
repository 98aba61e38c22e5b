"""Showing what would go to a language model's server, before any of it goes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QPlainTextEdit, QStackedWidget, QWidget

from workbench.engine.asking.client import send
from workbench.engine.asking.keys import KEYRING, NO_KEY, ApiKey, forget_key, key_for, remember_key
from workbench.engine.asking.requests import Replies, Sending
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState, Send
from workbench.gui.widgets.basic import Note, button, having, label, literal, tab_bar
from workbench.gui.widgets.layouts import grow, row
from workbench.gui.widgets.table import Table

_TYPED = "this dialog"


class SendDialog(WorkDialog):
    """On a yes it sends one text, so that a wrong key or model is mended here. `start` gets the rest."""

    def __init__(
        self,
        parent: QWidget,
        state: AppState,
        sending: Sending,
        start: Callable[[Send], object],
        note: str = "",
    ) -> None:
        self.sending, self._start, self._found_key = sending, start, NO_KEY
        headline, details = having(label(role="heading", wrap=True), objectName="sending"), label(wrap=True)
        request = having(
            QPlainTextEdit(), readOnly=True, accessibleName="One whole request", tabChangesFocus=True
        )
        answers, pages = Table("Answers of the trial"), QStackedWidget()
        pages.addWidget(request)
        pages.addWidget(answers)
        tabs = tab_bar("What to show", ["One whole request", "Trial answers"], pages.setCurrentIndex)
        key = having(QLineEdit(echoMode=QLineEdit.EchoMode.Password), accessibleName="Key")
        remember, risk = QCheckBox("Remember it in the system's keyring"), Note()
        forget, unencrypted = button("Forget it", self._forget, "link"), QCheckBox("Send them unencrypted")
        super().__init__(
            parent,
            state,
            "Send texts to a language model",
            note or "Read what would be sent, and where it would go.",
            "Send",
            headline,
            details,
            tabs,
            grow(pages),
            row(label("Key"), grow(key), remember, forget),
            risk,
            unencrypted,
        )
        self.setObjectName("send-dialog")
        self.headline, self.details, self.request, self.answers, self.tabs = (
            headline,
            details,
            request,
            answers,
            tabs,
        )
        self.key, self.remember, self.forget, self.unencrypted = key, remember, forget, unencrypted
        self.trial = button("", self._try)
        self.buttons.addButton(self.trial, QDialogButtonBox.ButtonRole.ActionRole)
        tabs.setTabVisible(1, False)
        risk.refuse(sending.risk)
        for part in (risk, unencrypted):
            part.setVisible(bool(sending.risk))
        remember.hide()
        forget.hide()
        key.textChanged.connect(lambda text: remember.setVisible(bool(text)))
        unencrypted.toggled.connect(lambda: self.say(self.outcome.text(), ready=self._idle))
        state.project_changed.connect(self.reject)
        self.resize(760, 580)
        self._show(sending)
        self.work("Looking for a key", lambda _: key_for(sending.server), self._show_key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A stray Enter, left over from the dialog before, must not send anything."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def say(self, text: str, role: str = "", *, ready: bool) -> None:
        self._idle = ready
        ready = ready and (not self.sending.risk or self.unencrypted.isChecked())
        super().say(text, role, ready=ready)
        self.trial.setEnabled(ready)

    def refuse(self, problem: object, *, ready: bool = True) -> None:
        super().refuse(problem, ready=ready)

    def _show(self, sending: Sending) -> None:
        self.sending = sending
        self.headline.setText(sending.headline)
        self.details.setText(sending.details)
        self.request.setPlainText(sending.example.in_words())
        self.accept_button.setText(literal(f"Send {counted(len(sending), 'text')}"))
        self.trial.setText(f"Try {len(sending.trial)} {'more' if self.tabs.isTabVisible(1) else 'first'}")
        self.trial.setVisible(sending.offers_trial)

    def _show_key(self, key: ApiKey) -> None:
        self._found_key = key
        found = f"The key from {key.source} will be sent, unless you type another"
        self.key.setPlaceholderText(found if key else "Type a key only if the server needs one")
        self.forget.setVisible(bool(key) and key.source == KEYRING)
        self.say("", ready=True)
        # Not a button, which Enter would press.
        self.request.setFocus()

    def _forget(self) -> None:
        server = self.sending.server
        self.work("Deleting the key", lambda _: forget_key(server), lambda _: self._show_key(NO_KEY))

    def _send_some(self, some: Sending, done: Callable[[ApiKey, Replies, Sending], object]) -> None:
        """`done` gets the key that was accepted, the replies, and what is left."""
        try:
            typed = ApiKey(self.key.text(), _TYPED)
        except WorkbenchError as error:
            self.refuse(error)
            return
        whole, key, keeps = self.sending, typed or self._found_key, typed and self.remember.isChecked()

        def work(progress: Progress) -> tuple[Replies, Sending]:
            send(some, key, progress)
            if keeps:
                remember_key(whole.server, key)
            return Replies.to(some.requests, progress), whole.remaining(progress).summed_up()

        self.work_with_bar(f"Asking {whole.server.host}", work, lambda found: done(key, *found))

    def _try(self) -> None:
        self._send_some(self.sending.trial, self._show_trial)

    def _show_trial(self, _: ApiKey, replies: Replies, left: Sending) -> None:
        self.bar.hide()
        self.answers.show_rows(("text", "answer"), replies.shown(), widest=260)
        self.tabs.setTabVisible(1, True)
        self.tabs.setCurrentIndex(1)
        self._show(left or self.sending)
        read = "Read the answers. If many are wrong, improve the descriptions before you send the rest."
        self.say(" ".join(replies.warnings) or read, "bad" if replies.warnings else "muted", ready=True)

    def submit(self) -> None:
        self._send_some(replace(self.sending, requests=self.sending.requests[:1]), self._hand_over)

    def _hand_over(self, key: ApiKey, first: Replies, left: Sending) -> None:
        rest = tuple(each for each in left.requests if each is not first.requests[0])
        self.finish()
        self._start(partial(send, replace(left, requests=rest), key))
