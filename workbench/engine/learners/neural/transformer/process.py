"""The process in which PyTorch trains.

Loading PyTorch holds the interpreter's lock for seconds, and one training step cannot be interrupted. In a
process of its own it stalls no window, Cancel can end it at once, and all its memory comes back afterwards.
"""

import os
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.worker_process import (
    Call,
    ProcessEnded,
    ProcessKeeper,
    WorkerProcess,
    answer_calls,
)

# Starting takes several seconds, so the process waits this long for a further job, such as the next fold.
IDLE_SECONDS = 90


class TrainerFault(Exception):
    """A library raised an error in the training process. The argument is its message."""


def serve() -> None:
    trainer = None

    def answer(call: Call) -> Call:
        nonlocal trainer
        try:
            from workbench.engine.learners.neural.transformer.torch_trainer import TorchTrainer

            trainer = trainer or TorchTrainer()
            return getattr(trainer, call.pop("method"))(**call)
        except Exception as error:  # The libraries' errors share no base class.
            return {"fault": " ".join(str(error).split())[:200] or type(error).__name__}

    answer_calls(answer)


class TrainerProcess(WorkerProcess):
    def __init__(self) -> None:
        # Threads that spin while they wait are ten times as slow when another program wants the cores.
        # The encoder is on the disk by now, so nothing has a reason to use the network.
        super().__init__(__name__, {"OMP_WAIT_POLICY": "PASSIVE", **os.environ, "HF_HUB_OFFLINE": "1"})

    def call(self, method: str, progress: Progress, **arguments: Any) -> dict[str, Any]:
        """Call a method of `TorchTrainer`, and wait for its result in a way that can be cancelled."""
        try:
            reply = self.exchange({"method": method, **arguments}, progress.check)
        except ProcessEnded as error:
            raise WorkbenchError(
                "PyTorch stopped without a message, which usually means that the memory ran out. "
                "Close other programs, lower the length, or choose a smaller encoder."
            ) from error
        if "fault" in reply:
            raise TrainerFault(reply["fault"])
        return reply


_processes = ProcessKeeper(TrainerProcess, IDLE_SECONDS)
trainer_process = _processes.borrowed
