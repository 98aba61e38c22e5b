"""How much memory one piece of work may take."""

import contextlib
import os
from pathlib import Path


def memory_limit() -> float:
    """The bytes that one run may take: WORKBENCH_MEMORY_GB, or three quarters of this machine's memory."""
    with contextlib.suppress(KeyError, ValueError):
        return float(os.environ["WORKBENCH_MEMORY_GB"]) * 1e9
    import psutil

    total = psutil.virtual_memory().total
    # A container may be allowed less than the machine has.
    with contextlib.suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii")))
    return 0.75 * total
