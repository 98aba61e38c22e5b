"""Compiling the kernels of the default templates on next to no data, in halves that can run side by side."""

from dataclasses import replace

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.features.assembly import assemble
from workbench.engine.features.blocks import FeatureCounter
from workbench.engine.features.parts import Part, tally
from workbench.engine.features.templates.characters import CharacterRuns
from workbench.engine.features.text.strings import Strings, Vocabulary
from workbench.engine.features.text.tokeniser import tokenise
from workbench.engine.features.weighting import WEIGHTINGS


def prime_strings() -> None:
    """The kernels that find tokens and number them."""
    tokenise([""])
    vocabulary = Vocabulary()
    # Enough to outgrow the first table.
    vocabulary.add(Strings.of([str(number) for number in range(300)]))
    vocabulary.strings.compact()


def prime_counts() -> None:
    """The kernels that cut runs of characters, count features and weigh them."""
    CharacterRuns().runs([""])
    counter = FeatureCounter("")
    counter.add(np.zeros(0, np.int32), np.zeros(2, np.int64))
    block, rows = counter.block(), np.zeros(1, np.int64)
    part = Part("", block.kind, block.nature, block.vocabulary, *tally(block, rows, Progress()))
    part = replace(part, scale=np.zeros(0, np.float32))
    assemble([(part, block, part.own_columns())], rows, WEIGHTINGS["tfidf"], Progress())
