"""From scores to labels: the optional threshold and the one-sense-per-discourse vote."""

import contextlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import Configurable, option
from workbench.engine.model.metrics import METRICS


@dataclass(frozen=True)
class Decision(Configurable):
    """How scores become answers, and how those are judged. Only the order changes what is learnt."""

    name: ClassVar[str] = "decision"

    threshold: float | None = option(
        None,
        "The score that a text must exceed to get a label. With two classes, it applies to the second in "
        "alphabetical order. With several labels per text, it applies to each label. Raise it to give the "
        "label to fewer texts.",
        kind="float",
        auto=True,
    )
    vote: str = option(
        "",
        "The name of a column (field), such as the article that each text came from. Texts with the same "
        "value in it all get the label that the model gave to most of them.",
    )
    thresholds: tuple[str, ...] = option(
        (),
        "For texts with several labels: your own threshold for a label, written as LABEL=SCORE. Raise a "
        "score to give that label to fewer texts.",
    )
    order: tuple[str, ...] = option(
        (), "For classes that have an order: their names from lowest to highest, such as poor,fair,good."
    )
    cap_shares: bool = option(
        True,
        "For texts with several labels: when Workbench chooses a threshold, it avoids any that would give "
        "a label to far more texts than really have it.",
    )
    main_score: str = option(
        "auto",
        "The score that is used in curves, comparisons and tuning. Auto chooses the usual score for your "
        "kind of label.",
        choices=("auto", *METRICS),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("order", "thresholds"):
            # A name with a comma in it can be given in a list, or on a line of its own.
            lines = getattr(self, name)
            parts = (
                lines[0].split(",")
                if len(lines) == 1 and (name == "order" or lines[0].count("=") > 1)
                else lines
            )
            object.__setattr__(self, name, tuple(filter(None, map(str.strip, parts))))
        if len(set(self.order)) < len(self.order) or len(self.order) == 1:
            raise WorkbenchError("An order must name two or more classes, once each, as in poor,fair,good.")
        self.own_thresholds()

    def own_thresholds(self) -> dict[str, float]:
        pairs = [line.rpartition("=") for line in self.thresholds]
        with contextlib.suppress(ValueError):
            if all(name and math.isfinite(float(score)) for name, _, score in pairs):
                return {name.strip(): float(score) for name, _, score in pairs}
        raise WorkbenchError("Write each of the thresholds as LABEL=SCORE, such as refund=-0.2.")


def classes_named(listed: str, classes: Sequence[str]) -> list[str]:
    """The classes in a list such as `no, never;"yes, often"`, or nothing if it holds anything else."""
    names: list[str] = []
    while listed.strip():
        # Each class comes once, and the longest that fits is meant: "no, never" is not "no" and "never".
        for name in sorted(set(classes) - set(names), key=len, reverse=True):
            spelt = r"\s*,\s*".join(re.escape(part.strip()) for part in name.split(","))
            if found := re.match(rf"""\s*["']?{spelt}["']?\s*(?:[,;<|\n]|$)""", listed):
                break
        else:
            return []
        names.append(name)
        listed = listed[found.end() :]
    return names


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
