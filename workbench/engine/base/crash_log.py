"""The record of exceptions that nobody expected."""

import contextlib
import os
import platform
import traceback
from datetime import UTC, datetime
from pathlib import Path

from workbench.engine.base.paths import user_folder
from workbench.engine.base.version import __version__

MOST_BYTES = 1_000_000


def log_exception(error: BaseException) -> tuple[str, Path | None]:
    """The details for a bug report, and the log that they were added to, if it could be written."""
    details = (
        f"{datetime.now(UTC).isoformat(timespec='seconds')} Workbench {__version__}, "
        f"Python {platform.python_version()}, {platform.system()} {platform.release()}\n"
        + "".join(traceback.format_exception(error))
    )
    with contextlib.suppress(OSError):
        log = user_folder("log") / "errors.log"
        if log.exists() and log.stat().st_size > MOST_BYTES:
            os.replace(log, log.with_name("errors-earlier.log"))
        with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{details}\n")
        return details, log
    return details, None


def apology(error: BaseException, log: Path | None) -> str:
    """One line, with no traceback."""
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    where = f" The details are in {log}." if log else ""
    return f"Something went wrong that should not have ({cause:.160}).{where}"
