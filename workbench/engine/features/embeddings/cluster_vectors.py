"""Computing vectors on the cluster that the user has named, if there are many to compute."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.context import WorkerContext
from workbench.engine.cluster.opening import open_cluster
from workbench.engine.features.embeddings.encoder import Encoder, EncodingOptions, Passage
from workbench.engine.features.embeddings.encoder_copy import EncoderCopy

# Fewer characters are read here sooner than the encoder could be sent.
FEWEST_CHARACTERS = 200_000
_in_this_job: ContextVar[str | None] = ContextVar("scheduler", default=None)
_in_every_job = ""


def use_cluster_for_vectors(address: str) -> None:
    """The window's setting, which holds for every thread. An empty address means this computer."""
    global _in_every_job
    _in_every_job = address


@contextmanager
def vectors_on(address: str) -> Iterator[None]:
    """For one job of a command or a script. Other threads are not affected."""
    token = _in_this_job.set(address)
    try:
        yield
    finally:
        _in_this_job.reset(token)


def cluster_for_vectors() -> str:
    chosen = _in_this_job.get()
    return _in_every_job if chosen is None else chosen


def _set_up(copy: EncoderCopy, worker: WorkerContext) -> Encoder:
    return Encoder(copy.write(worker.folder))


def _vectors(
    encoder: Encoder, progress: Progress, passages: Sequence[Passage], encoding: EncodingOptions
) -> dict[int, Array]:
    found: dict[int, Array] = {}
    for completed in encoder.vectors(passages, encoding):
        progress.check()
        found |= completed
    return found


def computed_vectors(
    encoder: Encoder,
    passages: Sequence[Passage],
    slices: Sequence[slice],
    encoding: EncodingOptions,
    progress: Progress,
) -> Generator[tuple[slice, dict[int, Array]], None, None]:
    """Vectors as they are completed, each by its place in its slice.

    A worker reads the same slices as this computer would, and so makes the same batches.
    """
    address = cluster_for_vectors()
    if not address or sum(each.size for each in passages) < FEWEST_CHARACTERS:
        for some in slices:
            yield from ((some, completed) for completed in encoder.vectors(passages[some], encoding))
        return
    with open_cluster(
        address, partial(_set_up, EncoderCopy.of(encoder.files, progress)), progress
    ) as cluster:
        progress.update(f"Embedding {len(passages):,} texts on {address}", 0)
        calls = ((some, (passages[some], encoding)) for some in slices)
        yield from cluster.map(_vectors, calls, progress, in_order=False)
