"""When an optimiser has converged, run out of epochs or diverged."""

import math
from collections.abc import Iterator

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress

# Epochs over which a gain, or a stay above the starting objective, is judged.
_WINDOW = 10
# An objective that may be this share above its minimum at the last epoch is worth a warning.
_FAR = 0.03


def diverged(rate: float, epoch: int) -> WorkbenchError:
    return WorkbenchError(
        f"Training diverged in epoch {epoch}: the learning rate {rate:g} is too large for these data. "
        f"Lower the rate to {rate / 10:g} or less."
    )


def unconverged(epochs: int) -> str:
    return Message(
        f"Training stopped at its limit of {counted(epochs, 'epoch')} while the weights were still "
        "improving (it had not converged). Raise epochs or lower C.",
        code="not-converged",
    )


class StoppingRule:
    """Counts epochs, reports them, and ends them. `rate` is the user's, which may diverge."""

    def __init__(
        self, start: float, rate: float | None, limit: int, tolerance: float, progress: Progress
    ) -> None:
        self.last = False
        self.warnings: tuple[str, ...] = ()
        self._values = [start]
        self._rate, self._limit, self._tolerance, self._progress = rate, limit, tolerance, progress
        self._done = 0.0

    def epochs(self) -> Iterator[int]:
        while not self.last:
            self._progress.update(f"Epoch {len(self._values)}", self._done)
            yield len(self._values)

    def note(self, value: float, gap: float | None = None) -> None:
        """Take an epoch's objective and a bound on its excess; with no bound, the recent gain stands in."""
        start, epoch = self._values[0], len(self._values)
        self._values.append(value)
        recent = self._values[-_WINDOW - 1 :]
        if self._rate is not None:
            stuck = min(recent) > start or (epoch == self._limit and value > start)
            if stuck or not value < 1e4 * start:
                raise diverged(self._rate, epoch)
        if gap is None:
            # Without a penalty the objective can fall for ever, so near zero the gain is judged by the start.
            gap, value = max(recent) - min(recent), max(value, 1e-3 * start)
        share = gap / value if value > 0 else 1.0
        self.last = share <= self._tolerance or epoch == self._limit
        if self.last and share > max(self._tolerance, _FAR):
            self.warnings = (unconverged(epoch),)
        near = math.log(max(share, 1e-12)) / math.log(min(max(self._tolerance, 1e-12), 0.5))
        self._done = min(max(self._done, epoch / self._limit, near), 1.0)
