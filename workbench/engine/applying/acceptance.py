"""How many of the labels that were accepted are right.

Some classes are harder than others, so the answer depends on the mix of classes in the new texts. The
held-out texts are therefore weighted until they have that mix.
"""

import math
from dataclasses import dataclass

import numpy as np

from workbench.engine.applying.shares import UNSTEADY, Shares
from workbench.engine.base.arrays import Array
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import Z_95, effective_count, inflation, wilson_interval

# Held-out scores are of models that learnt from four fifths of the texts. Where errors fall with the square
# root of the number of texts, the whole model makes this share fewer.
_FEWER_ERRORS = 0.11
_RAKING_ROUNDS = 8
_LEAST_RECALL = 0.3
_REGROUPED = 0.11


@dataclass(frozen=True, eq=False)
class WeightedEvaluation:
    """Held-out texts that stand in for some new ones."""

    evaluation: Evaluation
    weights: Array
    # Rows by classes, and each class's share of the new texts with the standard error of that share.
    members: Array
    shares: Array
    errors: Array

    @classmethod
    def of(cls, held_out: Evaluation, classes: list[str], shares: Shares) -> "WeightedEvaluation":
        ids = ClassMap(classes, held_out.corpus.classes).ids
        members = held_out.corpus.marks[held_out.rows][:, ids].toarray()
        usual, errors = members.mean(axis=0), (shares.high - shares.low) / (2 * Z_95)
        # A share that could not be corrected is judged roughly, by how far its count has moved.
        scores, unknown = held_out.by_class, shares.high - shares.low == 1
        given = (scores.support - scores.missed + scores.extra)[ids] / len(held_out)
        moved = (shares.counted - given) / np.maximum(scores.recall[ids], _LEAST_RECALL)
        wanted = np.where(unknown, usual + moved, shares.estimate).clip(1e-4, 1 - 1e-4)
        errors = np.where(unknown, np.abs(moved) / 2, errors)
        if held_out.scheme.exclusive:
            # A random check of a class that the model lacks keeps its weight.
            weights = np.where(members.any(axis=1), members @ (wanted / np.maximum(usual, 1e-12)), 1.0)
        else:
            # Having none of the labels is no label of its own.
            real = scores.support[ids] > 0
            weights = _raked(members[:, real], wanted[real])
        return cls(held_out, weights / weights.sum(), members, wanted, errors)

    def right(self, least: float, texts: int) -> tuple[float, tuple[float, float]] | None:
        """Of so many familiar texts that are at least this sure: the share right, and its interval."""
        scored = self.evaluation
        assert scored.confidence is not None
        if not (weights := self.weights * (scored.confidence >= least)).any():
            return None
        share = float(np.average(scored.correct, weights=weights))
        moves = weights * (scored.correct - share) / weights.sum()
        # How the share of right labels would move if a class's share were one standard error larger.
        mix = moves @ self.members / np.maximum(self.weights @ self.members, 1e-12) * self.errors
        plain = max(share * (1 - share), 1e-12)
        variance = max((moves**2).sum() / plain, 1 / effective_count(weights)) * inflation(
            moves, scored.units
        )
        variance = UNSTEADY * variance + 1 / (texts := max(texts, 1)) + mix @ mix / plain
        if not scored.scheme.exclusive:
            # The further the mix of labels has moved, the less sure it is that they go together as before.
            variance += (_REGROUPED * np.abs(self.weights - 1 / len(scored)).sum()) ** 2
        low, high = wilson_interval(share / variance, 1 / variance)
        high = min(high + _FEWER_ERRORS * (1 - share), 1)
        # It is a share of these very texts, so a whole number of them is right.
        return share, (math.floor(low * texts) / texts, math.ceil(high * texts) / texts)


def _raked(members: Array, wanted: Array) -> Array:
    """With several labels a text: weights that give each label its share, if labels go together as before."""
    weights, sizes = np.full(len(members), 1 / len(members)), members.sum(axis=1)
    for _ in range(_RAKING_ROUNDS):
        weights *= np.where(sizes > 0, members @ (wanted / (weights @ members)) / np.maximum(sizes, 1), 1)
    # The texts with no label make up the rest. Rough shares may leave no rest, though some such texts remain.
    if not sizes.all():
        weights[sizes == 0] = max(1 - weights[sizes > 0].sum(), (sizes == 0).mean() / 10) / (sizes == 0).sum()
    return weights
