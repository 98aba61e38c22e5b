"""Trials on a Dask cluster."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.context import WorkerContext
from workbench.engine.cluster.opening import open_cluster
from workbench.engine.cluster.plain import from_plain, to_plain
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.for_workers import FilesForWorkers
from workbench.engine.features.templates.base import Template
from workbench.engine.model.recipe import Recipe
from workbench.engine.tuning.trials import Bench, Executor, Trial, TrialResult


def _set_up(
    corpus: dict[str, Any], folds: Sequence[Rows], files: FilesForWorkers, worker: WorkerContext
) -> Bench:
    files.install(worker)
    bench = Bench(from_plain(corpus), folds)
    worker.cleanup.callback(bench.stop)
    return bench


def _run_trial(bench: Bench, _: Progress, recipe: dict[str, Any], fold: int, limit: float) -> TrialResult:
    try:
        trial = Trial(Recipe.from_json(recipe), fold)
    except WorkbenchError as error:
        return TrialResult(None, 0, 0.0, f"On the cluster: {error}")
    return bench.run(trial, limit)


class ClusterTrials(Executor):
    def __init__(
        self,
        address: str,
        corpus: Corpus,
        folds: Sequence[Rows],
        templates: Sequence[Template],
        progress: Progress,
    ) -> None:
        setup = partial(_set_up, to_plain(corpus), folds, FilesForWorkers.of(templates, progress))
        self._cluster = open_cluster(address, setup, progress)

    @property
    def slots(self) -> int:  # type: ignore[override]
        return self._cluster.slots

    def submit(self, trial: Trial, limit: float) -> "Future[TrialResult]":
        from workbench.engine.cluster.connection import KilledWorkers

        outcome: Future[TrialResult] = Future()

        def finish(remote: "Future[TrialResult]") -> None:
            try:
                outcome.set_result(remote.result())
            except KilledWorkers:
                outcome.set_result(TrialResult(None, 0, 0.0, "Every worker that tried it crashed."))
            except WorkbenchError as error:
                outcome.set_exception(error)

        self._cluster.submit(_run_trial, trial.recipe.to_json(), trial.fold, limit).add_done_callback(finish)
        return outcome

    def close(self) -> None:
        self._cluster.close()
