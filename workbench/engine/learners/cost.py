"""Asking the user before a costly learner starts.

Whatever may train takes a `Consent`, and calls it once before it starts a costly learner. The default
refuses, so work that nobody has thought about never starts one.
"""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import byte_size
from workbench.engine.base.phrases import counted, rough_time
from workbench.engine.base.progress import Progress


@dataclass(frozen=True)
class Cost:
    # Likely figures for the whole job on this machine. A learner that cannot tell leaves them at 0.
    seconds: float = 0
    memory: float = 0
    # Whatever else the user should know first, as sentences.
    notes: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        """Such as "About 4 min, and 1.2 GB of memory"."""
        time = [rough_time(self.seconds)] if self.seconds else []
        both = ", and ".join([*time, f"{byte_size(self.memory)} of memory"] if self.memory else time)
        return both[:1].upper() + both[1:]

    def in_words(self) -> str:
        return " ".join([f"{self.headline} on this computer."] * bool(self.headline) + list(self.notes))


@dataclass(frozen=True, eq=False)
class CostlyJob:
    # The learner's title, and how many models it must train.
    title: str
    models: int
    # The learner's `download`, and its `cost` for this job. The second makes the download.
    download: Callable[[], str]
    cost: Callable[[Progress], Cost]


class NotAsked(WorkbenchError):
    """Some work needs a costly job, and the user has not agreed to it. The window asks, and tries again."""

    job: CostlyJob


# It returns if the job may go ahead, and raises if not.
Consent = Callable[[CostlyJob], None]


def refuse(job: CostlyJob) -> None:
    error = NotAsked(
        f"{job.title} is slow, so Workbench trains it only when you ask. This would train "
        f"{counted(job.models, 'model')}."
    )
    error.job = job
    raise error


def agree(job: CostlyJob) -> None:
    """For a job that the user has asked for by name, or has just agreed to."""
