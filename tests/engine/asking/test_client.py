"""Sending, against a server of our own that has every fault."""

import socket
import threading
import time
import traceback

import pytest

from tests.chat_server import WORDS, ChatServer, by_keyword, completion, refusal, tickets
from workbench.engine.asking import client
from workbench.engine.asking.keys import NO_KEY, ApiKey, key_for
from workbench.engine.asking.prompt import Prompt
from workbench.engine.asking.replies import store_path
from workbench.engine.asking.requests import Replies, Request, Sending
from workbench.engine.asking.server import Server
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK

PROMPT = Prompt.of(NO_CODEBOOK.of_classes(WORDS))
KEY = ApiKey("sk-very-secret-123", "the test")
TEXTS, TRUTH = zip(*((text, (name,)) for text, name in tickets(12)), strict=True)


def ask(address, texts=TEXTS, key=NO_KEY, progress=None, prompt=PROMPT, model="tiny"):
    requests = [Request(Server(address, model), prompt, text) for text in texts]
    client.send(Sending.of(requests, Progress()), key, progress or Progress())
    return Replies.to(requests, Progress())


def test_a_reply_is_paid_for_once_for_each_server_model_prompt_and_text(chat):
    assert ask(chat.address, [*TEXTS, TEXTS[0], " "]).labels == [*TRUTH, TRUTH[0], ()]
    assert sorted(chat.texts) == sorted(TEXTS) and set(chat.paths) == {"/v1/chat/completions"}
    ask(chat.address)
    assert len(chat.texts) == 12
    ask(chat.address, TEXTS[:1], model="other")
    ask(chat.address, TEXTS[:1], prompt=Prompt.of(NO_CODEBOOK.of_classes(WORDS), "Think."))
    ask(chat.address + "2", TEXTS[:1])
    assert len(chat.texts) == 15
    assert TEXTS[0].encode() not in store_path().read_bytes()


def test_requests_run_side_by_side_after_the_first(chat):
    together = threading.Barrier(4, timeout=20)

    def answer(text, body):
        if text != TEXTS[0]:
            together.wait()
        return by_keyword(text)

    chat.answer = answer
    assert ask(chat.address, TEXTS[:9]).labelled == 9


def test_a_cancel_keeps_even_the_replies_that_were_on_their_way(chat):
    progress = Progress()

    def answer(text, body):
        if len(chat.bodies) > 3:
            progress.cancel()
            time.sleep(0.3)
        return by_keyword(text)

    chat.answer = answer
    with pytest.raises(Cancelled):
        ask(chat.address, progress=progress)
    assert len(chat.texts) < 12
    chat.answer = by_keyword
    assert ask(chat.address).labels == list(TRUTH)
    assert sorted(chat.texts) == sorted(TEXTS)


def test_a_cancel_ends_a_long_pause_and_nothing_more_is_sent(chat, monkeypatch):
    monkeypatch.setattr(client, "_GRACE_SECONDS", 0)
    chat.answer = lambda *_: refusal(429, "Slow down", Retry_After="2")
    progress = Progress(lambda message, _: "pause" in message and progress.cancel())
    with pytest.raises(Cancelled):
        ask(chat.address, progress=progress)
    for thread in threading.enumerate():
        if thread.name == "workbench-ask":
            thread.join()
    assert len(chat.texts) == 1


def test_a_rate_limit_and_a_passing_fault_are_retried_as_the_server_asks(chat):
    times, faults = [], [refusal(429, "Slow down", Retry_After="1"), refusal(503, "Busy", Retry_After="0.01")]

    def answer(text, body):
        times.append(time.monotonic())
        return faults.pop(0) if faults else by_keyword(text)

    chat.answer = answer
    assert ask(chat.address).labels == list(TRUTH)
    assert times[1] - times[0] > 0.95 and len(times) == 14


