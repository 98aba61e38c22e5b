"""Stable names for readers, templates, learners and plots."""

import pkgutil
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from workbench.engine.base.errors import WorkbenchError

Entry = TypeVar("Entry")


class Registry(Generic[Entry]):
    """Entries by their `name`, in order. Installed packages add more through an entry point group.

    An entry given as "module:name" is imported only when it, or one after it, is wanted. So a command that
    needs only the first few starts sooner.
    """

    def __init__(
        self, noun: str, entries: Iterable[Entry | str], entry_point_group: str | None = None
    ) -> None:
        self.noun = noun
        self.broken_plugins: list[str] = []
        self._entries: dict[str, Entry] = {}
        self._waiting, self._lock = deque(entries), threading.Lock()
        self._unread_group = entry_point_group

    def add(self, entry: Entry) -> Entry:
        self._load_until(None)
        named: Any = entry
        self._entries[named.name] = entry
        return entry

    def remove(self, name: str) -> None:
        self._load_until(None)
        del self._entries[name]

    def names(self) -> list[str]:
        self._load_until(None)
        self._load_plugins()
        return list(self._entries)

    def in_order(self, names: Iterable[str]) -> list[str]:
        """These names as the registry lists them, with unknown ones last."""
        known = {name: name in self for name in names}
        order = {name: index for index, name in enumerate(list(self._entries))}
        return sorted(known, key=lambda name: order.get(name, len(order)))

    def __iter__(self) -> Iterator[Entry]:
        return iter([self._entries[name] for name in self.names()])

    def __contains__(self, name: object) -> bool:
        self._load_until(name)
        return name in self._entries or name in self.names()

    def __getitem__(self, name: str) -> Entry:
        if name not in self:
            choices = ", ".join(self.names())
            faults = "".join(f" {fault}" for fault in self.broken_plugins)
            raise WorkbenchError(f'There is no {self.noun} named "{name}". Choose from: {choices}.{faults}')
        return self._entries[name]

    def _load_until(self, name: object) -> None:
        for waiting in list(self._waiting):
            if name in self._entries:
                return
            # Imports have locks of their own, so ours is not held meanwhile.
            entry: Any = pkgutil.resolve_name(waiting) if isinstance(waiting, str) else waiting
            with self._lock:
                if self._waiting and self._waiting[0] is waiting:
                    self._entries[entry.name] = entry
                    self._waiting.popleft()

    def _load_plugins(self) -> None:
        group, self._unread_group = self._unread_group, None
        if group is None:
            return
        from importlib.metadata import entry_points

        for point in entry_points(group=group):
            try:
                self.add(point.load())
            except Exception as error:  # Somebody else's package must not stop ours.
                self.broken_plugins.append(f'The {self.noun} plug-in "{point.name}" failed to load: {error}.')
