"""A thread-safe store of slow results that forgets the least recently used when it is full."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from workbench.engine.base.progress import Progress

Value = TypeVar("Value")


class Memo:
    """Values have `nbytes`. Each is built once, however many threads ask for it."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._values: OrderedDict[Hashable, Any] = OrderedDict()
        self._building: set[Hashable] = set()
        self._changed = threading.Condition()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    @property
    def nbytes(self) -> int:
        with self._changed:
            return sum(value.nbytes for value in self._values.values())

    def keep_only(self, kind: type) -> None:
        with self._changed:
            self._values = OrderedDict(item for item in self._values.items() if isinstance(item[1], kind))

    def get(self, key: Hashable, build: Callable[[], Value], progress: Progress) -> Value:
        with self._changed:
            while key in self._building:
                progress.check()
                self._changed.wait(0.05)
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
            self._building.add(key)
        try:
            value = build()
            with self._changed:
                self._values[key] = value
                while len(self._values) > 1 and self.nbytes > self.budget:
                    self._values.popitem(last=False)
            return value
        finally:
            with self._changed:
                self._building.discard(key)
                self._changed.notify_all()
