"""Every reply that a server has given, so that none is paid for twice."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.paths import user_folder
from workbench.engine.base.progress import Progress, checked


class Reply(NamedTuple):
    text: str = ""
    # How long the server took.
    seconds: float = 0
    # For a request that the server refused, the message that says why.
    fault: str = ""


# A refusal costs nothing and may pass, so it is kept only until the user asks again.
_faults: dict[bytes, Reply] = {}


def store_path() -> Path:
    # Not in the cache folder, which the system may empty.
    return user_folder("data") / "replies.sqlite"


@contextlib.contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """Opened for each use, so that threads and other copies of Workbench can share the file."""
    try:
        with contextlib.closing(sqlite3.connect(store_path(), timeout=30, isolation_level=None)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS replies (request BLOB PRIMARY KEY, reply TEXT, seconds REAL)"
            )
            yield database
    except sqlite3.Error as error:
        raise WorkbenchError(
            f"Cannot use {store_path()}, which stores the language model's answers ({error}). "
            "If the disk is full, make room. If the file is damaged, move it away."
        ) from error


def recall(requests: Iterable[bytes], progress: Progress) -> dict[bytes, Reply]:
    """The replies that there are for these requests, by their digests."""
    found = {}
    with _database() as database:
        database.execute("BEGIN")
        for request in checked(requests, progress):
            query = database.execute("SELECT reply, seconds FROM replies WHERE request = ?", (request,))
            if reply := Reply(*row) if (row := query.fetchone()) else _faults.get(request):
                found[request] = reply
    return found


def store(request: bytes, reply: Reply) -> None:
    if reply.fault:
        _faults[request] = reply
        return
    with _database() as database:
        text = reply.text.encode("utf-8", "replace").decode()
        database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", (request, text, reply.seconds))


def forget_faults() -> None:
    _faults.clear()
