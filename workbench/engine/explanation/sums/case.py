"""One document before one model, with the features and classes that a page has room for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.base.arrays import Array, Matrix
from workbench.engine.base.phrases import counted, quoted
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.evidence import Evidence
from workbench.engine.explanation.sums.steps import SumCell
from workbench.engine.learners.base import MarginLoss
from workbench.engine.learners.probabilistic.naive_bayes import BayesWeights
from workbench.engine.learners.sparse_weights import SparseLinear
from workbench.engine.learners.weights import Linear

MOST_FEATURES = 40
_MOST_CLASSES = 3


def strongest(strengths: Array, most: int = MOST_FEATURES) -> tuple[list[int], list[int]]:
    """The places of those to list, in their own order, and of the others."""
    order = np.argsort(-np.nan_to_num(np.abs(strengths)), kind="stable")
    return sorted(order[:most].tolist()), order[most:].tolist()


def others(rest: Sequence[object]) -> str:
    return counted(len(rest), "other feature")


@dataclass(frozen=True, eq=False)
class Case:
    evidence: Evidence
    truth: str

    @property
    def classes(self) -> tuple[str, ...]:
        return self.evidence.task.classes

    @property
    def own(self) -> int:
        return self.classes.index(self.truth)

    @cached_property
    def shown(self) -> list[int]:
        """The classes that get a column: those that score highest, and the true one."""
        return sorted({*np.argsort(-self.evidence.scores, kind="stable")[:_MOST_CLASSES].tolist(), self.own})

    @property
    def shown_names(self) -> list[str]:
        return [self.classes[at] for at in self.shown]

    @property
    def one_choice(self) -> bool:
        """Whether the learner itself chose one class for this document alone."""
        model = self.evidence.model
        return model.scheme.exclusive and not model.learner.tags_sentences

    @cached_property
    def weights(self) -> Array | None:
        """The explanation's features by classes, if a score is the sum of weight times value."""
        model, found = self.evidence.task.parameters, self.evidence.explanation
        if not (isinstance(model, Linear | SparseLinear) and self.evidence.model.recipe.learner.linear):
            return None
        if (
            isinstance(model, BayesWeights)
            and model.counts.variant == "bernoulli"
            and (found.values != 1).any()
        ):
            return None
        weights = model.weights_of(found.columns).astype(np.float64)
        # A group, such as an embedding, gets the weight that its length would need.
        grouped = (found.columns < 0) & (found.values != 0)
        weights[grouped] = found.contributions[grouped] / found.values[grouped, None]
        return weights

    @property
    def loss(self) -> MarginLoss | None:
        """What training charges for this document's linear scores, if anything."""
        loss = self.evidence.model.learner.margin_loss
        return loss if loss != "0-1" and self.one_choice and self.weights is not None else None

    @property
    def joint(self) -> bool:
        return self.evidence.model.learner.joint_margin(len(self.classes))

    @cached_property
    def vector(self) -> Matrix:
        cache, row = self.evidence.document
        return self.evidence.task.space.transform(cache, np.array([row]), Progress())

    @cached_property
    def listed(self) -> tuple[list[int], list[int]]:
        return strongest(self.evidence.weights)

    def by_feature(
        self, cell: Callable[[int, int], SumCell], parts: Array | None = None
    ) -> Iterator[list[SumCell]]:
        """A row for each listed feature: its name, its value, and a cell for each class.

        The other features share one row, which has the sum of their `parts`.
        """
        found, (listed, rest) = self.evidence.explanation, self.listed
        for at in listed:
            yield [found.features[at], found.values[at], *(cell(at, label) for label in self.shown)]
        if rest and parts is not None:
            yield [others(rest), "", *parts[rest].sum(axis=0)[self.shown]]

    @property
    def unknown(self) -> str:
        words = list(dict.fromkeys(self.evidence.text[start:end] for start, end in self.evidence.unknown))
        return (
            f"The model did not learn these in training, so they are left out: {quoted(words, 12)}."
            if words
            else ""
        )
