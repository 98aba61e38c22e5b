"""Asking at the terminal before any text is sent to a server."""

import functools
import inspect
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from workbench.cli.interrupts import on_ctrl_c
from workbench.cli.output import bar_hidden, print_warnings, printable
from workbench.engine.asking.client import AT_ONCE, lacking, send
from workbench.engine.asking.keys import ApiKey, key_for
from workbench.engine.asking.requests import Replies, Sending, sending_through
from workbench.engine.asking.server import checked_address
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress

Yes = Annotated[bool, Option("--yes", help="Send the texts to the server that you typed, without asking.")]
AllowHttp = Annotated[
    bool,
    Option("--allow-http", help="With --yes, allow your API key to be sent unencrypted to another computer."),
]
_Server = Annotated[
    str | None,
    Option(
        "--server", metavar="URL", help='With --yes, the server to which the learner "prompt" may send texts.'
    ),
]
_SHOWN_CHARACTERS = 70


@dataclass(frozen=True)
class TerminalSender:
    # The addresses that the user typed in this command.
    typed: Collection[str]
    yes: bool = False
    allow_http: bool = False
    at_once: int = AT_ONCE
    # What the user should read before deciding.
    notes: Collection[str] = ()

    def __call__(self, sending: Sending, progress: Progress) -> None:
        if reason := lacking():
            raise WorkbenchError(reason)
        key = key_for(sending.server)
        if self.yes:
            self._check_unasked(sending, key)
        else:
            with bar_hidden():
                _say(*self.notes, "This is an example of what will be sent:", "")
                _say(*(f"    {line}" for line in sending.example.in_words().split("\n")), "")
                sending = self._agreed(sending, key, progress)
        send(sending, key, progress, self.at_once)

    def _check_unasked(self, sending: Sending, key: ApiKey) -> None:
        server = sending.server
        if server.address not in map(checked_address, self.typed):
            raise WorkbenchError(
                f"The address {server.address} comes from a file, and you did not type it. Nothing was sent.",
                "To agree to it, {give server} that address, or leave out {yes}.",
            )
        if sending.risk and key and not self.allow_http:
            raise WorkbenchError(f"{sending.risk} Nothing was sent.", "Use https, or {give allow_http}.")
        print_warnings(filter(None, [sending.risk]))

    def _agreed(self, sending: Sending, key: ApiKey, progress: Progress) -> Sending:
        """What is left to send, once the user has said yes."""
        keyed = f"The API key from {key.source} is sent with the texts." if key else "No key is sent."
        tried = False
        while True:
            trial = sending.trial if sending.offers_trial and not tried else None
            _say(sending.headline, sending.details, keyed)
            choices = f"y to send, t to try {len(trial)} first, or n" if trial else "y to send, or n"
            answer = _answer(f"Type {choices}: ", "yt" if trial else "y")
            if sending.risk and not tried and not self.allow_http:
                _say(sending.risk)
                _answer("Type y to send them unencrypted, or n: ", "y")
            if answer == "y" or trial is None:
                return sending
            send(trial, key, progress, self.at_once)
            shown = Replies.to(trial.requests, progress).shown()
            _say(*(f"{text:{_SHOWN_CHARACTERS}.{_SHOWN_CHARACTERS}}  {label}" for text, label in shown), "")
            sending, tried = sending.remaining(progress), True


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def _answer(question: str, accepted: str) -> str:
    """The first letter of the answer. Any that is not accepted, and the end of the input, mean no."""

    def interrupt() -> None:
        raise KeyboardInterrupt

    print(question, end="", file=sys.stderr, flush=True)
    with on_ctrl_c(interrupt):
        try:
            line = sys.stdin.readline() if sys.stdin else ""
        except (OSError, ValueError):
            line = ""
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr)
    answer = {"yes": "y", "try": "t"}.get(word := line.strip().lower(), word)
    if answer not in list(accepted):
        raise WorkbenchError(
            "Those texts were not sent.", "" if line else "To send without asking, {give yes}."
        )
    return answer


def with_consent(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that may meet the learner `prompt`: the flags for consent, and the question itself."""

    @functools.wraps(command)
    def asking(*, yes: bool, allow_http: bool, server: str | None, **given: Any) -> None:
        pairs = (each.partition("=") for each in given.get("settings") or ())
        typed = [server, *(value for name, _, value in pairs if name.strip() == "server")]
        with sending_through(TerminalSender(list(filter(None, typed)), yes, allow_http)):
            command(**given)

    kind = inspect.Parameter.KEYWORD_ONLY
    flags = [("yes", False, Yes), ("server", None, _Server), ("allow_http", False, AllowHttp)]
    every = [
        *inspect.signature(command).parameters.values(),
        *(inspect.Parameter(name, kind, default=default, annotation=form) for name, default, form in flags),
    ]
    asking.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    asking.__annotations__ = {each.name: each.annotation for each in every}
    return asking
