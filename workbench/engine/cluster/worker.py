"""The parts of a job that run on the scheduler and on the workers."""

import asyncio
import gc
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import distributed

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.version import __version__
from workbench.engine.cluster.context import WorkerContext, WorkerSetup


class TaskOutcome(NamedTuple):
    """Our errors come back as values, so that they keep their cures and the worker logs none of them."""

    result: Any = None
    problem: str = ""


class WorkerJob:
    """One job on one worker. It is set up by the first task, since a plugin must not block its worker."""

    def __init__(self, setup: WorkerSetup, parent: str) -> None:
        self._setup, self._parent = setup, parent
        self._progress, self._cleanup = Progress(), ExitStack()
        self._lock = threading.Lock()
        self._shared: list[Any] = []

    def run(self, task: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            self._progress.check()
            if not self._shared:
                self._shared.append(self._set_up())
            shared = self._shared[0]
        return task(shared, self._progress, *arguments)

    def _set_up(self) -> Any:
        # Dask clears this parent folder even after a worker was killed.
        folder = tempfile.TemporaryDirectory(dir=self._parent, ignore_cleanup_errors=True)
        context = WorkerContext(Path(self._cleanup.enter_context(folder)), self._cleanup, self._progress)
        try:
            return self._setup(context)
        except WorkbenchError as error:
            raise WorkbenchError("On the cluster: " + str(error)) from error

    def end(self) -> None:
        self._progress.cancel()
        with self._lock:
            self._shared.clear()
            del self._setup
            self._cleanup.close()
        # A worker may idle for days, and would keep the texts until its next collection.
        gc.collect()


class JobPlugin(distributed.WorkerPlugin):
    """The scheduler keeps this and hands it to each worker, also to one that joins or restarts later."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._setup, self._version = setup, __version__

    def setup(self, worker: Any) -> None:
        if self._version != __version__:
            raise WorkbenchError(f"a worker has Workbench {__version__}, not {self._version}")
        self.job = WorkerJob(self._setup, worker.local_directory)

    async def teardown(self, worker: Any) -> None:
        job = vars(self).get("job")
        self.__dict__.clear()
        if job:
            await asyncio.to_thread(job.end)


class CleanupPlugin(distributed.SchedulerPlugin):
    """Removes a job from the workers when its client has gone, even one that was killed or cut off."""

    def __init__(self, client: str, name: str) -> None:
        self._client, self._name = client, name

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._name)
            if self._name in scheduler.worker_plugins:
                self._clearing = asyncio.create_task(scheduler.unregister_worker_plugin(None, self._name))


class TaskCall:
    """A task with its arguments. Dask would search plain arguments item by item, and print them in logs."""

    def __init__(self, job_name: str, task: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.job_name, self.task, self.arguments = job_name, task, arguments


def run_task(call: TaskCall) -> TaskOutcome:
    if (job := getattr(distributed.get_worker().plugins.get(call.job_name), "job", None)) is None:
        raise WorkbenchError("a worker that joined could not take the job")
    try:
        return TaskOutcome(job.run(call.task, *call.arguments))
    except Cancelled:
        # Either the job has ended, or this worker is closing and another should take the task.
        raise distributed.Reschedule from None
    except MemoryError:
        return TaskOutcome(problem="A worker of the cluster ran out of memory. Give the workers more.")
    except WorkbenchError as error:
        return TaskOutcome(problem=str(error))
