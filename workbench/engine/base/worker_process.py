"""A second Python process that answers calls, and that can be ended at any moment.

It is started afresh and never forked, so it works alike on every system. A message is one line of JSON,
followed by the bytes of its arrays.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import IO, Any, Generic, TypeVar

import numpy as np
import psutil

Call = dict[str, Any]
_POLL_SECONDS = 0.05
# The child imports what this process would import. -P keeps the working folder off the path until then.
_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {} import serve; serve()"


class ProcessEnded(Exception):
    """The process gave no reply that could be read."""


def _send(stream: IO[bytes], message: Call) -> None:
    arrays = {name: each for name, each in message.items() if isinstance(each, np.ndarray)}
    plain = {name: each for name, each in message.items() if name not in arrays}
    layout = [(name, each.dtype.str, each.shape) for name, each in arrays.items()]
    stream.write(json.dumps([plain, layout]).encode() + b"\n")
    for each in arrays.values():
        stream.write(np.ascontiguousarray(each).reshape(-1).view(np.uint8).data)
    stream.flush()


def _receive(stream: Any) -> Call:
    if not (line := stream.readline()).endswith(b"\n"):
        raise EOFError
    message, layout = json.loads(line)
    for name, kind, shape in layout:
        message[name] = array = np.empty(shape, kind)
        if stream.readinto(array.reshape(-1).view(np.uint8).data) < array.nbytes:
            raise EOFError
    return message


def _family(pid: int) -> list[psutil.Process]:
    """A process and all that it started. On Windows, a virtual environment's Python starts the real one."""
    try:
        return [*(process := psutil.Process(pid)).children(recursive=True), process]
    except psutil.Error:
        return []


def _kill(processes: list[psutil.Process]) -> None:
    for each in processes:
        with contextlib.suppress(psutil.Error):
            each.kill()


def end_process(child: "subprocess.Popen[bytes]") -> None:
    """End a child and all that it started, and wait for it."""
    if child.poll() is None:
        # It is suspended first, or it could start a child that is not in the list.
        with contextlib.suppress(psutil.Error):
            psutil.Process(child.pid).suspend()
        _kill(_family(child.pid))
    child.wait()


def _end_with(parent: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    _kill(_family(os.getpid()))


_pipes: list[IO[bytes]] = []
_asking = threading.Lock()


def ask_parent(message: Call) -> Call:
    """For a child in the middle of a call. The parent gets `message` as a reply, and answers with a call."""
    calls, replies = _pipes
    with _asking:
        _send(replies, message)
        return _receive(calls)


def answer_calls(answer: Callable[[Call], Call]) -> None:
    """For the child's `serve`. It returns when the parent closes the pipe."""
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _pipes[:] = calls, replies
    # Other code must neither read the calls, nor have what it prints taken for a reply.
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # If the parent crashes, work that never ends must not go on without it.
    threading.Thread(target=_end_with, args=(int(sys.argv[2]),), daemon=True).start()
    with contextlib.suppress(EOFError):
        while call := _receive(calls):
            _send(replies, answer(call))


class WorkerProcess:
    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        """The child runs the function `serve` of `module`."""
        path = json.dumps([os.path.abspath(each) for each in sys.path])
        command = [sys.executable, "-P", "-c", _START.format(module), path, str(os.getpid())]
        pipe = subprocess.PIPE
        self._child: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        )
        self._waiter = ThreadPoolExecutor(1, "workbench-worker")

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    @property
    def memory(self) -> int:
        """The bytes that it holds, with every process that it has started."""
        total = 0
        for each in _family(self._child.pid):
            with contextlib.suppress(psutil.Error):
                total += each.memory_info().rss
        return total

    def exchange(self, call: Call, watch: Callable[[], object]) -> Call:
        """Send a call and wait for its reply. Meanwhile `watch` is called often, and may raise."""

        def talk() -> Call:
            _send(self._child.stdin, call)
            return _receive(self._child.stdout)

        pending = self._waiter.submit(talk)
        while not wait([pending], _POLL_SECONDS).done:
            watch()
        watch()
        try:
            return pending.result()
        except (EOFError, OSError, ValueError, TypeError) as error:
            raise ProcessEnded from error

    def end(self) -> None:
        end_process(self._child)
        self._waiter.shutdown()
        for stream in (self._child.stdin, self._child.stdout):
            with contextlib.suppress(OSError):
                stream.close()


Worker = TypeVar("Worker", bound=WorkerProcess)


class ProcessKeeper(Generic[Worker]):
    """Starting a process is slow, so one that has done its job waits a while for another."""

    def __init__(self, start: Callable[[], Worker], idle_seconds: float) -> None:
        self._start, self._idle_seconds = start, idle_seconds
        self._idle: list[Worker] = []
        self._timer: threading.Timer | None = None
        self._last_used = 0.0
        self._lock = threading.Lock()

    def _take_idle(self) -> Worker | None:
        with self._lock:
            return self._idle.pop() if self._idle else None

    def end_idle(self) -> None:
        while process := self._take_idle():
            process.end()

    def _expire(self) -> None:
        with self._lock:
            left, self._timer = self._last_used + self._idle_seconds - time.monotonic(), None
            if left > 0:
                self._expire_after(left)
                return
        self.end_idle()

    def _expire_after(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._expire)
        self._timer.daemon = True
        self._timer.start()

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[Worker]:
        """A process for one job. After an error or a cancel it is ended, since it may still be at work."""
        process = self._take_idle()
        if process is None or not process.alive:
            process = self._start()
        try:
            yield process
        except BaseException:
            process.end()
            raise
        self.end_idle()
        with self._lock:
            self._idle.append(process)
            self._last_used = time.monotonic()
            if self._timer is None:
                self._expire_after(self._idle_seconds)
