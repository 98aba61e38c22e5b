"""What would be sent to a server, and the replies that are stored already. Nothing here sends."""

import contextlib
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from workbench.engine.asking.prompt import Prompt
from workbench.engine.asking.replies import Reply, recall
from workbench.engine.asking.server import Server
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import code_of, one_of_each_kind
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.labels.record import Answers

TRIAL = 20
_NOT_SHOWN = "(This text is hidden, because it is kept for the final test or for random checks.)"
# The rule of thumb for English, and what a message's role and the answer add.
_BYTES_A_TOKEN, _TOKENS_A_MESSAGE, _TOKENS_AN_ANSWER = 4, 5, 10


@lru_cache(256)
def prompt_digest(server: Server, prompt: Prompt) -> bytes:
    return hashlib.sha256(json.dumps([server.address, server.model, prompt.to_json()]).encode()).digest()


@dataclass(frozen=True)
class Request:
    server: Server
    prompt: Prompt
    text: str

    @cached_property
    def digest(self) -> bytes:
        text = self.text.encode("utf-8", "surrogatepass")
        return hashlib.sha256(prompt_digest(self.server, self.prompt) + text).digest()

    @property
    def body(self) -> dict[str, Any]:
        return {
            "model": self.server.model,
            "messages": self.prompt.messages(self.text),
            "temperature": 0,
            "response_format": self.prompt.response_format,
        }

    def in_words(self) -> str:
        """All of the body, laid out for reading."""
        body = self.body
        messages = [f"[{each['role']}]\n{each['content']}" for each in body.pop("messages")]
        rest = (f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in body.items())
        return "\n\n".join([f"POST {self.server.address}/chat/completions", *messages, "\n".join(rest)])


