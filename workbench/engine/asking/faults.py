"""What a server's refusal means. Servers word them differently, so both the status and the words count."""

import json
import re
from collections.abc import Container

from workbench.engine.asking.keys import VARIABLE, ApiKey
from workbench.engine.asking.server import EXAMPLE_ADDRESS, Server
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message

TOO_LONG = Message(
    "The text and the prompt together are too long for this model. Shorten them, use fewer examples, or "
    "give the model a larger context in the server's settings.",
    code="too-long",
)
_LENGTH = re.compile(r"context.?(length|size|window)|too (long|large)|too many tokens|maximum.*tokens", re.I)
_NO_MODEL = re.compile(
    r"model.*(not.?found|not exist|not available|not loaded)|(unknown|invalid|no such|no).?models?\b", re.I
)
_NO_KEY = re.compile(r"(invalid|incorrect).?api.?key|api.?key.*(not valid|invalid)", re.I)
_NO_CREDIT = re.compile(r"insufficient.?(quota|balance|credit)", re.I)
# The parts of a request that it can do without, and how a server names them.
_OPTIONAL = {
    "response_format": re.compile(r"response.?format|schema|structured|grammar", re.I),
    "temperature": re.compile("temperature", re.I),
}
HTTP_ERROR = "http-error"
_QUOTED = 200


class RateLimited(WorkbenchError):
    """The server went on asking for a pause, or asked for a very long one."""


def refused_part(status: int, words: str, sent: Container[str]) -> str:
    """The optional part that a refusal names, or "". One that names nothing may mean the schema."""
    if _LENGTH.search(words) or status in (401, 403, 429):
        return ""
    named = (part for part, pattern in _OPTIONAL.items() if part in sent and pattern.search(words))
    return next(named, "response_format" if status in (400, 422, 501) and "response_format" in sent else "")


def without_text(words: str, text: str) -> str:
    """A server may quote the text that it refuses, and the text's words must not pass for the server's."""
    for form in (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]):
        words = words.replace(form, "[text]") if len(text) > 10 else words
    return words


def raise_if_fatal(server: Server, key: ApiKey, status: int, words: str) -> None:
    """Raise for a refusal that every other text would get too."""
    host = server.host
    if status in (401, 403) or _NO_KEY.search(words):
        # The server's own words are left out, since they may quote a part of the key.
        if key:
            raise WorkbenchError(
                f"{host} refused the key from {key.source}. Check that it is whole, that it is for this "
                "server, and that it may use this model."
            )
        raise WorkbenchError(f"{host} wants a key. Type it in the window, or put it in {VARIABLE}.")
    if status == 402 or _NO_CREDIT.search(words):
        raise WorkbenchError(f"{host} says that your credit is used up. Add some, and ask again.")
    if status == 429:
        raise RateLimited(f"{host} is limiting how much you may ask. Wait a while, and ask again.")
    if _LENGTH.search(words):
        return
    if status < 500 and _NO_MODEL.search(words):
        raise WorkbenchError(
            f'{host} has no model named "{server.model}". Give the name exactly as the server lists it.'
        )
    if 300 <= status < 400:
        raise WorkbenchError(
            f"{host} wants the texts sent to another address, which you have not agreed to. "
            "Give the server's new address."
        )
    if status in (404, 405) or status < 300:
        raise WorkbenchError(
            f"{server.address} is not an OpenAI-compatible API. Check the address, which usually ends "
            f"in /v1, as in {EXAMPLE_ADDRESS}."
        )


def fault_of_text(server: Server, status: int, words: str) -> Message:
    """For a refusal that may concern this text alone."""
    if status == 413 or _LENGTH.search(words):
        return TOO_LONG
    said = " ".join(words.split())[:_QUOTED]
    cause = f"{server.host} answered with error {status}" + (f" ({said})" if said else "")
    return Message(f"{cause}. Check the server, and ask again.", code=HTTP_ERROR)


def unreachable(server: Server) -> WorkbenchError:
    secure = ", that it has a valid certificate" * server.address.startswith("https:")
    return WorkbenchError(
        f"{server.host} does not answer. Check that the address is right{secure} and that the server is "
        "running."
    )
