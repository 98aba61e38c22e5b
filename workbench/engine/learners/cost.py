"""What a costly learner says of a job before the user agrees to it."""

from dataclasses import dataclass

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import byte_size
from workbench.engine.base.phrases import rough_time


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
        memory = [f"{byte_size(self.memory)} of memory"] if self.memory else []
        both = ", and ".join(time + memory)
        return both[:1].upper() + both[1:]

    def in_words(self) -> str:
        return " ".join([f"{self.headline} on this computer."] * bool(self.headline) + list(self.notes))


class NotAsked(WorkbenchError):
    """Some work would have started a costly learner, and the user had not asked for that."""
