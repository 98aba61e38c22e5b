"""What a job is given on each worker."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from workbench.engine.base.progress import Progress


class WorkerContext(NamedTuple):
    """What a job may use on one worker. Workers share no files with the user's computer."""

    # An empty folder, which is deleted when the job ends.
    folder: Path
    # Its callbacks run when the job ends.
    cleanup: ExitStack
    # It is cancelled when the job ends.
    progress: Progress


# Runs once on each worker, and gives what all the job's tasks share, such as a model.
WorkerSetup = Callable[[WorkerContext], Any]
