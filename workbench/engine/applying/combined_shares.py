"""The shares of several sets of texts as one, where each was corrected in its own way."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.applying.shares import Shares
from workbench.engine.base.arrays import Array


def combined(parts: Sequence[Shares]) -> Shares:
    """A stratified estimate: each part counts by its size, and the parts' errors are independent."""
    if len(parts) == 1:
        return parts[0]
    classes = tuple(dict.fromkeys(name for part in parts for name in part.classes))
    texts = sum(part.texts for part in parts)

    def weighted(name: str) -> Array:
        table = np.zeros((len(parts), len(classes)))
        for row, part in zip(table, parts, strict=True):
            row[list(map(classes.index, part.classes))] = getattr(part, name) * part.texts / max(texts, 1)
        return table

    estimate, known = weighted("estimate"), weighted("known") > 0

    def reach(by_part: Array) -> Array:
        # A part whose share is not known may be anywhere in its range, so that range is added in full.
        return np.sqrt((by_part**2 * known).sum(axis=0)) + (by_part * ~known).sum(axis=0)

    whole = estimate.sum(axis=0)
    return Shares(
        texts,
        weighted("counted").sum(axis=0),
        whole,
        (whole - reach(estimate - weighted("low"))).clip(0, 1),
        (whole + reach(weighted("high") - estimate)).clip(0, 1),
        any(part.corrected for part in parts),
        next((part.note for part in parts if part.note), ""),
        classes=classes,
        by_people=sum(part.by_people for part in parts),
        checks=sum(part.checks for part in parts),
        right=sum(part.right for part in parts),
    )
