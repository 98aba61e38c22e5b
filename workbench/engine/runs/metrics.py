"""Scores of predictions against right answers."""

import math
from collections.abc import Sequence

Z_95 = 1.959963984540054


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion, which stays sensible near 0 and 1."""
    spread = Z_95**2
    centre = (right + spread / 2) / (total + spread)
    half = Z_95 * math.sqrt(right * (total - right) / total + spread / 4) / (total + spread)
    return max(0.0, centre - half), min(1.0, centre + half)


def is_bio(labels: Sequence[str]) -> bool:
    return any(label != "O" for label in labels) and all(
        label == "O" or label.startswith(("B-", "I-")) for label in labels
    )


def entities(labels: Sequence[str], sentences: Sequence[object]) -> set[tuple[int, int, str]]:
    """The (start, end, type) of each name. As in the CoNLL scorer, a stray I- begins one."""
    found: list[tuple[int, int, str]] = []
    for at, label in enumerate(labels):
        if not label.startswith(("B-", "I-")):
            continue
        if (
            label[0] == "I"
            and found
            and found[-1][1:] == (at, label[2:])
            and sentences[at] == sentences[at - 1]
        ):
            found[-1] = (found[-1][0], at + 1, label[2:])
        else:
            found.append((at, at + 1, label[2:]))
    return set(found)


def entity_f1(truth: Sequence[str], predicted: Sequence[str], sentences: Sequence[object]) -> float:
    """F1 over whole names: both ends and the type must be right."""
    real, claimed = entities(truth, sentences), entities(predicted, sentences)
    return 2 * len(real & claimed) / max(len(real) + len(claimed), 1)