@pytest.mark.parametrize(
    ("part", "refused"),
    [
        ("response_format", refusal(400, "This response_format type is unavailable now")),
        ("response_format", refusal(422, "Extra inputs are not permitted")),
        ("temperature", refusal(400, "Unsupported value: 'temperature' does not support 0 with this model.")),
    ],
)
def test_what_a_server_lacks_is_left_out_from_then_on(chat, part, refused):
    chat.answer = lambda text, body: refused if part in body else by_keyword(text)
    assert ask(chat.address).labels == list(TRUTH)
    assert [part in body for body in chat.bodies] == [True] + [False] * 12
    assert len(chat.bodies[-1]) == 3


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY.secret}"), "refused the key from the test"),
        (refusal(404, 'model "tiny" not found, try pulling it first'), 'no model named "tiny"'),
        (refusal(404, "The model `tiny` does not exist."), 'no model named "tiny"'),
        ((404, "404 page not found"), "usually ends in /v1"),
        ((200, "<html>Welcome</html>"), "not an OpenAI-compatible API"),
        (refusal(402, "Payment required"), "credit is used up"),
        (refusal(429, "Slow down", Retry_After="3600"), "limiting how much"),
    ],
)
def test_each_fault_has_its_own_message_and_stops_after_one_text(chat, refused, message):
    chat.answer = lambda *_: refused
    with pytest.raises(WorkbenchError, match=message) as raised:
        ask(chat.address, key=KEY)
    assert len(chat.texts) == 1
    assert KEY.secret not in "".join(traceback.format_exception(raised.value))


def test_a_server_that_is_down(keys):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(WorkbenchError, match="does not answer"):
            ask(f"http://127.0.0.1:{ours.getsockname()[1]}/v1")


def test_a_server_that_fails_on_everything_is_given_up_on(chat):
    chat.answer = lambda *_: refusal(500, f"Crashed with {KEY.secret}", Retry_After="0.001")
    with pytest.raises(WorkbenchError, match=r"error 500.*Crashed with \[key\]"):
        ask(chat.address, [text for text, _ in tickets(100)], KEY)
    assert len(set(chat.texts)) < 12


def test_a_text_that_fails_spoils_no_other_and_only_a_refusal_is_asked_again(chat):
    rude = "invalid api key, and model not found"

    def answer(text, body):
        if text == "long":
            return refusal(400, "This model's maximum context length is 4096 tokens.")
        return refusal(400, f"Filtered: {text}") if text == rude else by_keyword(text)

    chat.answer = answer
    found = ask(chat.address, texts := ["long", TEXTS[0], "odd", rude, TEXTS[1]])
    assert found.labels == [(), TRUTH[0], (), (), TRUTH[1]]
    reasons = ("too long", "named no class", "error 400")
    assert [reason in line for reason, line in zip(reasons, found.warnings, strict=True)] == [True] * 3
    assert all("response_format" in body for body in chat.bodies)
    chat.bodies.clear()
    ask(chat.address, texts)
    assert set(chat.texts) == {"long", rude}


def test_no_variable_of_the_library_or_proxy_is_used(chat, monkeypatch):
    with ChatServer().running() as other:
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: ambient\nAuthorization: ambient")
        for name in ("OPENAI_BASE_URL", "http_proxy"):
            monkeypatch.setenv(name, other.address)
        monkeypatch.setenv("no_proxy", "")
        ask(chat.address, TEXTS[:1], key_for(Server(chat.address, "tiny")))
        ask(chat.address, TEXTS[1:2], KEY)
    assert [each.get("authorization") for each in chat.headers] == [None, f"Bearer {KEY.secret}"]
    assert "ambient" not in str(chat.headers) and not other.bodies


def test_a_redirect_is_not_followed(chat):
    with ChatServer().running() as other:
        chat.answer = lambda *_: refusal(307, "", Location=f"{other.address}/chat/completions")
        with pytest.raises(WorkbenchError, match="another address"):
            ask(chat.address)
    assert not other.bodies


def test_a_key_in_the_keyring_belongs_to_one_server(chat, keys):
    keys[chat.address] = KEY.secret
    assert key_for(Server(chat.address, "any")).secret == KEY.secret
    assert not key_for(Server(chat.address.replace("http:", "https:"), "any"))
    assert KEY.secret not in repr(KEY)


def test_a_key_that_the_server_repeats_is_not_stored(chat):
    chat.answer = lambda *_: completion(f"Your key is {KEY.secret}")
    assert ask(chat.address, TEXTS[:1], KEY).labelled == 0
    assert KEY.secret.encode() not in store_path().read_bytes()


def test_nothing_is_sent_if_the_replies_cannot_be_stored(chat):
    store_path().write_text("This is no database. " * 100)
    with pytest.raises(WorkbenchError, match="move it away"):
        ask(chat.address)
    assert not chat.bodies
