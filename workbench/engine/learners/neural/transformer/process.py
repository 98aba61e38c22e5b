"""The process in which PyTorch trains.

Loading PyTorch holds the interpreter's lock for seconds, and one training step cannot be interrupted. In a
process of its own it stalls no window, Cancel can end it at once, and all its memory comes back afterwards.
A message is one line of JSON, followed by the bytes of its arrays.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import IO, Any

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress

# Starting takes several seconds, so the process waits this long for a further job, such as the next fold.
IDLE_SECONDS = 90
_POLL_SECONDS = 0.05
# The child imports what this process would import. -P keeps the working folder off the path until then.
_START = f"import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {__name__} import serve; serve()"


class TrainerFault(Exception):
    """A library raised an error in the training process. The argument is its message."""


def _send(stream: IO[bytes], message: dict[str, Any]) -> None:
    arrays = {name: each for name, each in message.items() if isinstance(each, np.ndarray)}
    plain = {name: each for name, each in message.items() if name not in arrays}
    layout = [(name, each.dtype.str, each.shape) for name, each in arrays.items()]
    stream.write(json.dumps([plain, layout]).encode() + b"\n")
    for each in arrays.values():
        stream.write(np.ascontiguousarray(each).reshape(-1).view(np.uint8).data)
    stream.flush()


def _receive(stream: Any) -> dict[str, Any]:
    if not (line := stream.readline()).endswith(b"\n"):
        raise EOFError
    message, layout = json.loads(line)
    for name, kind, shape in layout:
        message[name] = array = np.empty(shape, kind)
        if stream.readinto(array.reshape(-1).view(np.uint8).data) < array.nbytes:
            raise EOFError
    return message


def serve() -> None:
    """Answer calls until the parent closes the pipe, which it also does by ending."""
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must not be taken for a reply.
    os.dup2(2, 1)
    trainer = None
    with contextlib.suppress(EOFError):
        while call := _receive(sys.stdin.buffer):
            try:
                from workbench.engine.learners.neural.transformer.torch_trainer import TorchTrainer

                trainer = trainer or TorchTrainer()
                reply = getattr(trainer, call.pop("method"))(**call)
            except Exception as error:  # The libraries' errors share no base class.
                reply = {"fault": " ".join(str(error).split())[:200] or type(error).__name__}
            _send(replies, reply)


class TrainerProcess:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path)))]
        # Threads that spin while they wait are ten times as slow when another program wants the cores.
        # The encoder is on the disk by now, so nothing has a reason to use the network.
        environment = {"OMP_WAIT_POLICY": "PASSIVE", **os.environ, "HF_HUB_OFFLINE": "1"}
        pipe = subprocess.PIPE
        self._child: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        )
        self._waiter = ThreadPoolExecutor(1, "workbench-trainer")

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def call(self, method: str, progress: Progress, **arguments: Any) -> dict[str, Any]:
        """Call a method of `TorchTrainer`, and wait for its result in a way that can be cancelled."""

        def exchange() -> dict[str, Any]:
            _send(self._child.stdin, {"method": method, **arguments})
            return _receive(self._child.stdout)

        pending = self._waiter.submit(exchange)
        while not wait([pending], _POLL_SECONDS).done:
            progress.check()
        progress.check()
        try:
            reply = pending.result()
        except (EOFError, OSError) as error:
            raise WorkbenchError(
                "PyTorch stopped without a message, which usually means that the memory ran out. "
                "Close other programs, lower the length, or choose a smaller encoder."
            ) from error
        if "fault" in reply:
            raise TrainerFault(reply["fault"])
        return reply

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        self._waiter.shutdown()
        for stream in (self._child.stdin, self._child.stdout):
            with contextlib.suppress(OSError):
                stream.close()


_idle: list[tuple[TrainerProcess, threading.Timer]] = []
_idle_lock = threading.Lock()


def _take_idle() -> TrainerProcess | None:
    with _idle_lock:
        if not _idle:
            return None
        process, timer = _idle.pop()
    timer.cancel()
    return process


def end_idle_process() -> None:
    if process := _take_idle():
        process.end()


@contextlib.contextmanager
def trainer_process() -> Iterator[TrainerProcess]:
    """A process for one job. After an error or a cancel it is ended, since it may still be at work."""
    process = _take_idle()
    if process is None or not process.alive:
        process = TrainerProcess()
    try:
        yield process
    except BaseException:
        process.end()
        raise
    end_idle_process()
    timer = threading.Timer(IDLE_SECONDS, end_idle_process)
    timer.daemon = True
    with _idle_lock:
        _idle.append((process, timer))
    timer.start()
