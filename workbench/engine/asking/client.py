"""Sending requests. Call `send` only for a `Sending` that the user has just seen and agreed to."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any
from weakref import WeakValueDictionary

from workbench.engine.asking import faults
from workbench.engine.asking.keys import ApiKey
from workbench.engine.asking.replies import Reply, recall, store
from workbench.engine.asking.requests import Request, Sending
from workbench.engine.asking.server import Server
from workbench.engine.base.errors import Cancelled, WorkbenchError, missing_extra
from workbench.engine.base.messages import code_of
from workbench.engine.base.phrases import rough_time
from workbench.engine.base.progress import Progress

AT_ONCE = 4
RETRIES = 5
# A model on a laptop may take minutes to load, or to think.
_ANSWER_SECONDS, _CONNECT_SECONDS = 600, 10
# After Cancel, the replies that are on their way are awaited for this long, since they are paid for.
_GRACE_SECONDS, _TICK = 10, 0.05
# After this many errors in a row, the fault is taken to be the server's and not the texts'.
_MOST_IN_A_ROW = 5
# The library would add others, from the variables OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like.
# The last is its note to itself that we want the response unparsed.
_HEADERS: tuple[str, ...] = (
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
)
_HEADERS += ("x-stainless-raw-response",)
# A request of a cancelled job may still be on its way when the next job wants it.
_under_way: WeakValueDictionary[bytes, threading.Semaphore] = WeakValueDictionary()
_under_way_lock = threading.Lock()


def lacking() -> str:
    """Why nothing can be sent from this copy of Workbench, if nothing can."""
    missing = missing_extra("llm", "openai", "keyring")
    return "Asking a language model " + missing + "." if missing else ""


def send(sending: Sending, key: ApiKey, progress: Progress, at_once: int = AT_ONCE) -> None:
    """Store a reply for each request. Raises if the server cannot be used; what has arrived is kept."""
    if reason := lacking():
        raise WorkbenchError(reason)
    if sending:
        _Dispatcher(sending, key, progress).run(at_once)


class _Dispatcher:
    """Hands the requests to some threads, and watches them."""

    def __init__(self, sending: Sending, key: ApiKey, progress: Progress) -> None:
        self._progress, self._total, self._waiting = progress, len(sending), deque(sending.requests)
        self._stop = Progress()
        self._connection = _Connection(sending.server, key, self._stop)
        self._done, self._errors_in_a_row = list[Reply](), list[str]()
        self._problems: list[Exception] = []

    def run(self, at_once: int) -> None:
        started, threads = time.monotonic(), list[threading.Thread]()
        try:
            while not self._problems and (self._waiting or any(each.is_alive() for each in threads)):
                # The first goes alone. It shows whether the key, the model and the schema are accepted.
                while len(threads) < (at_once if self._done else 1):
                    threads.append(threading.Thread(target=self._work, name="workbench-ask", daemon=True))
                    threads[-1].start()
                self._report(time.monotonic() - started)
                next((each for each in threads if each.is_alive()), threads[0]).join(_TICK)
        finally:
            self._stop.cancel()
            deadline = time.monotonic() + _GRACE_SECONDS
            for each in threads:
                each.join(max(deadline - time.monotonic(), 0))
            if not any(each.is_alive() for each in threads):
                self._connection.close()
        if self._problems:
            raise self._problems[0]
        if len(self._errors_in_a_row) == self._total > 1:
            raise WorkbenchError(self._errors_in_a_row[-1])

    def _report(self, seconds: float) -> None:
        done, host = len(self._done), self._connection.server.host
        message = f"Asking {host}: {done:,} of {self._total:,}"
        if (pause := self._connection.pause_left) > 1:
            message += f". The server asked for a pause of {pause:.0f} s"
        elif done > 2 * AT_ONCE:
            message += f", {rough_time(seconds * (self._total - done) / done)} left"
        self._progress.update(message, done / self._total)

    def _taken(self) -> Iterator[Request]:
        while not self._stop.cancelled:
            try:
                yield self._waiting.popleft()
            except IndexError:
                return

    def _work(self) -> None:
        try:
            for request in self._taken():
                self._count(self._reply_to(request))
        except Cancelled:
            pass
        except Exception as error:
            self._problems.append(error)
            self._stop.cancel()

    def _reply_to(self, request: Request) -> Reply:
        with _under_way_lock:
            turn = _under_way.setdefault(request.digest, threading.Semaphore())
        with turn:
            reply = recall([request.digest], Progress()).get(request.digest)
            while reply is None or reply.fault:
                before = len(self._done)
                try:
                    store(request.digest, reply := self._connection.ask(request))
                    break
                except faults.RateLimited:
                    # If others got through meanwhile, this one was only unlucky.
                    if len(self._done) == before:
                        raise
        return reply

    def _count(self, reply: Reply) -> None:
        self._done.append(reply)
        if code_of(reply.fault) != faults.HTTP_ERROR:
            self._errors_in_a_row.clear()
            return
        self._errors_in_a_row.append(reply.fault)
        if len(self._errors_in_a_row) >= _MOST_IN_A_ROW:
            raise WorkbenchError(reply.fault)


class _Connection:
    """The official client, which also does the retrying. Safe to use from several threads."""

    def __init__(self, server: Server, key: ApiKey, stop: Progress) -> None:
        import openai

        self.server, self._key, self._stop = server, key, stop
        # The optional parts of a request that this server refuses. Its first answer settles that.
        self._left_out: frozenset[str] | None = None
        self._resume_at, self._reached, self._never_reached = 0.0, False, False
        self._client = openai.OpenAI(
            base_url=server.address,
            # Never sent. Without one, the library would take OPENAI_API_KEY.
            api_key="unused",
            max_retries=RETRIES,
            timeout=openai.Timeout(_ANSWER_SECONDS, connect=_CONNECT_SECONDS),
            on_retry=self._note_retry,
            # Neither a redirect nor a proxy may take texts that were meant for this computer elsewhere.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not server.is_local,
                event_hooks={"request": [self._before_sending], "response": [self._note_response]},
            ),
        )

    def close(self) -> None:
        self._client.close()

    @property
    def pause_left(self) -> float:
        return self._resume_at - time.monotonic()

    def _note_response(self, _: Any) -> None:
        self._reached = True

    def _note_retry(self, retry: Any) -> None:
        if retry.server_delay is not None or retry.status_code == 429:
            # The pause is asked of us, and not of one thread.
            self._resume_at = max(self._resume_at, time.monotonic() + retry.planned_delay)
        self._never_reached = not self._reached and retry.attempt > 1

    def _before_sending(self, request: Any) -> None:
        while self.pause_left > 0 and not self._stop.cancelled:
            time.sleep(_TICK)
        self._stop.check()
        if self._never_reached:
            # A mistyped address is not worth the whole series of retries.
            raise faults.unreachable(self.server)
        for name in set(request.headers) - set(_HEADERS):
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key.secret}"

    def ask(self, request: Request) -> Reply:
        left_out = self._left_out or frozenset()
        while True:
            body = {name: value for name, value in request.body.items() if name not in left_out}
            status, words, seconds = self._post(body)
            if status is None:
                self._left_out = left_out
                return Reply(words, seconds)
            words = faults.without_text(words, request.text)
            faults.raise_if_fatal(self.server, self._key, status, words)
            if self._left_out is not None or not (part := faults.refused_part(status, words, body)):
                return Reply(fault=faults.fault_of_text(self.server, status, words))
            left_out |= {part}

    def _post(self, body: dict[str, Any]) -> tuple[int | None, str, float]:
        """The status of a refusal or else None, the server's words, and the seconds that it took."""
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(**body).http_response
        except openai.APIStatusError as error:
            return error.status_code, self._key.hidden_in(error.response.text), 0
        except openai.APIConnectionError:
            # From None, so that no log gets the request with its key.
            raise faults.unreachable(self.server) from None
        try:
            message = response.json()["choices"][0]["message"]
            # With a schema, LM Studio has been seen to give a thinking model's answer as its thinking.
            thought = str(message.get("reasoning_content") or "")
            words = str(message.get("content") or thought * thought.startswith("{"))
        except (ValueError, LookupError, TypeError, AttributeError):
            return response.status_code, self._key.hidden_in(response.text), 0
        return None, self._key.hidden_in(words), response.elapsed.total_seconds()
