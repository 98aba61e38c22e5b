"""One recipe on one fold, and the interface through which such trials are run."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.parallel import thread_count
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.splits import units
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment


class Trial(NamedTuple):
    recipe: Recipe
    fold: int


class TrialResult(NamedTuple):
    # The totals of the main score, for each of the fold's units: a text with its copies, or a sentence.
    totals: Array | None
    documents: int
    seconds: float
    # Why there is no score.
    problem: str = ""


class Bench:
    """The documents that a search may see, in folds, with their features kept between trials."""

    def __init__(self, corpus: Corpus, folds: Sequence[Rows]) -> None:
        self._experiment = Experiment(corpus)
        self._folds = folds
        self._running: set[Progress] = set()
        self._stopped = False

    def run(self, trial: Trial, limit: float) -> TrialResult:
        """Gives up after `limit` seconds."""
        started, progress = time.perf_counter(), Progress()
        timer = threading.Timer(min(limit, threading.TIMEOUT_MAX), progress.cancel)
        self._running.add(progress)
        if self._stopped:
            progress.cancel()
        timer.start()
        experiment, held = self._experiment, self._folds[trial.fold]
        totals, problem = None, ""
        try:
            experiment.check(trial.recipe)
            model = experiment.fit(trial.recipe, difference(experiment.corpus.labelled, held), progress)
            together = units(experiment.corpus, trial.recipe.protocol, progress)[held]
            totals = experiment.evaluate(model, held, progress).in_units(together).main.by_unit
        except Cancelled:
            problem = "Too slow for this time limit."
        except MemoryError:
            problem = "It needs too much memory."
        except WorkbenchError as error:
            problem = str(error)
        finally:
            timer.cancel()
            timer.join()
            self._running.discard(progress)
        return TrialResult(totals, len(held), time.perf_counter() - started, problem)

    def stop(self) -> None:
        self._stopped = True
        for progress in self._running.copy():
            progress.cancel()


class Executor(ABC):
    """Somewhere to run the trials of one corpus."""

    # How many trials run at once.
    slots: int

    @abstractmethod
    def submit(self, trial: Trial, limit: float) -> "Future[TrialResult]":
        """The future raises `WorkbenchError` only when the executor itself has failed."""

    @abstractmethod
    def close(self) -> None:
        """Stop the trials that are running, and let go of the corpus."""


class Threads(Executor):
    def __init__(self, corpus: Corpus, folds: Sequence[Rows]) -> None:
        self.slots = thread_count()
        self._bench = Bench(corpus, folds)
        self._pool = ThreadPoolExecutor(self.slots, thread_name_prefix="workbench-trial")

    def submit(self, trial: Trial, limit: float) -> "Future[TrialResult]":
        return self._pool.submit(self._bench.run, trial, limit)

    def close(self) -> None:
        self._bench.stop()
        self._pool.shutdown(cancel_futures=True)
