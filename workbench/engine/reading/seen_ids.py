"""The ids of a streamed file so far. They are kept on disk, since there may be more than memory holds."""

import sqlite3
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.combine import unique


def _key(name: str) -> bytes:
    return name.encode("utf-8", "surrogatepass")


class SeenIds(MutableMapping[str, int]):
    """How often each id has been used. SQLite moves it to a temporary file once it outgrows a few MB."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("PRAGMA cache_size = -16000")
        self._database.execute("CREATE TABLE ids (name BLOB PRIMARY KEY, uses INTEGER) WITHOUT ROWID")

    def made_unique(self, names: Sequence[str]) -> Sequence[str]:
        """The next batch's ids, with #2, #3 and so on after any that has been used."""
        with _explained():
            try:
                with self._database:
                    self._insert(sorted(names))
                return names
            except sqlite3.IntegrityError:
                with self._database:
                    return unique(names, self)

    def _insert(self, names: Iterable[str]) -> None:
        self._database.executemany("INSERT INTO ids VALUES (?, 1)", zip(map(_key, names)))

    def __getitem__(self, name: str) -> int:
        for (uses,) in self._database.execute("SELECT uses FROM ids WHERE name = ?", [_key(name)]):
            return int(uses)
        raise KeyError(name)

    def __setitem__(self, name: str, uses: int) -> None:
        self._database.execute("REPLACE INTO ids VALUES (?, ?)", [_key(name), uses])

    def __delitem__(self, name: str) -> None:
        self._database.execute("DELETE FROM ids WHERE name = ?", [_key(name)])

    def __iter__(self) -> Iterator[str]:
        return (
            name.decode("utf-8", "surrogatepass")
            for (name,) in self._database.execute("SELECT name FROM ids")
        )

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM ids").fetchone()[0])

    def close(self) -> None:
        self._database.close()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise WorkbenchError(
            f"Cannot keep the file's ids in the folder for temporary files ({error}). Free some space there."
        ) from error
