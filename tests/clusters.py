"""Real Dask clusters on the loopback interface, whose workers cannot see the tests' files."""

import os
import time
from contextlib import contextmanager

import pytest


@contextmanager
def local_cluster(workers, folder):
    """The workers start in another folder, and have no pretrained model and no way to download one."""
    distributed = pytest.importorskip("distributed")
    before = os.getcwd()
    os.chdir(folder)
    try:
        cluster = distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
            local_directory=str(folder),
            env={"HF_HUB_CACHE": str(folder / "hub"), "HF_HUB_OFFLINE": "1"},
        )
    finally:
        os.chdir(before)

    class TaskCounter(distributed.SchedulerPlugin):
        name, done, lost = "counter", 0, 0

        def transition(self, key, start, finish, *_, stimulus_id="", **__):
            self.done += (start, finish) == ("processing", "memory")
            self.lost += start == "processing" and "worker-cleanup" in stimulus_id

    with cluster:
        cluster.scheduler.add_plugin(TaskCounter())
        yield cluster


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_job(cluster):
    return any(name.startswith("workbench") for name in cluster.scheduler.worker_plugins)


def tasks_done(cluster):
    """How many tasks the workers have finished so far."""
    return cluster.scheduler.plugins["counter"].done


def tasks_lost(cluster):
    """How many tasks have had to be given to another worker."""
    return cluster.scheduler.plugins["counter"].lost
