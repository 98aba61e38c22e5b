"""How many of the labels that were accepted are right.

Some classes are harder than others, so the answer depends on the mix of classes in the new texts. The
held-out texts are therefore weighted until they have that mix.
"""

from dataclasses import dataclass

import numpy as np

from workbench.engine.applying.shares import DOUBT, Shares
from workbench.engine.base.arrays import Array
from workbench.engine.corpus.labels.numbering import ClassMap
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import Z_95, effective_count, inflation, wilson_interval

_RAKING_ROUNDS = 8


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
        # A share that could not be corrected has only its count to go by, and its interval says nothing.
        unknown = shares.high - shares.low == 1
        given = held_out.scheme.tables(held_out.answers, held_out.corpus, held_out.rows)[0][:, ids]
        moved = shares.counted - np.asarray(given.mean(axis=0)).ravel()
        wanted = np.where(unknown, usual + moved, shares.estimate).clip(1e-4, 1 - 1e-4)
        errors = np.where(unknown, np.abs(moved), errors)
        if held_out.scheme.exclusive:
            # A random check of a class that the model lacks keeps its weight.
            weights = np.where(members.any(axis=1), members @ (wanted / np.maximum(usual, 1e-12)), 1.0)
        else:
            weights = _raked(members[:, ~unknown], wanted[~unknown])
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
        variance += 1 / max(texts, 1) + (mix @ mix + (DOUBT * (1 - share)) ** 2) / plain
        return share, wilson_interval(share / variance, 1 / variance)


def _raked(members: Array, wanted: Array) -> Array:
    """With several labels a text: weights that give each label its share, fitted to one label at a time."""
    weights = np.ones(len(members))
    for _ in range(_RAKING_ROUNDS):
        for has, share in zip(members.T, wanted, strict=True):
            if 0 < (now := np.average(has, weights=weights)) < 1:
                weights *= np.where(has, share / now, (1 - share) / (1 - now))
    return weights
