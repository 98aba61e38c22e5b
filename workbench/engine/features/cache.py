"""Each template's features for one corpus, made once and reused by every toggle, fold and curve point."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.memo import Memo
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.blocks import Block
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.wording import Wording

BUDGET = 1_500_000_000


@dataclass(frozen=True, eq=False)
class _Blocks:
    blocks: list[Block]

    @property
    def nbytes(self) -> int:
        return sum(block.nbytes for block in self.blocks)


class FeatureCache:
    """Lazy and thread-safe. It never reads labels, so it still serves a corpus whose labels were edited.

    A cache for `one_recipe` lets go of the tokens as soon as that recipe's blocks are made.
    """

    def __init__(self, corpus: Corpus, *, one_recipe: bool = False) -> None:
        self.corpus = corpus
        self._one_recipe = one_recipe
        self._memo = Memo(BUDGET)

    @property
    def nbytes(self) -> int:
        return self._memo.nbytes

    def source(self, wording: Wording, progress: Progress) -> Source:
        return Source(self.corpus, self._memo, wording, progress)

    def holds(self, template: Template, wording: Wording) -> bool:
        return self.source(wording, Progress()).holds(_key(template, wording))

    def blocks(
        self, template: Template, wording: Wording, progress: Progress, rows: Rows | None = None
    ) -> list[Block]:
        """Given `rows`, read no others: the vectors of the rest may not have been computed."""
        source = self.source(wording, progress)
        blocks = source.shared(_key(template, wording), lambda: _Blocks(template.blocks(source))).blocks
        for block in blocks:
            if block.fill:
                block.fill(np.arange(len(self.corpus)) if rows is None else rows, progress)
        return blocks

    def blocks_of(
        self, templates: Sequence[Template], wording: Wording, progress: Progress, rows: Rows | None = None
    ) -> list[tuple[Template, Block]]:
        found = []
        for index, template in enumerate(templates):
            step = progress.part(index / len(templates), (index + 1) / len(templates))
            found += [(template, block) for block in self.blocks(template, wording, step, rows)]
        if self._one_recipe:
            self._memo.keep_only(_Blocks)
        return found

    def keep_vectors(
        self, template: Template, wording: Wording, rows: Rows, vectors: Array, progress: Progress
    ) -> None:
        """Take some rows' vectors from another computer. Those of other rows are computed when wanted."""
        source = self.source(wording, progress)
        (block,) = template.blocks(source)
        block.values.reshape(len(self.corpus), -1)[rows] = vectors

        def fill(wanted: Rows, progress: Progress) -> None:
            assert block.fill
            block.fill(difference(wanted, rows), progress)

        source.shared(_key(template, wording), lambda: _Blocks([replace(block, fill=fill)]))

    def release(self) -> None:
        """Its one recipe has been given all that it needs."""
        if self._one_recipe:
            self._memo = Memo(BUDGET)

    def of_one(self, row: int) -> "FeatureCache":
        """A cache of one document, so that looking at it never featurises the rest."""
        return self if len(self.corpus) == 1 else FeatureCache(self.corpus.take([row]))


def _key(template: Template, wording: Wording) -> Hashable:
    return template, template.stamp(), wording if template.follows_wording else None
