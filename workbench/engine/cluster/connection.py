"""One job's connection to a Dask cluster. Import this only when the `cluster` extra is installed."""

import contextlib
import logging
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, Self, TypeVar

import distributed

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.progress import Progress
from workbench.engine.base.version import __version__
from workbench.engine.cluster.context import WorkerSetup
from workbench.engine.cluster.worker import CleanupPlugin, JobPlugin, TaskCall, run_task

Key = TypeVar("Key")
Result = TypeVar("Result")

PATIENCE_SECONDS = 5.0
# Long enough for Dask to start a worker again.
WITHOUT_WORKERS_SECONDS = 60.0
_RECOUNT_SECONDS = 0.5
_LOOK_SECONDS = 0.1
_WITHOUT = Message("", ", or {leave out scheduler} to use this computer.")


class KilledWorkers(WorkbenchError):
    """Every worker that tried one task died."""


class Cluster:
    """A task is a function of a module. It is given what the setup gave, a `Progress`, and its arguments.

    A task whose worker dies runs again on another. All that was sent is taken back at the end.
    """

    # How many tasks run at once.
    slots = 1

    def __init__(self, address: str, setup: WorkerSetup, progress: Progress) -> None:
        self.address, self._name = address, f"workbench-{uuid.uuid4().hex}"
        self._client: Any = None
        self._unfinished: set[Any] = set()
        self._closing, self._worker_seen = threading.Event(), time.monotonic()
        # Its client logs tracebacks for failures that are reported here in plain words.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        # Dask advises `scatter` for large arguments, but those are lost when their worker dies.
        warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
        # Dask's calls block, so they are made on threads while this one watches for a cancel.
        self._caller = ThreadPoolExecutor(1, thread_name_prefix="workbench-cluster")
        self._fetcher = ThreadPoolExecutor(1, thread_name_prefix="workbench-cluster")
        try:
            opening = self._caller.submit(self._open, JobPlugin(setup))
            while not wait([opening], timeout=_LOOK_SECONDS).done:
                progress.update(f"Connecting to {address}")
            opening.result()
        except BaseException:
            self._caller.submit(self._leave)
            self._caller.shutdown(wait=False)
            raise
        self._caller.submit(self._follow_workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, job: JobPlugin) -> None:
        try:
            self._client = distributed.Client(self.address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except Exception as error:  # Dask raises many kinds, for a bad address as for a silent one.
            raise WorkbenchError(
                f'No Dask scheduler answers at "{self.address}". Check that it is running and that the '
                "address is like tcp://HOST:8786" + _WITHOUT
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise self._no_workers() from error
        try:
            self._client.register_plugin(CleanupPlugin(self._client.id, self._name), name=self._name)
            self._client.register_plugin(job, name=self._name)
            self._count_slots()
        except Exception as error:
            raise self._failure(error) from error

    def _count_slots(self) -> None:
        if count := sum(self._client.nthreads(callback_timeout=PATIENCE_SECONDS).values()):
            self.slots, self._worker_seen = count, time.monotonic()

    def _follow_workers(self) -> None:
        """Jobs send tasks by the number of `slots`, so a worker that joins gets work once it is counted."""
        while not self._closing.wait(_RECOUNT_SECONDS):
            # A lost scheduler is reported by the tasks.
            with contextlib.suppress(Exception):
                self._count_slots()

    def _no_workers(self) -> WorkbenchError:
        return WorkbenchError(
            f"The scheduler at {self.address} has no workers. Start some with `dask worker`" + _WITHOUT
        )

    def _failure(self, error: BaseException) -> WorkbenchError:
        if isinstance(error, distributed.KilledWorker):
            return KilledWorkers(
                f"One task stopped every worker of the cluster at {self.address} that tried it. They may "
                "have run out of memory. Give them more" + _WITHOUT
            )
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        if isinstance(error, CancelledError) or self._client.status != "running":
            cause = "the connection was lost"
        return WorkbenchError(
            f"The cluster at {self.address} failed ({cause}). Check that its scheduler and workers are "
            f"running and have Workbench {__version__}" + _WITHOUT
        )

    def _start(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            remote = self._client.submit(
                run_task, TaskCall(self._name, task, arguments), pure=False, retries=1
            )
        except Exception as error:
            raise self._failure(error) from error
        self._unfinished.add(remote)
        return remote

    def _fetch(self, remote: Any) -> Any:
        try:
            outcome = remote.result()
        except BaseException as error:  # A lost scheduler cancels futures, which is no Exception.
            raise self._failure(error) from error
        finally:
            self._unfinished.discard(remote)
        if outcome.problem:
            raise WorkbenchError(outcome.problem)
        return outcome.result

    def submit(self, task: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        outcome: Future[Result] = Future()

        def finish(remote: Any) -> None:
            try:
                outcome.set_result(self._fetch(remote))
            except WorkbenchError as error:
                outcome.set_exception(error)

        try:
            self._start(task, arguments).add_done_callback(finish)
        except WorkbenchError as error:
            outcome.set_exception(error)
        return outcome

    def map(
        self,
        task: Callable[..., Result],
        calls: Iterable[tuple[Key, tuple[Any, ...]]],
        progress: Progress,
        *,
        in_order: bool = True,
        most_ahead: int = 1000,
    ) -> Iterator[tuple[Key, Result]]:
        """For each key and arguments, the key and the task's result. The keys stay on this computer.

        Only enough calls are taken to keep the workers busy, so there may be more than memory holds.
        """
        unsent, finished = iter(calls), threading.Event()
        waiting: dict[Any, Key] = {}
        while True:
            for key, arguments in islice(unsent, max(min(2 * self.slots, most_ahead) - len(waiting), 0)):
                waiting[remote := self._start(task, arguments)] = key
                remote.add_done_callback(lambda _: finished.set())
            if not waiting:
                return
            finished.clear()
            self._check(progress)
            if not (done := [each for each in islice(waiting, 1 if in_order else None) if each.done()]):
                finished.wait(_LOOK_SECONDS)
                continue
            fetching = self._fetcher.submit(self._fetch, done[0])
            while not wait([fetching], timeout=_LOOK_SECONDS).done:
                self._check(progress)
            yield waiting.pop(done[0]), fetching.result()

    def _check(self, progress: Progress) -> None:
        progress.check()
        if time.monotonic() - self._worker_seen > WITHOUT_WORKERS_SECONDS:
            # This computer may have been asleep, so the scheduler is asked once more.
            counting = self._fetcher.submit(self._count_slots)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not wait([counting], timeout=_LOOK_SECONDS).done and time.monotonic() < deadline:
                progress.check()
            if time.monotonic() - self._worker_seen > WITHOUT_WORKERS_SECONDS:
                raise self._no_workers()

    def _leave(self) -> None:
        if self._client is None:
            return
        # A cluster that has gone has nothing left to clear.
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(list(self._unfinished))
                self._client.unregister_worker_plugin(self._name)
        with contextlib.suppress(Exception):
            self._client.close(timeout=PATIENCE_SECONDS)

    def close(self) -> None:
        self._closing.set()
        wait([self._caller.submit(self._leave)], timeout=PATIENCE_SECONDS)
        self._caller.shutdown(wait=False)
        self._fetcher.shutdown(wait=False)
