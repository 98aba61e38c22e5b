"""How a classifier did on texts that it never learnt from. It holds numbers, and no documents."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.learners.base import saved_array

# The share of familiar texts that is flagged.
FLAGGED = 0.05
# Models of four fifths of the texts find more of them strange, so this share of theirs gives about that.
_FLAGGED_IN_FOLDS = 0.07
# How much the share of known features counts beside the best score, each in standard deviations.
_KNOWN_WEIGHT = 0.35


def familiarity_signs(scores: Array, length: Array, known: Array) -> Array:
    """For each row: the best score at unit length, and the share of its features that the model knows."""
    best = np.nan_to_num(scores.max(axis=1), posinf=1e6, neginf=-1e6)
    return np.column_stack([best / np.maximum(length, 1), known])


def familiarity_rule(signs: Array) -> Array:
    """From familiar texts' signs, a weight for each and then the cut. Empty if there are too few to tell."""
    if not (below := int(_FLAGGED_IN_FOLDS * (len(signs) + 1))):
        return np.empty(0)
    spread = signs.std(axis=0)
    weights = np.divide([1, _KNOWN_WEIGHT], spread, out=np.zeros(2), where=spread > 1e-9)
    return np.append(weights, np.sort(signs @ weights)[below - 1])


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    # For texts that are a fair sample: float32 scores by class, and the right class or else -1.
    # With several labels a text, the truth is 0 or 1 for each.
    scores: Array
    truth: Array
    familiarity: Array

    def unfamiliar(self, signs: Array) -> Array:
        if not len(self.familiarity):
            return np.zeros(len(signs), dtype=bool)
        return signs @ self.familiarity[:2] < self.familiarity[2] - 1e-9

    def arrays(self) -> dict[str, Array]:
        # An impossible class has no finite score.
        scores = np.nan_to_num(self.scores, posinf=1e30, neginf=-1e30)
        return {"scores": scores, "truth": self.truth, "familiarity": self.familiarity}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], classes: int) -> "HeldOutScores":
        saved: Saved = {}, arrays
        scores = saved_array(saved, "scores", np.float32, (None, classes))
        truth = saved_array(saved, "truth", np.int32, scores.shape[: max(arrays["truth"].ndim, 1)])
        rule = saved_array(saved, "familiarity", np.float64, (None,))
        if len(rule) not in (0, 3) or ((truth < -1) | (truth >= max(classes, 2))).any():
            raise ValueError("the held-out record")
        return cls(scores, truth, rule)