@dataclass(frozen=True, eq=False)
class Sending:
    """Requests to one server that have no stored reply, as the user is asked to agree to them."""

    requests: tuple[Request, ...]
    # How many further texts have a stored reply, and so are not sent.
    stored: int = 0
    # The texts that may be sent, but not shown.
    hidden: frozenset[str] = frozenset()

    @classmethod
    def of(cls, requests: Iterable[Request], progress: Progress, *, again: bool = True) -> "Sending":
        """Copies of a text are sent once, and empty texts never. `again` includes what was refused before."""
        wanted = {each.digest: each for each in checked(requests, progress) if each.text.strip()}
        known = {key for key, reply in recall(wanted, progress).items() if not (again and reply.fault)}
        return cls(tuple(each for key, each in wanted.items() if key not in known), len(known))

    def __len__(self) -> int:
        return len(self.requests)

    @property
    def server(self) -> Server:
        return self.requests[0].server

    def hiding(self, texts: Collection[str]) -> "Sending":
        return replace(self, hidden=self.hidden.union(texts))

    def remaining(self, progress: Progress) -> "Sending":
        """What is left once some has been sent."""
        left = Sending.of(self.requests, progress)
        return replace(self, requests=left.requests, stored=self.stored + left.stored)

    @cached_property
    def trial(self) -> "Sending":
        """A few that may be shown, spread over the whole."""
        shown = [each for each in self.requests if each.text not in self.hidden]
        return Sending(tuple(shown[:: max(len(shown) // TRIAL, 1)][:TRIAL]))

    @property
    def offers_trial(self) -> bool:
        return 0 < len(self.trial) < len(self)

    @property
    def example(self) -> Request:
        return self.trial.requests[0] if self.trial else replace(self.requests[0], text=_NOT_SHOWN)

    @cached_property
    def tokens(self) -> int:
        """Roughly, to two figures. Each model cuts text in its own way."""
        total = sum(len(each.text.encode("utf-8", "replace")) for each in self.requests) / _BYTES_A_TOKEN
        for prompt, count in Counter(each.prompt for each in self.requests).items():
            sizes = [len(each["content"].encode()) / _BYTES_A_TOKEN for each in prompt.messages("")]
            total += count * (sum(sizes) + _TOKENS_A_MESSAGE * len(sizes) + _TOKENS_AN_ANSWER)
        return round(float(f"{total:.2g}"))

    def summed_up(self) -> "Sending":
        """With the slow figures worked out, so that the window need not wait for them."""
        _ = self.tokens, self.trial
        return self

    @property
    def headline(self) -> str:
        where = "on this computer" if self.server.is_local else "which is another computer"
        return f"Send {counted(len(self), 'text')} to {self.server.host}, {where}?"

    @property
    def details(self) -> str:
        stored = f" Answers for {counted(self.stored, 'other text')} are stored already." * bool(self.stored)
        return (
            f'That is roughly {self.tokens:,} tokens for the model "{self.server.model}". Tokens are the '
            f"pieces of words that a service charges for. No other column is sent.{stored}"
        )

    @property
    def risk(self) -> str:
        return (
            "This address starts with http, not https. Anyone on the network between here and "
            f"{self.server.host} could read the texts and the key."
        ) * self.server.unencrypted


class NotSent(WorkbenchError):
    """Some work needs replies that are not stored. The window asks, sends, and starts the work again."""

    sending: Sending

    @classmethod
    def of(cls, sending: Sending) -> "NotSent":
        error = cls(
            f"This needs the language model at {sending.server.host} to read "
            f"{counted(len(sending), 'new text')}. Nothing is sent unless you agree."
        )
        error.sending = sending
        error.add_note(
            "In Python, agree by putting the call inside `with workbench.allow_sending(ADDRESS):`."
        )
        return error


# It gets the user's consent and sends, or else raises.
Sender = Callable[[Sending, Progress], None]
_senders: list[Sender] = []


@contextlib.contextmanager
def sending_through(sender: Sender) -> Iterator[None]:
    """For a command or a script, which can stop for consent in the middle of its work."""
    _senders.append(sender)
    try:
        yield
    finally:
        _senders.remove(sender)


def require_replies(requests: Iterable[Request], progress: Progress, hidden: Collection[str] = ()) -> None:
    """Return once each request has a reply. Raises `NotSent` if some have none and no sender is set."""
    if sending := Sending.of(requests, progress, again=False).hiding(hidden):
        if not _senders:
            raise NotSent.of(sending)
        _senders[-1](sending, progress)


@dataclass(frozen=True, eq=False)
class Replies:
    """What is known of some requests, in their order."""

    requests: Sequence[Request]
    # None for one that has not been sent.
    replies: Sequence[Reply | None]

    @classmethod
    def to(cls, requests: Sequence[Request], progress: Progress) -> "Replies":
        known = recall((each.digest for each in requests), progress)
        return cls(requests, [known.get(each.digest) for each in requests])

    @cached_property
    def labels(self) -> list[Answers]:
        pairs = zip(self.requests, self.replies, strict=True)
        return [request.prompt.labels_in(reply.text) if reply else () for request, reply in pairs]

    @property
    def labelled(self) -> int:
        return sum(map(bool, self.labels))

    @property
    def failures(self) -> list[Reply]:
        return [
            reply for reply, labels in zip(self.replies, self.labels, strict=True) if reply and not labels
        ]

    @property
    def seconds(self) -> float:
        return sum(reply.seconds for reply in self.replies if reply)

    def shown(self) -> list[tuple[str, str]]:
        """Each text that was sent, with its labels or with why it has none."""
        return [
            (request.text, "; ".join(labels) or f"No label: {reply.fault or repr(reply.text[:80])}")
            for request, reply, labels in zip(self.requests, self.replies, self.labels, strict=True)
            if reply
        ]

    @property
    def warnings(self) -> list[str]:
        """One for each reason that texts got no label. None quotes a reply, whose text may be sealed."""
        reasons = [each.fault or "The language model's reply named no class." for each in self.failures]
        counts = Counter(map(code_of, reasons))
        return [
            f"{counted(counts[code_of(each)], 'text')} got no label. {each}"
            for each in one_of_each_kind(reasons)
        ]
