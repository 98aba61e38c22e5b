"""What a recipe's cleaning does to the documents."""

import re
from dataclasses import dataclass

from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.settings import FeatureOptions


@dataclass(frozen=True, eq=False)
class Cleaned:
    before: Corpus
    after: Corpus
    # Of the rows that were asked about: how many, those that differ, and those of which nothing is left.
    looked_at: int
    changed: list[int]
    emptied: list[int]


def cleaned(cache: FeatureCache, options: FeatureOptions, rows: Rows, progress: Progress) -> Cleaned:
    before, after = cache.corpus, cache.source(options.wording, progress).corpus
    changed = [row for row in checked(rows.tolist(), progress) if before.texts[row] != after.texts[row]]
    return Cleaned(before, after, len(rows), changed, [row for row in changed if after.texts[row].isspace()])


def hidden_spans(before: str, after: str) -> list[Span]:
    """Where two texts of one length differ, with the spaces between differences."""
    marks = "".join(
        "x" if old != new else " " if old in " \t" else "." for old, new in zip(before, after, strict=True)
    )
    return [found.span() for found in re.finditer("x(?: *+x)*+", marks)]
