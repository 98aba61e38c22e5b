"""Explaining a network that reads raw text: leave each word out in turn, and see how far the scores fall."""

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.marks import Span
from workbench.engine.features.of_document import word_spans
from workbench.engine.features.targeted_texts import TargetedText
from workbench.engine.learners.dataset import Inputs
from workbench.engine.learners.parameters import Parameters

# Each word that is left out costs one reading of the text, so a long text is taken a few words at a time.
_WORDS_READ, _FEWEST_RUNS = 4000, 16


def occluded(
    parameters: Parameters, document: TargetedText, progress: Progress
) -> tuple[Array, list[Span], Array]:
    """The bias, the words' places, and the words by classes.

    The bias is the score of an empty text. A target word cannot be left out, so it comes first, with all that
    it scores on its own, and the bias is then 0.
    """
    # What lies beyond the part that is read must not slide into it when a word goes.
    offset, limit = parameters.part_read(document)
    text, (start, end) = document.text[offset:limit], (0, 0)
    if document.target:
        start, end = (min(max(at - offset, 0), len(text)) for at in document.target)
    sides = word_spans(text[:start]), [(end + a, end + b) for a, b in word_spans(text[end:])]
    words = sum(map(len, sides))
    step = max(-(-words // max(_WORDS_READ // max(words, 1), _FEWEST_RUNS)), 1)
    runs = [(side[at][0], side[at : at + step][-1][1]) for side in sides for at in range(0, len(side), step)]

    def without(first: int, last: int) -> TargetedText:
        shift = last - first if last <= start else 0
        target = document.target and (start - shift, end - shift)
        return TargetedText(text[:first] + text[last:], target)

    alone = TargetedText(text[start:end], document.target and (0, end - start))
    variants = np.array([without(0, 0), alone, *(without(*run) for run in runs)], object)
    whole, bare, *_ = scores = parameters.scores_for(Inputs(variants, progress=progress))
    spans, parts = [(offset + first, offset + last) for first, last in runs], whole - scores[2:]
    if document.target:
        return 0 * bare, [document.target, *spans], np.vstack([bare, parts])
    return bare, spans, parts
