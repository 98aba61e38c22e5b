"""From scores to labels: the optional threshold and the one-sense-per-discourse vote."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.options import Configurable, option


@dataclass(frozen=True)
class Decision(Configurable):
    """What happens after scoring. Neither option changes what is learnt."""

    name: ClassVar[str] = "decision"

    threshold: float | None = option(
        None, "Of two classes, the second is chosen when its score is above this.", kind="float", auto=True
    )
    vote: str = option("", "A field within which documents take the label that most of them were given.")


def above_threshold(scores: Array, threshold: float) -> Array:
    """Class ids for scores of two classes."""
    return (scores[:, 1] > threshold).astype(np.intp)


def vote(predicted: Array, discourses: Sequence[Hashable | None]) -> Array:
    """Give each discourse its commonest prediction. A tie, or a discourse of None, changes nothing."""
    members = defaultdict(list)
    for at, discourse in enumerate(discourses):
        if discourse is not None:
            members[discourse].append(at)
    voted = predicted.copy()
    for positions in members.values():
        (winner, most), *others = Counter(predicted[positions].tolist()).most_common(2)
        if not others or others[0][1] < most:
            voted[positions] = winner
    return voted
