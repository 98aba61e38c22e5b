"""The structured perceptron (Collins, 2002)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.jit.sparse_rows import new_table
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.linear.perceptron import Perceptron
from workbench.engine.learners.sequence.chain import Chain, ChainTraining, joined_option
from workbench.engine.learners.solvers.lattice import perceptron_steps

_TOKENS_AT_ONCE = 20_000


@dataclass(frozen=True)
class StructuredPerceptron(Learner):
    """Finds a sentence's best labelling by Viterbi. If that is wrong, w ← w + φ(x, right) - φ(x, found).

    It returns the mean of the weights after every sentence. An epoch with no mistake is the last.
    """

    name = "structured-perceptron"
    title = "Structured perceptron"
    help = "Labels a whole sentence at once, and corrects its weights wherever a label is wrong."
    example = (
        'If it misses that "York" continues the place name "New York", it raises the weight of I-LOC '
        "after B-LOC."
    )
    default_weighting = "binary"
    tags_sentences = True
    tuning_rank_on_text = 0

    epochs: int = shared.epochs_option(6, advanced=False)
    joined: str = joined_option()

    def for_points(self) -> Learner:
        return Perceptron()

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        state, seen = ChainTraining(dataset, self.joined, summed=False), 0
        weights = (state.table, state.live.pairs, state.live.joined)
        # Each update times the sentences seen before it, from which the average follows.
        history = (new_table(len(state.table) - 1, state.table.shape[1]), *map(np.zeros_like, weights[1:]))

        def averaged() -> Chain:
            return state.chain(*(now - past / seen for now, past in zip(weights, history, strict=True)))

        for epoch in range(1, self.epochs + 1):
            mistakes = 0
            for some, bare in state.epoch(1 + len(dataset.y) // _TOKENS_AT_ONCE):
                progress.update(f"Epoch {epoch} of {self.epochs}", (epoch - 1) / self.epochs)
                mistakes += perceptron_steps(some, bare, seen, *state.data, state.table, *history)
                seen += len(some)
            yield Snapshot(epoch, averaged, mistakes=mistakes)
            if not mistakes:
                return
