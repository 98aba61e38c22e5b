"""Running folds, curve points and ablations side by side. The kernels release the GIL."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from workbench.engine.base.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a matrix and a model, so memory sets the ceiling before cores do.
MOST_THREADS = 8
_inside = threading.local()


def thread_count() -> int:
    """The cores that this process may use, or WORKBENCH_THREADS."""
    chosen = os.environ.get("WORKBENCH_THREADS", "")
    if chosen.isdecimal():
        return max(1, int(chosen))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_THREADS)


def map_threads(
    work: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress, noun: str
) -> list[Result]:
    """Apply `work` to each item, reporting "`noun` 2 of 5". A lone item reports for itself.

    Nested calls run in their caller's thread.
    """
    if len(items) == 1:
        return [work(items[0], progress)]
    quiet = progress.quiet()

    def in_pool(item: Item) -> Result:
        _inside.pool = True
        quiet.check()
        return work(item, quiet)

    def collect(result_of: Callable[[int], Result]) -> list[Result]:
        results = []
        for index in range(len(items)):
            progress.update(f"{noun} {index + 1} of {len(items)}", index / len(items))
            results.append(result_of(index))
        return results

    if thread_count() == 1 or getattr(_inside, "pool", False):
        return collect(lambda index: work(items[index], quiet))
    pool = ThreadPoolExecutor(thread_count(), thread_name_prefix="workbench")
    try:
        futures = [pool.submit(in_pool, item) for item in items]
        return collect(lambda index: futures[index].result())
    finally:
        pool.shutdown(cancel_futures=True)
