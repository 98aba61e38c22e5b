"""Trials on a real Dask cluster of two worker processes, on the loopback interface."""

import socket
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest
from scipy import sparse

import workbench
from tests.clusters import local_cluster, soon, tasks_lost
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.model.metrics import ACCURACY
from workbench.engine.model.recipe import Recipe
from workbench.engine.tuning.search import Search
from workbench.engine.tuning.trials import Trial
from workbench.engine.tuning.tune import open_executor

distributed = pytest.importorskip("distributed")
from workbench.engine.cluster import connection, plain  # noqa: E402

pytestmark = pytest.mark.slow

CORPUS = workbench.read("sample:spam")
FOLDS = [np.arange(start, len(CORPUS), 3) for start in range(3)]
WORDS = Recipe.default(CORPUS).with_templates(["words"])
RECIPES = (WORDS, WORDS.with_templates(["words", "bigrams"]), WORDS.with_learner("naive-bayes"))
TRIALS = [Trial(recipe, fold) for recipe in RECIPES for fold in range(3)]
SLOW = Trial(WORDS.with_settings({"tolerance": 0, "epochs": 10**6, "optimizer": "subgradient"}), 0)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with local_cluster(2, tmp_path_factory.mktemp("workers")) as running:
        yield running


def results(futures):
    return [future.result(timeout=120).totals.tolist() for future in futures]


@pytest.fixture(scope="module")
def by_threads():
    with closing(open_executor(CORPUS, FOLDS, "", Progress())) as threads:
        return results([threads.submit(trial, 120) for trial in TRIALS])


def test_the_same_scores_as_threads_with_the_corpus_sent_once(lab, by_threads, monkeypatch):
    sent = []
    monkeypatch.setattr(connection.JobPlugin, "__reduce_ex__", counting(sent), raising=False)
    with closing(open_executor(CORPUS, FOLDS, lab.scheduler_address, Progress())) as executor:
        assert executor.slots == 2
        assert results([executor.submit(trial, 120) for trial in TRIALS]) == by_threads
        assert len(set(map(repr, by_threads))) > 3 and len(sent) == 1
        assert CORPUS.texts[0] not in repr([task.run_spec for task in lab.scheduler.tasks.values()])
        assert any(name.startswith("workbench") for name in lab.scheduler.worker_plugins)
    assert not any(name.startswith("workbench") for name in lab.scheduler.worker_plugins)


def counting(calls):
    def reduce(self, protocol):
        calls.append(self)
        return object.__reduce_ex__(self, protocol)

    return reduce


def test_a_killed_worker_loses_no_trial(lab, by_threads):
    with closing(open_executor(CORPUS, FOLDS, lab.scheduler_address, Progress())) as executor:
        busy = [executor.submit(SLOW, 1) for _ in range(2)]
        futures = [executor.submit(trial, 120) for trial in TRIALS]
        victim = next(iter(lab.workers.values()))
        while not lab.scheduler.workers[victim.worker_address].processing:
            time.sleep(0.01)
        (process,) = (child for child in psutil.Process().children() if child.pid == victim.pid)
        process.kill()
        assert results(futures) == by_threads
        assert all("Too slow" in future.result(timeout=120).problem for future in busy)
        assert tasks_lost(lab)


def copies_on(lab):
    """How many of the scheduler and its workers hold the corpus."""

    def on_worker(text=CORPUS.texts[0]):
        import gc

        lists = (each for each in gc.get_objects() if type(each) is list and len(each) > 10)
        return any(type(each[0]) is str and each[0] == text for each in lists)

    with distributed.Client(lab.scheduler_address, set_as_default=False) as client:
        held = sum(client.run(on_worker).values())
    return held + any(name.startswith("workbench") for name in lab.scheduler.worker_plugins)


def test_the_corpus_leaves_when_a_search_is_stopped_in_mid_trial(lab):
    with closing(open_executor(CORPUS, FOLDS, lab.scheduler_address, Progress())) as executor:
        results([executor.submit(trial, 120) for trial in TRIALS[:2]])
        executor.submit(SLOW, 120)
        soon(lambda: any(worker.processing for worker in lab.scheduler.workers.values()))
        soon(lambda: copies_on(lab) == 1 + len(lab.scheduler.workers) > 1)
    soon(lambda: not copies_on(lab))


SEARCHING = """
import sys, time, workbench
from workbench.engine.base.progress import Progress
from workbench.engine.tuning.tune import open_executor

executor = open_executor(workbench.read("sample:spam"), [], sys.argv[1], Progress())
print("sent", flush=True)
time.sleep(120)
"""


def test_the_corpus_leaves_when_workbench_is_killed(lab):
    with subprocess.Popen(
        [sys.executable, "-c", SEARCHING, lab.scheduler_address], stdout=subprocess.PIPE, text=True
    ) as searching:
        try:
            assert searching.stdout.readline() == "sent\n"
            assert copies_on(lab) == 3
        finally:
            searching.kill()
    soon(lambda: not copies_on(lab))
    assert not any(name.startswith("workbench") for name in lab.scheduler.plugins)


def test_a_worker_that_joins_during_a_search_gets_work(lab):
    def watch(*_):
        lab.scale(3)
        if sum(bool(worker.processing) for worker in lab.scheduler.workers.values()) == 3:
            progress.cancel()

    progress = Progress(watch)
    with closing(open_executor(CORPUS, FOLDS, lab.scheduler_address, Progress())) as executor:
        assert Search(executor, 3, [], 60, progress).run(SLOW.recipe, ACCURACY).ended == "cancelled"
        assert copies_on(lab) == 4


def test_a_closed_port_a_bad_address_and_an_empty_cluster_are_clear_errors(monkeypatch, tmp_path):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "tcp://127.0.0.1:port"):
            with pytest.raises(WorkbenchError, match="No Dask scheduler answers at"):
                open_executor(CORPUS, FOLDS, address, Progress())
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 8)
    with local_cluster(0, tmp_path) as empty, pytest.raises(WorkbenchError, match="has no workers"):
        open_executor(CORPUS, FOLDS, empty.scheduler_address, Progress())


def test_a_table_of_numbers_survives_as_plain_data():
    numbers = Numbers(("x", "y"), sparse.csr_matrix([[1.5, 0], [0, 0]]))
    back = plain.from_plain(plain.to_plain(Corpus(["", ""], [("a",), ("b",)], ["1", "2"], numbers=numbers)))
    assert (back.numbers.names, back.numbers.values.toarray().tolist()) == (("x", "y"), [[1.5, 0], [0, 0]])
