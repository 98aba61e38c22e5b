"""The linear-chain conditional random field (Lafferty, McCallum and Pereira, 2001)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.base.options import option
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.entities import OUTSIDE, marks_entities
from workbench.engine.learners import shared_options as shared
from workbench.engine.learners.base import Learner, Snapshot
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.probabilistic.maxent import MaxEnt
from workbench.engine.learners.sequence.chain import Chain, ChainTraining, joined_option
from workbench.engine.learners.solvers.lattice import crf_steps, shrink

_RATE = 0.1
_MISS = 2.0
# The penalty touches every weight, so it is applied only this often in an epoch.
_PARTS = 4


@dataclass(frozen=True)
class CRF(Learner):
    """Minimises penalty(w) - C Σ ln p(labels | sentence), where p is the softmax over whole labellings.

    In training only, a rival labelling gains `miss` for each token of a name that it calls O (softmax-margin;
    Gimpel and Smith, 2010). It is stochastic gradient descent, at a rate that falls in a straight line.
    """

    name = "crf"
    title = "Conditional random field"
    help = "Labels a whole sentence at once, and learns which labels tend to follow each other."
    example = (
        "I-PER (inside a person's name) is likely after B-PER (the start of one), and impossible after O "
        "(no name)."
    )
    default_weighting = "binary"
    tags_sentences = True
    tuning_rank_on_text = 0

    C: float = option(
        10.0,
        "How heavily mistakes on the training data are punished. A higher C fits the training data more "
        "closely, but may overfit. A lower C keeps the weights small. Textbooks often use λ = 1/C.",
        label="C",
        low=1e-6,
        high=1e9,
        usual=(0.1, 1000.0),
        log=True,
    )
    penalty: str = option(
        "l2",
        "How large weights are discouraged (regularisation). L2 keeps all the weights small. L1 sets most "
        "of them to exactly zero, so the model uses few features.",
        label="Penalty",
        choices=("l2", "l1"),
    )
    epochs: int = shared.epochs_option(12)
    miss: float | None = option(
        None,
        "An extra cost in training for missing a name. Raise it to find more names, though more of those "
        "found will be wrong. Auto uses a higher cost when names are rare.",
        kind="float",
        label="Cost of a miss",
        low=0.0,
        high=50.0,
        usual=(0.0, 12.0),
        auto=True,
        advanced=True,
    )
    dropout: float = option(
        0.3,
        "The share of features that are hidden at random in each pass of training. Raise it to make the "
        "model rely less on words that it has seen, and more on their context.",
        label="Dropout",
        low=0.0,
        high=0.9,
        usual=(0.0, 0.6),
        advanced=True,
    )
    joined: str = joined_option()

    @property
    def probabilistic(self) -> bool:
        return self.miss == 0

    def for_points(self) -> Learner:
        return MaxEnt()

    def costs(self, dataset: Dataset) -> tuple[Array, dict[str, float]]:
        """By true and guessed label, and what was chosen."""
        costs, chosen = np.zeros((len(dataset.classes),) * 2), {}
        if marks_entities(dataset.classes) and OUTSIDE in dataset.classes:
            outside = dataset.classes.index(OUTSIDE)
            count = dataset.class_sizes()[outside]
            if (miss := self.miss) is None:
                odds = max(count / max(len(dataset.y) - count, 1), 1)
                miss = chosen["miss"] = round(_MISS * float(np.log(odds)), 1)
            costs[:, outside] += miss * (np.arange(len(costs)) != outside)
        return costs, chosen

    def fit(self, dataset: Dataset, progress: Progress) -> Iterator[Snapshot]:
        state, (costs, chosen) = ChainTraining(dataset, self.joined, summed=True), self.costs(dataset)
        weights = (state.table, state.live.pairs, state.live.joined)

        def chain() -> Chain:
            return state.chain(*weights)

        def objective() -> float:
            sizes = (np.abs(each) if self.penalty == "l1" else np.square(each) / 2 for each in weights)
            return sum(float(each.sum(dtype=np.float64)) for each in sizes) + self.C * chain().loss(
                dataset.inputs, dataset.y
            )

        for epoch in range(1, self.epochs + 1):
            parts, data = state.epoch(_PARTS), state.thinned(self.dropout)
            for number, (sentences, bare) in enumerate(parts):
                done = (epoch - 1 + number / len(parts)) / self.epochs
                rate = _RATE * (1 - done)
                for some in np.array_split(sentences, 1 + len(dataset.y) // 50_000):
                    progress.update(f"Epoch {epoch} of {self.epochs}", done)
                    crf_steps(some, bare, rate, *data, state.table, costs)
                pull = rate / self.C / len(parts)
                for each in weights:
                    shrink(each.reshape(-1), *((1.0, pull) if self.penalty == "l1" else (np.exp(-pull), 0.0)))
            facts = (
                {"weights that are not zero": int(np.count_nonzero(state.table))}
                if self.penalty == "l1"
                else {}
            )
            yield Snapshot(epoch, chain, objective, chosen=chosen, facts=facts)
