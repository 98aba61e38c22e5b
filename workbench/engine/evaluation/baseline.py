"""The baseline: for each metric, the best answer that ignores the text."""

from collections.abc import Sequence

import numpy as np

from workbench.engine.base.arrays import Array, Matrix, Rows
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.numbering import NO_CLASS
from workbench.engine.model.metrics import Metric
from workbench.engine.model.schemes.base import LabelScheme


def baseline_counts(
    scheme: LabelScheme, metric: Metric, corpus: Corpus, rows: Rows, pairs: Sequence[tuple[Rows, Rows]]
) -> Array | Matrix:
    """The metric's counts for `rows`, if each target word always got the answer that suits its training rows.

    Each pair has the rows that a model learnt from and those that it answered. A model that learnt from
    no label, as from a codebook alone, must beat the answer that suits the answered rows themselves.
    Otherwise a word that the training rows lack gets no answer here, just as it gets none from the model.
    """
    best = np.full(len(rows), NO_CLASS)
    answers = best.copy() if scheme.exclusive else np.zeros((len(rows), len(corpus.classes)), bool)
    for train, held in pairs or [(rows, rows)]:
        answered, learnt = np.flatnonzero(np.isin(rows, held)), corpus.by_task(train)
        for task, positions in corpus.by_task(rows[answered]).items():
            members = answered[positions]
            if task in learnt or corpus.codebook or not len(train):
                basis = train[learnt[task]] if task in learnt else rows[members]
                answers[members], best[members] = scheme.best_guess(metric, corpus, basis)
    return scheme.counts(metric, answers, best, corpus, rows)
