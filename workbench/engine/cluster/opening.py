"""Connecting to the cluster that the user has named. Dask is imported only then."""

from typing import TYPE_CHECKING

from workbench.engine.base.errors import WorkbenchError, missing_extra
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.context import WorkerSetup

if TYPE_CHECKING:
    from workbench.engine.cluster.connection import Cluster


def cluster_unavailable() -> str | None:
    reason = missing_extra("cluster", "distributed")
    return reason and "A cluster " + reason + "."


def scheduler_address(scheduler: object) -> str:
    """The address without blanks around it. It is empty for this computer."""
    if not isinstance(scheduler, str | None):
        raise WorkbenchError(cure="{scheduler} takes an address as text, such as tcp://HOST:8786.")
    return (scheduler or "").strip()


def open_cluster(address: str, setup: WorkerSetup, progress: Progress) -> "Cluster":
    """Use it in a `with` block. `setup` is a function of a module, or a `partial` of one with its data."""
    if reason := cluster_unavailable():
        raise WorkbenchError(reason)
    from workbench.engine.cluster.connection import Cluster

    return Cluster(address, setup, progress)
