"""Whether probabilities mean what they say."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.evaluation import intervals

BINS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    """Documents in bins of equal width by claimed probability. Empty bins are left out."""

    claimed: Array
    observed: Array
    # Bins by (low, high): the 95% interval of what was observed.
    intervals: Array
    # For each bin, the positions of its documents.
    members: tuple[Array, ...]

    @classmethod
    def of(cls, probabilities: Array, happened: Array, units: Array | None = None) -> "Reliability":
        bin_of = np.linspace(0, 1, BINS + 1)[1:-1].searchsorted(probabilities)
        members = tuple(np.flatnonzero(bin_of == each) for each in np.unique(bin_of))
        return cls(
            np.array([probabilities[some].mean() for some in members]),
            np.array([happened[some].mean() for some in members]),
            np.array(
                [
                    intervals.share_interval(happened[some], None if units is None else units[some])
                    for some in members
                ]
            ),
            members,
        )

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between claimed and observed, by document."""
        sizes = [len(some) for some in self.members]
        return float(np.average(np.abs(self.claimed - self.observed), weights=sizes))
