"""Running folds, curve points and the stages of one job side by side. The kernels release the GIL."""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Generic, TypeVar

from workbench.engine.base.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a matrix and a model, so memory sets the ceiling before cores do.
MOST_THREADS = 8
_AHEAD = 3
_ROWS_FOR_A_THREAD = 50
_inside = threading.local()


def thread_count() -> int:
    """The cores that this process may use, or WORKBENCH_THREADS."""
    chosen = os.environ.get("WORKBENCH_THREADS", "")
    if chosen.isdecimal():
        return max(1, int(chosen))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_THREADS)


def has_one_thread() -> bool:
    """Whether the other cores are taken, or there are none."""
    return thread_count() == 1 or getattr(_inside, "pool", False)


def map_threads(
    work: Callable[[Item, Progress], Result],
    items: Sequence[Item],
    progress: Progress,
    noun: str,
    most: int = 0,
) -> list[Result]:
    """Apply `work` to each item, reporting "`noun` 2 of 5". A lone item reports for itself.

    Nested calls run in their caller's thread. Work that takes much memory gives the `most` threads to use.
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

    if has_one_thread():
        return collect(lambda index: work(items[index], quiet))
    pool = ThreadPoolExecutor(min(thread_count(), most or len(items) or 1), thread_name_prefix="workbench")
    try:
        futures = [pool.submit(in_pool, item) for item in items]
        return collect(lambda index: _awaited(futures[index]))
    except KeyboardInterrupt:
        # Only the main thread hears Ctrl+C, and the others must end before it can.
        progress.cancel()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def map_words(
    work: Callable[[Item, Progress], Result], words: Sequence[Item], rows: int, progress: Progress, noun: str
) -> list[Result]:
    """As `map_threads`, for target words that have `rows` documents between them.

    With few documents a word, the time goes in Python and not in kernels, and threads only hinder each other.
    """
    if len(words) < 2 or rows >= _ROWS_FOR_A_THREAD * len(words):
        return map_threads(work, words, progress, noun)
    before, _inside.pool = getattr(_inside, "pool", False), True
    try:
        return map_threads(work, words, progress, noun)
    finally:
        _inside.pool = before


def _awaited(future: Future[Result]) -> Result:
    """On Windows, a wait with no time limit ignores Ctrl+C."""
    while not (future.done() or wait([future], 0.2).done):
        pass
    return future.result()


def map_in_turn(
    work: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress, noun: str
) -> list[Result]:
    """As `map_threads`, for long work that uses every core itself. Each item reports for itself too."""
    count = len(items)
    return [
        work(item, progress.part(at / count, (at + 1) / count, f"{noun} {at + 1} of {count}. " * (count > 1)))
        for at, item in enumerate(items)
    ]


@functools.cache
def _helper() -> ThreadPoolExecutor:
    """One thread for all jobs, since each new thread would keep a heap of its own."""
    return ThreadPoolExecutor(1, "workbench-helper", lambda: setattr(_inside, "pool", True))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helper.cache_clear)


class _Task(Generic[Result]):
    """Work offered to the helper thread. Whoever needs it first does it, so a busy helper delays nobody."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work, self._future = work, _helper().submit(work)

    @property
    def done(self) -> bool:
        return self._future.done()

    def take_over(self) -> None:
        if self._future.cancel():
            result, self._future = self._work(), Future()
            self._future.set_result(result)

    def result(self) -> Result:
        self.take_over()
        return self._future.result()

    def withdraw(self) -> None:
        self._future.cancel()


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, with a second thread at work on the next items while the caller uses this one's result.

    Results come in order, so nothing depends on whether there is a second thread.
    """
    items = iter(items)
    # The first may build what the rest share, and a small job has no second.
    yield from map(work, islice(items, 1))
    if has_one_thread():
        yield from map(work, items)
        return
    waiting: deque[_Task[Result]] = deque()
    try:
        while True:
            for item in islice(items, _AHEAD - len(waiting)):
                waiting.append(_Task(functools.partial(work, item)))
            if not waiting:
                return
            if not waiting[0].done:
                waiting[-1].take_over()
            yield waiting.popleft().result()
    finally:
        for task in waiting:
            task.withdraw()


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Gives a function that gives the result of `work`, which a second thread may begin at once."""
    if has_one_thread():
        yield work
        return
    task = _Task(work)
    try:
        yield task.result
    finally:
        task.withdraw()


def in_halves(work: Callable[[slice], None], count: int) -> None:
    """Do `work` on each half of `count` items, side by side."""
    side_by_side(work, [slice(0, count // 2), slice(count // 2, count)])


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Do `work` on one item, or on two at once."""
    if len(items) == 1:
        return [work(items[0])]
    first, second = items
    with meanwhile(functools.partial(work, second)) as finish:
        return [work(first), finish()]
