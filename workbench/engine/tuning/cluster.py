"""Trials on a Dask cluster. Import this only when the `cluster` extra is installed."""

import asyncio
import contextlib
import dataclasses
import gc
import logging
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any

import distributed
import numpy as np
from scipy import sparse

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.version import __version__
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.model.recipe import Recipe
from workbench.engine.tuning.trials import Bench, Executor, Trial, TrialResult

PATIENCE_SECONDS = 5.0
_RECOUNT_SECONDS = 0.5
_WITHOUT = "or leave the scheduler out to use this computer"


def to_plain(corpus: Corpus) -> dict[str, Any]:
    """Lists, strings and arrays. A table's cells are left behind, since no trial reads them."""
    plain = {field.name: getattr(corpus, field.name) for field in dataclasses.fields(corpus)}
    if corpus.numbers:
        values = corpus.numbers.values.tocsr()
        plain["numbers"] = (corpus.numbers.names, (values.data, values.indices, values.indptr), values.shape)
    return plain | {"columns": {}}


def from_plain(plain: dict[str, Any]) -> Corpus:
    numbers = plain["numbers"] and Numbers(plain["numbers"][0], sparse.csr_matrix(*plain["numbers"][1:]))
    return dataclasses.replace(Corpus(**plain), numbers=numbers)


class _Delivery(distributed.WorkerPlugin):
    """The scheduler keeps this and hands it to each worker, also to one that joins or restarts later."""

    def __init__(self, corpus: Corpus, folds: Sequence[Rows]) -> None:
        self._corpus, self._folds, self._version = (
            to_plain(corpus),
            [fold.tolist() for fold in folds],
            __version__,
        )

    def setup(self, worker: Any) -> None:
        if self._version != __version__:
            raise WorkbenchError(f"a worker has Workbench {__version__}, not {self._version}")
        self.bench = Bench(from_plain(self._corpus), [np.array(fold) for fold in self._folds])

    def teardown(self, worker: Any) -> None:
        if hasattr(self, "bench"):
            self.bench.stop()
        # A worker may idle for days, and would keep the texts until its next collection.
        self.__dict__.clear()
        gc.collect()


class _Clearance(distributed.SchedulerPlugin):
    """Takes a delivery back when its client has gone, even one that was killed or cut off."""

    def __init__(self, client: str, name: str) -> None:
        self._client, self._name = client, name

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._name)
            if self._name in scheduler.worker_plugins:
                self._clearing = asyncio.create_task(scheduler.unregister_worker_plugin(None, self._name))


def _run_trial(delivery: str, recipe: dict[str, Any], fold: int, limit: float) -> tuple[bytes, float, str]:
    try:
        trial = Trial(Recipe.from_json(recipe), fold)
    except WorkbenchError as error:
        return b"", 0.0, f"On the cluster: {error}"
    if (bench := getattr(distributed.get_worker().plugins.get(delivery), "bench", None)) is None:
        raise WorkbenchError("a worker that joined could not take the corpus")
    return tuple(bench.run(trial, limit))


class Cluster(Executor):
    def __init__(self, address: str, corpus: Corpus, folds: Sequence[Rows], progress: Progress) -> None:
        self._address, self._name = address, f"workbench-{uuid.uuid4().hex}"
        self._client: Any = None
        self._submitted: list[Any] = []
        self._closing = threading.Event()
        # Its client logs tracebacks for failures that are reported here in plain words.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        # Dask's calls block, so they are made on a thread while this one watches for a cancel.
        self._caller = ThreadPoolExecutor(1, thread_name_prefix="workbench-cluster")
        try:
            opening = self._caller.submit(self._open, _Delivery(corpus, folds))
            while not wait([opening], timeout=0.1).done:
                progress.update(f"Connecting to {address}")
            opening.result()
        except BaseException:
            self._caller.submit(self._leave)
            self._caller.shutdown(wait=False)
            raise
        self._caller.submit(self._follow_workers)

    def _open(self, delivery: _Delivery) -> None:
        try:
            self._client = distributed.Client(self._address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except Exception as error:  # Dask raises many kinds, for a bad address as for a silent one.
            raise WorkbenchError(
                f'No Dask scheduler answers at "{self._address}". Check that it is running and that the '
                f"address is like tcp://HOST:8786, {_WITHOUT}."
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise WorkbenchError(
                f"The scheduler at {self._address} has no workers. Start some with `dask worker`, {_WITHOUT}."
            ) from error
        try:
            self._client.register_plugin(_Clearance(self._client.id, self._name), name=self._name)
            self._client.register_plugin(delivery, name=self._name)
            self._count_slots()
        except Exception as error:
            raise self._failure(error) from error

    def _count_slots(self) -> None:
        self.slots = max(1, sum(self._client.nthreads(callback_timeout=PATIENCE_SECONDS).values()))

    def _follow_workers(self) -> None:
        """The search keeps `slots` trials going, so a worker that joins gets work only once it is counted."""
        while not self._closing.wait(_RECOUNT_SECONDS):
            # A lost scheduler is reported by the trials.
            with contextlib.suppress(Exception):
                self._count_slots()

    def _failure(self, error: BaseException) -> WorkbenchError:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        if isinstance(error, CancelledError):
            cause = "the connection was lost"
        return WorkbenchError(
            f"The cluster at {self._address} failed ({cause}). Check that its scheduler and workers are "
            f"running and have Workbench {__version__}, {_WITHOUT}."
        )

    def submit(self, trial: Trial, limit: float) -> "Future[TrialResult]":
        outcome: Future[TrialResult] = Future()

        def finish(remote: Any) -> None:
            try:
                outcome.set_result(TrialResult(*remote.result()))
            except distributed.KilledWorker:
                outcome.set_result(TrialResult(None, 0, 0.0, "It stopped every worker that tried it."))
            except BaseException as error:  # A lost scheduler cancels futures, which is no Exception.
                outcome.set_exception(self._failure(error))

        try:
            arguments = (self._name, trial.recipe.to_json(), trial.fold, limit)
            self._submitted.append(self._client.submit(_run_trial, *arguments, pure=False, retries=1))
            self._submitted[-1].add_done_callback(finish)
        except Exception as error:
            outcome.set_exception(self._failure(error))
        return outcome

    def _leave(self) -> None:
        if self._client is None:
            return
        # A cluster that has gone has nothing left to clear.
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(self._submitted)
                self._client.unregister_worker_plugin(self._name)
        with contextlib.suppress(Exception):
            self._client.close(timeout=PATIENCE_SECONDS)

    def close(self) -> None:
        self._closing.set()
        wait([self._caller.submit(self._leave)], timeout=PATIENCE_SECONDS)
        self._caller.shutdown(wait=False)
