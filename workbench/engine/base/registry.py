"""Stable names for readers, templates, learners and plots."""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from workbench.engine.base.errors import WorkbenchError

Entry = TypeVar("Entry")


class Registry(Generic[Entry]):
    """Entries by their `name`, in order. Installed packages add more through an entry point group."""

    def __init__(self, noun: str, entries: Iterable[Entry], entry_point_group: str | None = None) -> None:
        self.noun = noun
        self.broken_plugins: list[str] = []
        self._entries: dict[str, Entry] = {}
        self._unread_group = entry_point_group
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> Entry:
        named: Any = entry
        self._entries[named.name] = entry
        return entry

    def remove(self, name: str) -> None:
        del self._entries[name]

    def names(self) -> list[str]:
        self._load_plugins()
        return list(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter([self._entries[name] for name in self.names()])

    def __contains__(self, name: object) -> bool:
        return name in self._entries or name in self.names()

    def __getitem__(self, name: str) -> Entry:
        if name not in self:
            choices = ", ".join(self.names())
            faults = "".join(f" {fault}" for fault in self.broken_plugins)
            raise WorkbenchError(f'There is no {self.noun} named "{name}". Choose from: {choices}.{faults}')
        return self._entries[name]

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
