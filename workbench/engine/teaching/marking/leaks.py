"""Whether a student trained on the teacher's test texts."""

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.fingerprints import Fingerprints, among, distinct, fingerprints
from workbench.engine.corpus.splitting.near_copies import near_copies


def leaked_texts(corpus: Corpus, test: Corpus, given: Fingerprints, progress: Progress) -> int:
    """How many different test texts have a copy, or a near copy, among the labelled texts of `corpus`.

    `given` are the texts that the teacher gave out, sorted. It is not the student's doing if one of those
    resembles a test text, so they count only as exact copies.
    """
    rows, tested = corpus.learnable, fingerprints(test, progress)
    learnt = fingerprints(corpus, progress)[rows]
    found = among(tested, distinct(learnt))
    added = rows[~among(learnt, given)]
    if len(added) and corpus.has_text:
        texts = [*test.texts, *(corpus.texts[row] for row in added.tolist())]
        both = Corpus(texts, [()] * len(texts), list(map(str, range(len(texts)))))
        groups = near_copies(both, progress).groups
        found |= np.isin(groups[: len(test)], groups[len(test) :])
    return len(distinct(tested[found]))
