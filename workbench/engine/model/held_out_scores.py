"""How a classifier did on texts that it never learnt from. It holds numbers, and no documents."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.base.arrays import Array, Saved
from workbench.engine.learners.parameters import saved_array

# The share of familiar texts that is flagged.
FLAGGED = 0.05
# Models of four fifths of the texts find more of them strange, so this share of theirs gives about that.
FLAGGED_IN_FOLDS = 0.07
# How much the share of known features counts beside the best score, each in standard deviations.
_KNOWN_WEIGHT = 0.35


def familiarity_signs(scores: Array, length: Array, known: Array) -> Array:
    """For each row: the best score at unit length, and the share of its features that the model knows."""
    best = np.nan_to_num(scores.max(axis=1), posinf=1e6, neginf=-1e6)
    return np.column_stack([best / np.maximum(length, 1), known])


def familiarity_rule(signs: Array, flagged: float) -> Array:
    """From familiar texts' signs, a weight for each and then the cut. Empty if there are too few to tell."""
    if not (below := int(flagged * (len(signs) + 1))):
        return np.empty(0)
    spread = signs.std(axis=0)
    weights = np.divide([1, _KNOWN_WEIGHT], spread, out=np.zeros(2), where=spread > 1e-9)
    return np.append(weights, np.sort(signs @ weights)[below - 1])


def is_unfamiliar(signs: Array, rule: Array) -> Array:
    return signs @ rule[:2] < rule[2] - 1e-9 if len(rule) else np.zeros(len(signs), bool)


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    # For texts that are a fair sample: float32 scores by class, and the right class or else -1.
    # With several labels a text, the truth is 0 or 1 for each.
    scores: Array
    truth: Array
    familiarity: Array
    # For each text: a number that its copies or its sentence share, and whether it counts as unfamiliar.
    units: Array
    flagged: Array

    @classmethod
    def of_no_texts(cls, label_shape: tuple[int, ...], classes: int) -> "HeldOutScores":
        """For a model that cannot be tried on its training texts."""
        truth, units = np.empty((0, *label_shape), np.int32), np.empty(0, np.int32)
        return cls(np.empty((0, classes), np.float32), truth, np.empty(0), units, np.empty(0, bool))

    def unfamiliar(self, signs: Array) -> Array:
        return is_unfamiliar(signs, self.familiarity)

    def arrays(self) -> dict[str, Array]:
        # An impossible class has no finite score.
        scores = np.nan_to_num(self.scores, posinf=1e30, neginf=-1e30)
        by_text = {"truth": self.truth, "units": self.units, "flagged": self.flagged.astype(np.uint8)}
        return {"scores": scores, "familiarity": self.familiarity, **by_text}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], classes: int) -> "HeldOutScores":
        # Format 2 has neither units nor flags.
        texts = len(arrays["scores"])
        lacking: dict[str, Array] = {
            "units": np.arange(texts, dtype=np.int32),
            "flagged": np.zeros(texts, np.uint8),
        }
        saved: Saved = {}, lacking | arrays
        scores = saved_array(saved, "scores", np.float32, (None, classes))
        truth = saved_array(saved, "truth", np.int32, scores.shape[: max(arrays["truth"].ndim, 1)])
        rule = saved_array(saved, "familiarity", np.float64, (None,))
        units = np.unique(saved_array(saved, "units", np.int32, (texts,)), return_inverse=True)[1]
        flagged = saved_array(saved, "flagged", np.uint8, (texts,)) > 0
        if len(rule) not in (0, 3) or ((truth < -1) | (truth >= max(classes, 2))).any():
            raise ValueError("the held-out record")
        return cls(scores, truth, rule, units.astype(np.int32), flagged)
