"""A convolutional network's strongest filters along the words of one text."""

import numpy as np

from workbench.engine.base.number_format import fixed
from workbench.engine.explanation.filters import FilterResponses
from workbench.plots.canvas.heat_map import HeatMap

_MOST_FILTERS, _MOST_WORDS = 5, 16


def filter_map(found: FilterResponses) -> HeatMap:
    listed = found.ranked[:_MOST_FILTERS]
    stretch = found.stretch(listed, _MOST_WORDS)
    values = found.responses[np.ix_(stretch, listed)].T
    kept = [
        (row, at - stretch.start, int(min(found.widths[each], stretch.stop - at)))
        for row, each in enumerate(listed)
        if (at := found.winner(each)) is not None and at in stretch
    ]
    part = f", {stretch.start + 1} to {stretch.stop} of {len(found.words)}" * (
        len(stretch) < len(found.words)
    )
    return HeatMap(
        "Filters along the words",
        "A box is the window that pooling keeps. Each cell is a filter's response to the window that "
        f"starts at that word. Of {len(found.ranked):,} filters, these affect this text's score most.",
        f"words{part}",
        "filter",
        found.words[stretch.start : stretch.stop],
        [str(each + 1) for each in listed],
        values,
        values / (found.pooled[listed].max() or 1),
        lambda value: fixed(value, 1),
        boxes=kept,
    )
